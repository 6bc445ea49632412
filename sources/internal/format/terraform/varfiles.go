package terraform

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

var (
	// holdingDirs are those that hold the var files of several environments.
	holdingDirs = []string{"envs", "env", "environments", "environment", "vars", "tfvars", "variables", "config", "configs", "workspaces", "stages"}
	// layerWords name a file that goes with every environment.
	layerWords = []string{"common", "shared", "global", "globals", "default", "defaults", "base", "all", "secret", "secrets"}
	// exampleWords, anywhere in a path, keep a file from being an environment. exampleMarks and exampleDirs leave no doubt of that.
	exampleWords = slices.Concat(exampleMarks, exampleDirs, []string{"dist"})
	exampleMarks = []string{"example", "sample", "template", "tmpl"}
	exampleDirs  = []string{"examples", "samples", "fixtures", "tests", "testdata"}
	// plainWords say nothing of the environment, as in prod/main.tfvars or terraform.prod.tfvars.
	plainWords = []string{"tfvars", "json", "terraform", "auto", "vars", "variables", "main", "env", "inputs"}
)

// varFilesIn lists the var files in a directory, and to some depth in those below it that are no modules.
func (l *loader) varFilesIn(dir string, depth int) []string {
	names := []string{}
	entries, _ := fs.ReadDir(l.tree.FS, dir) // discovery reports what cannot be listed
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.IsDir() && depth > 0 && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" && !l.isModule(name):
			names = append(names, l.varFilesIn(name, depth-1)...)
		case !entry.IsDir() && strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars"):
			names = append(names, name)
		}
	}
	return names
}

// A listing is what is asked of a directory for every root below it.
type listing struct {
	isModule bool
	// holding are the names in it that are among holdingDirs.
	holding []string
}

func (l *loader) list(dir string) listing {
	return loadOnce(l, "listing", dir, func(tree *filetext.Tree) (found listing) {
		entries, _ := fs.ReadDir(tree.FS, dir)
		for _, entry := range entries {
			found.isModule = found.isModule || IsConfigFile(entry.Name())
			if slices.Contains(holdingDirs, entry.Name()) {
				found.holding = append(found.holding, path.Join(dir, entry.Name()))
			}
		}
		return found
	})
}

func (l *loader) isModule(dir string) bool { return l.list(dir).isModule }

// isLeftOut reports whether a var file is excluded, or a directory of it that does not also hold its root.
func isLeftOut(name, root string, isExcluded func(name string) bool) bool {
	for ; name != "." && !strings.HasPrefix(root+"/", name+"/"); name = path.Dir(name) {
		if isExcluded(name) {
			return true
		}
	}
	return false
}

// nearbyVarFiles returns those that Terraform does not load by itself for a root: beside it,
// up to three levels below it, and in a folder such as envs one or two levels above it.
func (l *loader) nearbyVarFiles(dir string, isExcluded func(name string) bool) []string {
	names := l.varFilesIn(dir, 3)
	for own, levels := dir, 0; own != "." && levels < 2 && !l.isModule(path.Dir(own)); own, levels = path.Dir(own), levels+1 {
		for _, name := range l.list(path.Dir(own)).holding {
			if name != own && !l.isModule(name) {
				names = append(names, slices.DeleteFunc(l.varFilesIn(name, 2), func(file string) bool { return l.isForOtherRoot(file, dir) })...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isLoadedAnyway := path.Dir(name) == dir && isAutomatic(path.Base(name))
		return isLoadedAnyway || isExample(below(dir, name)) || isExcluded != nil && isLeftOut(name, dir, isExcluded)
	})
}

// isExample reports whether a var file is plainly one, as prod.example.tfvars and tests/small.tfvars are.
func isExample(name string) bool {
	name = strings.ToLower(name)
	return hasAny(strings.Split(path.Base(name), "."), exampleMarks) || hasAny(strings.Split(path.Dir(name), "/"), exampleDirs)
}

// setAsideExamples takes out the var files that may be examples, such as envs/sample-app/prod.tfvars.
// It returns a doubt for each that sets a needed variable, since it may as well be an environment.
func (l *loader) setAsideExamples(dir string, names []string, needed map[string]bool, listed Listed) (kept []string, unread []*policy.Doubt) {
	for _, name := range names {
		if !hasAny(envname.Words(below(dir, name)), exampleWords) {
			kept = append(kept, name)
			continue
		}
		if listed.hasVarFile(dir, name) || !setsAny(l.variables(name), func(variable string) bool { return needed[variable] }) {
			continue
		}
		unread = append(unread, &policy.Doubt{
			Kind: policy.Unused, Ref: name,
			Cause:  name + " sets what a cluster or profile depends on, and is taken for an example by its name",
			Remedy: "list it among a cluster's var-files in .fargatelint.yaml, or pass it with --var-file; if it is an example, exclude it",
			Origin: policy.Location{File: name, Line: 1, Column: 1},
		})
	}
	return kept, unread
}

// isForOtherRoot judges a file in a folder that several roots may share. It is another
// root's if it has that root's name, or sets a variable that this one does not declare.
func (l *loader) isForOtherRoot(file, dir string) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if other := path.Join(path.Dir(dir), stem); other != dir && l.isModule(other) {
		return true
	}
	return setsAny(l.variables(file), func(variable string) bool { return l.module(dir).Declared["var."+variable] == nil })
}

func setsAny(file *config.File, test func(variable string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(file.Arguments)), test)
}

// below returns a name from the directory that it shares with a root.
func below(dir, name string) string {
	for ; dir != path.Dir(dir); dir = path.Dir(dir) {
		if rest, inside := strings.CutPrefix(name, dir+"/"); inside {
			return rest
		}
	}
	return name
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// environmentOf names the environment of a var file by its folders and its own name, or returns "" for a layer.
func environmentOf(dir, name string) string {
	var parts []string
	for step := range strings.SplitSeq(below(dir, path.Dir(name)+"/"), "/") {
		if step != "" && step != "." && !slices.Contains(holdingDirs, step) && !slices.Contains(layerWords, step) {
			parts = append(parts, step)
		}
	}
	own := slices.DeleteFunc(envname.Words(path.Base(name)), func(word string) bool { return slices.Contains(plainWords, word) || slices.Contains(layerWords, word) })
	// The files in an environment's own folder go together, unless they name environments themselves.
	if stem := strings.Join(own, "-"); stem != "" && (envname.Of(strings.Join(parts, "-")) == "" || region().MatchString(stem)) {
		parts = append(parts, stem)
	}
	return strings.Join(parts, "-")
}

var region = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(us|eu|ap|ca|sa|me|af|il)(-|$)`) })
