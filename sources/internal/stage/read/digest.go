package read

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A comparison must tell whether the change touches something that was not checked. So each workload and
// each doubt gets a digest of what went into it: its own object, or else its release or folder with their
// files. A doubt that gets none here has that of all the files that its unit read.

// DigestOf returns the digest of what went into one of the unit's doubts.
func (u *Unit) DigestOf(why *policy.Doubt) policy.Digest { return cmp.Or(u.digests[why], u.Digest) }

// stamp gives a digest to the workloads and doubts of a result that have none yet.
func (d *deployer) stamp(result *input.Result, digest func() policy.Digest) {
	digest = sync.OnceValue(digest)
	for _, w := range result.Workloads {
		if w.Digest == 0 && !w.FromCluster {
			w.Digest = digest()
		}
	}
	for _, why := range slices.Concat(result.Unresolved, result.Unchecked) {
		if d.unit.digests == nil {
			d.unit.digests = map[*policy.Doubt]policy.Digest{}
		}
		d.unit.digests[why] = cmp.Or(d.unit.digests[why], digest())
	}
}

// stampObject is [deployer.stamp] for what a reader made of one object.
func (d *deployer) stampObject(result *input.Result, object *doctree.Node) {
	d.stamp(result, object.Digest)
	for _, folder := range result.Folders {
		if folder.Elsewhere != nil {
			folder.Elsewhere.Digest = object.Digest()
		}
	}
}

// stampRelease is [deployer.stamp] for what a release gave. It had used the files from an index on.
func (d *deployer) stampRelease(result *input.Result, release *input.Release, firstUsed int) {
	d.stamp(result, func() policy.Digest {
		digest := d.digestOfFiles(slices.Concat(d.tree.Used()[firstUsed:], release.ValueFiles))
		digest = digest.With(release.RemoteChart, release.Address, release.Version.Spelling(), release.Name.Spelling(), release.Namespace.Spelling())
		for _, values := range release.Values {
			digest = digest.And(values.Digest())
		}
		for _, setting := range release.Set {
			digest = digest.With(setting.Name.Spelling()).And(setting.Value.Digest())
		}
		return digest
	})
}

// stampFolder is [deployer.stampRelease] for a folder. A build that fails stops early, so all that it refers to counts.
func (d *deployer) stampFolder(result *input.Result, folder *input.Folder, firstUsed int) {
	d.stamp(result, func() policy.Digest {
		var included []string
		if folder.Path != "" {
			_, included = kustomize.Survey(d.tree, []string{folder.Path})
		}
		return d.digestOfFiles(slices.Concat(d.tree.Used()[firstUsed:], included)).And(folder.Kustomization.Digest())
	})
}

// stampUnit gives the unit its own digest, if anything needs it.
func (d *deployer) stampUnit() {
	u := d.unit
	needsIt := len(u.Unfetched) > 0
	for _, p := range u.Parts {
		lacksOne := func(why *policy.Doubt) bool { return u.digests[why] == 0 }
		mayHaveMore := func(c input.Cluster) bool { return len(c.MoreProfiles) > 0 }
		needsIt = needsIt || slices.ContainsFunc(slices.Concat(p.Unresolved, p.Unchecked), lacksOne) || slices.ContainsFunc(p.Clusters, mayHaveMore)
	}
	if needsIt {
		u.Digest = d.digestOfFiles(d.tree.Used())
	}
	u.Used = d.tree.Used()
}

// digestOfFiles does not depend on the files' names or order.
func (d *deployer) digestOfFiles(names []string) (digest policy.Digest) {
	type key struct{ name string }
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		ofFile, view := filetext.Once(d.tree, key{name}, func(view *filetext.Tree) policy.Digest { return digestOfFile(view, name) })
		d.tree.DependOnView(view)
		digest += ofFile
	}
	return digest
}

// digestOfFile leaves out line endings, since git may have changed them.
func digestOfFile(tree *filetext.Tree, name string) policy.Digest {
	info, err := fs.Stat(tree.FS, name)
	if err != nil || !info.Mode().IsRegular() {
		return 0 // a directory, or a pipe that can be read only once
	}
	saved, _ := tree.Bytes(name) // what cannot be read counts as empty
	return policy.Digest(0).With(string(bytes.ReplaceAll(filetext.DecodeBytes(saved), []byte("\r"), nil)))
}
