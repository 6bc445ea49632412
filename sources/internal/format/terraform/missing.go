package terraform

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
)

var (
	hostedSource   = regexp.MustCompile(`^((?:github\.com|bitbucket\.org)/[^/]+/[^/]+)/+(.*)$`)
	registrySource = regexp.MustCompile(`^[\w-]+/([\w-]+)/(\w+)$`)
)

// splitSource returns the repository of a remote source, and the directory within it. That is "" if it cannot be in a tree.
func splitSource(source string) (repository, dir string) {
	address, _, _ := strings.Cut(source, "?")
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	repository, dir, _ = strings.Cut(address, "//")
	if parts := hostedSource.FindStringSubmatch(address); parts != nil {
		repository, dir = parts[1], parts[2]
	}
	// The registry requires this name of a module's repository.
	repository = registrySource.ReplaceAllString(repository, "terraform-$2-$1")
	dir = path.Clean(dir)
	if !fs.ValidPath(dir) || lang.IsForbidden(dir) {
		dir = ""
	}
	return repository, dir
}

func (r *root) isThisRepository(source string) bool {
	repository, _ := splitSource(source)
	return r.opts.IsThisRepository != nil && repository != "" && r.opts.IsThisRepository(repository)
}

// findLocalCopy looks for the directory of the tree that a remote source names, as
// when a repository calls its own modules at a tag. That directory is no root.
// Nor is it evaluated, since the tag may hold something else.
func (r *root) findLocalCopy(s *site, source string) {
	_, dir := splitSource(source)
	// Every repository has a top, so only the URL can tell that it is ours.
	if dir == "" || dir == r.Dir || s.standIn || dir == "." && !r.isThisRepository(source) {
		return
	}
	for above := s.parent; above != nil; above = above.parent {
		if above.dir == dir {
			return // it wraps a namesake in another repository
		}
	}
	if s.module != nil && !s.isFromGit && !sharesBlock(s.module, r.files.module(dir)) {
		return // what is installed shows that only the name is the same
	}
	localCopy := &site{parent: s.parent, key: s.key, level: s.level, at: s.at}
	r.useDir(localCopy, dir)
	if localCopy.module != nil {
		s.localCopy = localCopy
	}
}

func sharesBlock(a, b *config.Module) bool {
	return slices.ContainsFunc(slices.Concat(a.Resources, a.Calls), func(d *config.Declaration) bool { return b.Declared[d.Address] != nil })
}

// contents is what a module that is not evaluated may make.
type contents struct{ profiles, workloads bool }

// localContents returns what a missing module may make, to judge by its local copy.
func (r *root) localContents(s *site) contents {
	if s.localCopy == nil {
		return contents{}
	}
	return r.survey(s.localCopy)
}

func (r *root) survey(s *site) contents {
	found, seen := r.surveyed[s.module]
	if seen {
		return found
	}
	r.surveyed[s.module] = found
	for _, resource := range s.module.Resources {
		if kind := resource.Labels[0]; needOf(resource) == always {
			found.profiles = found.profiles || strings.HasSuffix(kind, "_fargate_profile")
			found.workloads = found.workloads || !strings.HasPrefix(kind, "aws")
		}
	}
	for _, call := range s.module.Calls {
		source := call.Literal("source")
		var below contents
		if callee := r.callee(s, call, source); callee.module != nil {
			below = r.survey(callee)
		} else {
			below = r.localContents(callee)
			below.profiles = below.profiles || callee.mayMakeProfiles(describeCall(call, source))
		}
		found = contents{found.profiles || below.profiles, found.workloads || below.workloads}
	}
	r.surveyed[s.module] = found
	return found
}

// mayMakeProfiles goes by the words of the call. Room for more profiles turns errors into warnings, so a failed download
// must leave no more of it than a run without --fetch, which sees only the user's own call and none inside a fetched module.
func (s *site) mayMakeProfiles(call published.Call) bool {
	if s.newerMakesProfiles {
		return true
	}
	if s.notFetched == nil {
		return published.MayMakeProfiles(call)
	}
	if own := s.outermostFetch(); own != nil {
		return published.Find(*own) == "" && published.MayMakeProfiles(*own) && !published.MakesNoProfiles(call.Source)
	}
	return published.MayMakeProfiles(call)
}

const localRemedy = "correct its source, or check out the directory inside the repository"

// addMissing says what a module that is not on disk may make. remedy is for a remote one.
func (r *root) addMissing(s *site, name string, call published.Call, remedy string) {
	if isLocalSource(call.Source) {
		remedy = localRemedy
	} else if s.localCopy != nil && r.isThisRepository(call.Source) {
		remedy = "its source is this repository, so use the path " + dotted(r.Relative(cmp.Or(s.parent, &site{dir: r.Dir}).dir, s.localCopy.dir)) + " as its source; or " + remedy
	}
	because := func(cause string) *policy.Doubt {
		if s.newerMakesProfiles {
			return s.notFetched
		}
		if s.notFetched.IsFailedFetch() {
			// The failure has been reported. This has its words, but weighs as much as a module that was never asked for.
			unread := *s.notFetched
			unread.Kind = policy.Remote
			return &unread
		}
		why := *r.Doubt(policy.Remote, name, name+" is not on disk, and may "+cause, remedy, s.at)
		if !isLocalSource(call.Source) && call.Source != "" {
			repository, dir := splitSource(call.Source)
			why.Missing = repository + "//" + dir
		}
		return &why
	}
	found := r.localContents(s)
	switch {
	case found.profiles:
		r.MoreProfiles = append(r.MoreProfiles, because("be another version of "+s.localCopy.title()+", which can make Fargate profiles"))
	case s.mayMakeProfiles(call):
		r.MoreProfiles = append(r.MoreProfiles, because("make Fargate profiles"))
	}
	if found.workloads {
		// Its charts are no more inputs of their own than it is.
		copied := &instance{root: r, site: s.localCopy, prefix: name + "."}
		copied.argument = func(_ *config.Declaration, unset func() *lang.Value) *lang.Value { return unset() }
		copied.addIdleReleases()
		if !found.profiles {
			r.Found.Unresolved = append(r.Found.Unresolved, because("be another version of "+s.localCopy.title()+", which deploys Kubernetes objects"))
		}
	}
}

// dotted spells a relative path as a module's source has to be.
func dotted(relative string) string {
	if isLocalSource(relative) {
		return relative
	}
	return "./" + relative
}

func (s *site) title() string {
	if s.dir == "." {
		return "the module at the top of this repository"
	}
	return s.dir
}
