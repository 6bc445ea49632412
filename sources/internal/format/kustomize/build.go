// Package kustomize builds overlays with Kustomize's own library, and points
// each field of the result at the line that last set it.
package kustomize

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

// Build returns the objects that a folder deploys, as documents. If inflate is nil, helmCharts are left out.
func Build(ctx context.Context, tree *filetext.Tree, folder input.Folder, inflate Inflater) input.Result {
	return buildWith(ctx, tree, folder, inflate, false)
}

func buildWith(ctx context.Context, tree *filetext.Tree, folder input.Folder, inflate Inflater, needsSchemas bool) input.Result {
	folder.Origin = cmp.Or(folder.Origin, folder.Path)
	p := &plan{tree: tree, top: folder.Path, configMaps: map[string]bool{}, charts: charts{inflate: inflate}, needsSchemas: needsSchemas}
	k := newMap(newList("resources", folder.Resources))
	k.Span = folder.At
	if folder.Resources == nil {
		k, _ = p.load(folder.Path, &doctree.Node{Span: folder.At})
	}
	if k != nil {
		k = withFields(k, folder.Kustomization)
		s := &scope{plan: p, dir: folder.Path, above: []string{folder.Path}}
		p.request.Root = strings.TrimPrefix(s.rewrite(k), "../")
		p.build(ctx, folder, k)
	}
	if p.hasFailed && !needsSchemas && slices.ContainsFunc(p.request.Files, file.pointsIntoSchema) {
		return buildWith(ctx, tree, folder, inflate, true)
	}
	// A description has only some of a chart's fields, so a patch that fits the real chart may fail on it.
	if p.hasFailed && p.charts.areDescribed {
		return buildWith(ctx, tree, folder, nil, needsSchemas)
	}
	return p.result
}

// withFields returns a kustomization as Argo CD and Flux edit it: lists grow,
// maps are merged, and the rest is replaced.
func withFields(k, more *doctree.Node) *doctree.Node {
	for _, member := range more.Items() {
		switch old := k.Get(member.Key); {
		case old.Is(doctree.List) && member.Is(doctree.List):
			member = newList(member.Key, slices.Concat(old.Children, member.Children))
		case old.Is(doctree.Map) && member.Is(doctree.Map):
			member = withFields(old, member)
		}
		if member != nil {
			k = k.With(member, member.Key)
		}
	}
	return k
}

// timeFactor returns how many times the usual rendering time an overlay gets. Kustomize compares
// each object with every other, so twice the objects take four times as long.
func timeFactor(objects int) float64 {
	const usual, most = 500, 3000
	ratio := float64(min(max(objects, usual), most)) / usual
	return ratio * ratio
}

func (p *plan) build(ctx context.Context, folder input.Folder, k *doctree.Node) {
	if !p.withinLimits(k) {
		return
	}
	ctx, cancel := child.WithLongerTimeLimit(ctx, timeFactor(p.objects))
	defer cancel()
	output, err := builder.Run(ctx, p.request)
	if err != nil {
		p.fail(err, k)
		return
	}
	if output.Failure != "" {
		p.hasFailed = true
		p.failInLibrary(output.Failure, k)
		return
	}
	objects, syntaxErr := yamljson.ParseJSON(filetext.NewSource("", output.Objects))
	if syntaxErr != nil {
		p.fail(syntaxErr, k)
		return
	}
	for _, object := range objects {
		document := input.Document{Root: object, Context: folder.Context}
		marks := takeMarks(object)
		document.Uncertain = cmp.Or(folder.Uncertain, p.place(object, marks, k.Span))
		p.restoreInflated(&document, marks)
		p.result.Documents = append(p.result.Documents, document)
	}
}

// WithoutMissingComponents returns the fields that a tool adds to the kustomization in dir, less the local components that are not there.
func WithoutMissingComponents(tree *filetext.Tree, dir string, fields *doctree.Node) *doctree.Node {
	components := fields.Get("components")
	if !components.Is(doctree.List) {
		return fields
	}
	present := *components
	present.Children = slices.DeleteFunc(slices.Clone(components.Children), func(component *doctree.Node) bool {
		_, err := fs.Stat(tree.FS, path.Join(dir, component.Text))
		isLocal := component.Is(doctree.String) && !doctree.HasPlaceholder(component.Text) && !strings.Contains(component.Text, "//")
		return isLocal && errors.Is(err, fs.ErrNotExist)
	})
	return fields.With(&present, "components")
}
