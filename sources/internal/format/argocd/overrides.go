package argocd

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

const overridePrefix = ".argocd-source"

// amended returns the folder of a source, with the overrides that the folder holds.
func (a *application) amended(tree *filetext.Tree, written *doctree.Node, found *input.Result) input.Folder {
	again := application{Context: a.Context, name: a.name, home: a.home, at: a.at, build: a.build, refs: a.refs, creates: a.creates, tree: tree}
	source := written
	names, doubt := a.overrideFiles(tree, input.RepositoryPath(written.Get("path")))
	if doubt != nil {
		found.Unresolved = append(found.Unresolved, doubt)
	}
	for _, name := range names {
		patch, why := readOverrides(tree, name, found)
		doubt = cmp.Or(doubt, why)
		// The files cannot move the source.
		for _, key := range []string{"helm", "kustomize", "directory", "plugin"} {
			if member := patch.Get(key); member != nil {
				source = source.With(mergePatch(source.Get(key), member), key)
			}
		}
	}
	again.Uncertain = cmp.Or(again.Uncertain, doubt)
	folder := again.folder(a.withBuildVariables(source))
	if source.Get("helm", "values") != written.Get("helm", "values") {
		found.Add(again.result) // the Application's own faults are reported already
	}
	folder.Ignores = func(name string) *policy.Doubt { return skipMarker(tree, name) }
	return folder
}

// overrideFiles returns the .argocd-source*.yaml files in dir that apply, in the order in which they
// are merged. The doubt is set if another of those files may apply too.
func (a *application) overrideFiles(tree *filetext.Tree, dir string) (names []string, doubt *policy.Doubt) {
	entries, _ := fs.ReadDir(tree.FS, dir) // there are none if it is in another repository
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() || !strings.HasPrefix(e.Name(), overridePrefix) })
	file := func(suffix string) (string, bool) {
		name := overridePrefix + suffix + ".yaml"
		return path.Join(dir, name), slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if shared, exists := file(""); exists {
		names = append(names, shared)
	}
	if why := cmp.Or(a.name.Unknown, a.home.Unknown); why != nil && len(entries) > len(names) {
		return names, why
	}
	// The namespace is part of the name for an Application outside Argo CD's own.
	short, hasShort := file("-" + a.name.Text)
	long, hasLong := file("-" + a.home.Text + "_" + a.name.Text)
	switch isOwn := a.home.Is("") || a.home.Is("argocd"); {
	case isOwn && hasShort:
		names = append(names, short)
	case !isOwn && hasLong:
		names = append(names, long)
	case !isOwn && hasShort:
		doubt = &policy.Doubt{
			Kind: policy.Unset, Ref: "the namespace of Argo CD for " + a.name.String(),
			Cause:  "the Application " + a.name.String() + " has overrides that apply only if Argo CD itself runs in the namespace " + a.home.String(),
			Remedy: "move them into the Application, or " + manifestsRemedy, Origin: filetext.NewSource(short, nil).At(1, 0),
		}
	}
	return names, doubt
}

func readOverrides(tree *filetext.Tree, name string, found *input.Result) (*doctree.Node, *policy.Doubt) {
	source, err := tree.Source(name)
	if err != nil {
		at := filetext.NewSource(name, nil).At(1, 0)
		if limit, past := errors.AsType[limits.Limit](err); past {
			found.Problems = append(found.Problems, limit.Problem(at))
			return nil, policy.Malformed
		}
		why := &policy.Doubt{
			Kind: policy.Unreadable, Ref: name,
			Cause: name + " cannot be read", Remedy: "make it a readable file in the repository", Origin: at,
		}
		found.Unresolved = append(found.Unresolved, why)
		return nil, why
	}
	documents, errs := yamljson.ParseYAML(source)
	switch {
	case len(errs) > 0:
		found.Problems = append(found.Problems, errs[0].Problem())
	case len(documents) == 0:
		return nil, nil
	case documents[0].Is(doctree.Map):
		return documents[0], nil
	default:
		found.Invalidf(documents[0], "write fields such as helm:", "Argo CD's overrides must be a map, not %v", documents[0].Kind)
	}
	return nil, policy.Malformed
}

// mergePatch applies a JSON merge patch: maps are merged, null removes a member,
// and the rest, lists too, is replaced.
func mergePatch(base, patch *doctree.Node) *doctree.Node {
	if !patch.Is(doctree.Map) {
		return patch
	}
	merged := *patch
	merged.Children = nil
	members := map[string]*doctree.Node{}
	if base.Is(doctree.Map) || base.Is(doctree.Unknown) {
		merged.Unknown, merged.Sensitive = base.Unknown, base.Sensitive
		for _, member := range base.Children {
			members[member.Key] = member
		}
	}
	for _, member := range patch.Children {
		if !member.Is(doctree.Null) {
			merged.Children = append(merged.Children, mergePatch(members[member.Key], member))
		}
		delete(members, member.Key)
	}
	for _, member := range base.Items() {
		if members[member.Key] != nil {
			merged.Children = append(merged.Children, member)
		}
	}
	return &merged
}
