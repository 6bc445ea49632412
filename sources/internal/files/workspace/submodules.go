package workspace

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// gitDirOf returns the options that make git use the submodule in a directory. There are none for ".".
func gitDirOf(dir string) []string {
	if dir == "." {
		return nil
	}
	return []string{"--git-dir=./" + dir + "/.git"}
}

// addSubmodule adds the one in a directory, which the revision has at some commit.
func (r *Revision) addSubmodule(ctx context.Context, dir, commit string) error {
	r.directory(path.Dir(dir))
	current := r.checkedOutIn(ctx, dir)
	if !r.staged[dir] && (current == commit || current == "") {
		r.fromWorkingTree[dir], r.submodules[dir] = true, true
		return nil
	}
	if current != commit && current != "" {
		// A shallow clone does not have the earlier commit.
		if listing, err := git(ctx, r.disk.Root, append(gitDirOf(dir), "ls-tree", "-r", "-z", "--full-tree", commit)...); err == nil {
			r.bumped[dir] = true
			r.directory(dir)
			return r.addTree(ctx, dir, listing)
		}
	}
	r.lost[dir] = &atomic.Bool{}
	if current == "" {
		r.directory(dir)
	} else {
		r.fromWorkingTree[dir] = true
	}
	return nil
}

// checkedOutIn returns the commit at which a submodule is in the working tree, or "".
func (r *Revision) checkedOutIn(ctx context.Context, dir string) string {
	if actual, err := r.disk.Resolve(dir); err != nil || actual != dir {
		return "" // a link in its place must not lead git to another repository
	}
	commit, err := git(ctx, r.disk.Root, append(gitDirOf(dir), "rev-parse", "--verify", "--quiet", "HEAD")...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(commit)
}

func (r *Revision) noteIfLost(name string) {
	for dir, isAskedFor := range r.lost {
		if strings.HasPrefix(name+"/", dir+"/") {
			isAskedFor.Store(true)
		}
	}
}

// LostSubmodules returns those that the change bumps or removes, that something
// has looked into, and that could not be read at both of their commits.
func (r *Revision) LostSubmodules() (dirs []string) {
	for dir, isAskedFor := range r.lost {
		if isAskedFor.Load() {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}
