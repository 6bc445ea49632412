package argocd

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// git gives the parameters for each directory or file that a git generator matches.
func (s *set) git(git *doctree.Node) (all []parameters) {
	entries, isDirectories := git.Get("directories"), true
	if len(entries.Items()) == 0 {
		entries, isDirectories = git.Get("files"), false
	}
	var include, exclude []string
	for _, entry := range entries.Items() {
		pattern := cmp.Or(input.RepositoryPath(entry.Get("path")), unevaluated)
		if entry.Scalar("exclude") == "true" {
			exclude = append(exclude, pattern)
		} else {
			include = append(include, pattern)
		}
	}
	url := value(git, "repoURL")
	isOther := s.elsewhere || url.IsKnown() && url.Text != "" && isEvaluated(url.Text) && s.isOther(url.Text)
	var local []string
	for _, pattern := range include {
		if !isOther && isEvaluated(pattern) {
			local = append(local, pattern)
			continue
		}
		given := newParameters()
		given.open, given.uncertain = true, s.elsewhere
		dir := literalPrefix(pattern) + unevaluated
		if !isDirectories {
			dir = strings.TrimSuffix(dir[:strings.LastIndex(dir, "/")+1], "/") + unevaluated
		}
		all = append(all, withPath(given, git, dir, ""))
	}
	// An exclusion that is not known could leave out anything.
	mayBeExcluded := slices.ContainsFunc(exclude, func(pattern string) bool { return !isEvaluated(pattern) })
	matches := s.directories
	if !isDirectories {
		matches = s.files
	}
	found := matches(git, local, exclude)
	s.matchedNothing = s.matchedNothing || len(found) == 0
	if !s.within(applications, len(found), git) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		sets, dir, file := []parameters{newParameters()}, name, ""
		if !isDirectories {
			sets, dir, file = s.readParameters(name, git), path.Dir(name), path.Base(name)
		}
		if !s.spend(len(sets)*size(git.Get("values")), git) {
			return nil
		}
		for _, given := range sets {
			given.uncertain = mayBeExcluded || !found[name]
			all = append(all, withPath(given, git, dir, file))
		}
	}
	return all
}

func literalPrefix(pattern string) string {
	return pattern[:strings.IndexAny(pattern+"*", `*?[{\`)]
}

// A listing is the files and directories below one directory.
type listing struct{ files, dirs []string }

// below lists all that a pattern could match.
func (s *set) below(pattern string) listing {
	root := path.Dir(literalPrefix(pattern))
	found, listed := s.listings[root]
	if listed {
		return found
	}
	_ = fs.WalkDir(s.tree.FS, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			// There is nothing if the path is in another repository.
		case !entry.IsDir():
			found.files = append(found.files, name)
		case slices.Contains([]string{".git", ".terraform", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !strings.Contains("/"+name, "/."):
			found.dirs = append(found.dirs, name)
		}
		return nil
	})
	s.listings[root] = found
	return found
}

// matching returns the names that some of include match, and none of exclude.
func (s *set) matching(at *doctree.Node, include, exclude []string, names func(listing) []string, matches func(pattern, name string) bool) map[string]bool {
	found := map[string]bool{}
	for _, pattern := range include {
		candidates := names(s.below(pattern))
		// A name is much quicker to match than a value is to copy.
		if !s.spend(len(candidates)*(1+len(exclude))/32, at) {
			return nil
		}
		for _, name := range candidates {
			if matches(pattern, name) && !slices.ContainsFunc(exclude, func(pattern string) bool { return matches(pattern, name) }) {
				found[name] = true
			}
		}
	}
	return found
}

func (s *set) directories(at *doctree.Node, include, exclude []string) map[string]bool {
	return s.matching(at, include, exclude, func(l listing) []string { return l.dirs }, func(pattern, name string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matches
	})
}

// files returns the files that match, and for each whether that is certain. By default envs/*/config.json also
// matches envs/prod/old/config.json, but a setting of Argo CD that we cannot see makes * stop at a slash.
// A file that only one way matches is uncertain, unless the other way matches no file at all.
func (s *set) files(at *doctree.Node, include, exclude []string) map[string]bool {
	files := func(l listing) []string { return l.files }
	greedy := s.matching(at, include, exclude, files, matchesAcrossSlashes)
	strict := s.matching(at, include, exclude, files, func(pattern, name string) bool {
		return isSimple(pattern) && doublestar.MatchUnvalidated(pattern, name)
	})
	found := map[string]bool{}
	for name := range greedy {
		found[name] = strict[name] || len(strict) == 0
	}
	for name := range strict {
		found[name] = greedy[name] || len(greedy) == 0
	}
	return found
}

// readParameters reads a file that holds a map of parameters, or a list of such maps.
func (s *set) readParameters(name string, git *doctree.Node) []parameters {
	if source, err := s.tree.Source(name); err == nil && !s.stopped {
		switch documents, errs := yamljson.ParseYAML(source); {
		case len(errs) > 0:
			s.result.Unchecked = append(s.result.Unchecked, &policy.Doubt{
				Kind: policy.Invalid, Ref: name, Origin: errs[0].Span,
				Cause: name + " gives no parameters to its ApplicationSet: " + errs[0].Error(), Remedy: "correct its syntax",
			})
		case len(documents) == 0:
			return []parameters{newParameters()}
		default:
			return s.elements(documents[0])
		}
	}
	return s.elements(doctree.NewUnknown(s.unknown, git.Span))
}

// withPath adds the parameters that describe a directory and a file in it, and then the generator's own values.
func withPath(given parameters, git *doctree.Node, dir, file string) parameters {
	prefix := strings.TrimPrefix(git.Scalar("pathParamPrefix")+".path", ".")
	add := func(suffix, text string) { given.add(prefix+suffix, doctree.NewString(text, git.Span)) }
	add("", dir)
	add(".path", dir)
	if isEvaluated(dir) {
		add(".basename", path.Base(dir))
		add(".basenameNormalized", normalized(path.Base(dir)))
		for i, segment := range strings.Split(dir, "/") {
			add(".segments."+strconv.Itoa(i), segment)
		}
	}
	if file != "" {
		add(".filename", file)
		add(".filenameNormalized", normalized(file))
	}
	given.add("values", given.fill(git.Get("values")))
	return given
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]`)

func normalized(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-.")
}
