// Package kustomize builds overlays with Kustomize's own library, and points
// each field of the result at the line that last set it.
package kustomize

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Build returns the objects that a folder deploys, as documents.
func Build(ctx context.Context, tree *filetext.Tree, folder input.Folder) input.Result {
	folder.Origin = cmp.Or(folder.Origin, folder.Path)
	p := &plan{tree: tree, top: folder.Path, configMaps: map[string]bool{}}
	k := newMap(newList("resources", folder.Resources))
	if k.Span = folder.At; folder.Resources == nil {
		k, _ = p.load(folder.Path, &doctree.Node{Span: folder.At})
	}
	if k != nil {
		k = withFields(k, folder.Kustomization)
		s := &scope{plan: p, dir: folder.Path, above: []string{folder.Path}}
		p.request.Root = strings.TrimPrefix(s.rewrite(k), "../")
		p.build(ctx, folder, k)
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

func (p *plan) build(ctx context.Context, folder input.Folder, k *doctree.Node) {
	if !p.withinLimits(k) {
		return
	}
	ctx, cancel := child.WithTimeLimit(ctx)
	defer cancel()
	output, err := builder.Run(ctx, p.request)
	if err != nil {
		p.fail(err, k)
		return
	}
	objects, syntaxErr := yamljson.ParseJSON(filetext.NewSource("", output))
	if syntaxErr != nil {
		p.fail(syntaxErr, k)
		return
	}
	for _, object := range objects {
		document := input.Document{Root: object, Context: folder.Context}
		document.Uncertain = cmp.Or(folder.Uncertain, p.place(object, k.Span))
		p.result.Documents = append(p.result.Documents, document)
	}
}

var (
	// Each kustomization on the way to a fault wraps it once more.
	wrapping = lazy.Regexp(`(?s)^.*(?:recursed (?:accumulation of|merging from)|couldn't make target for) path '([^']*)': `)
	// The library quotes whole configurations and objects, which may hold secrets, and a generator's address.
	quotation = lazy.Regexp("(?s) with config: `.*`| in object .*| in \\[\\d.*|:? \\[{\".*}]|\\*{4} Too many.*| &{0x[^}]*}")
	// Of the objects that end up with the same id, a mark tells what one was called.
	conflict = lazy.Regexp(`(?s)(ID conflict): .*?/fargatelint-\d+":"([^"]*/[^"]*)".*`)
)

// fail records why a build gave nothing.
func (p *plan) fail(err error, k *doctree.Node) {
	if limit, past := errors.AsType[limits.Limit](err); past {
		p.refuse(limit, k.Span)
		return
	}
	original := func(madeUp string) filetext.Span {
		if match := madeUpName().FindStringSubmatch(madeUp); match != nil {
			if number, err := strconv.Atoi(match[1]); err == nil && number < len(p.originals) {
				return p.originals[number]
			}
		}
		return k.Span
	}
	reason, at := err.Error(), k.Span
	if match := wrapping().FindStringSubmatch(reason); match != nil {
		reason, at = reason[len(match[0]):], original(match[1])
	}
	reason = conflict().ReplaceAllString(strings.ReplaceAll(reason, `\"`, `"`), "$1 for $2")
	reason = madeUpName().ReplaceAllStringFunc(quotation().ReplaceAllString(reason, ""), func(madeUp string) string {
		return original(madeUp).Locate().File
	})
	k.Walk(func(n *doctree.Node) {
		if n.Sensitive {
			reason = "Kustomize's reason is left out, since it may quote a sensitive value"
		}
	})
	p.result.Unresolved = append(p.result.Unresolved, &policy.Doubt{
		Kind: policy.NotRendered, Ref: p.top,
		Cause:  p.top + " does not build: " + failure.OneLine(strings.Join(strings.Fields(reason), " ")),
		Remedy: "correct it, or " + p.pipeRemedy(""),
		Origin: at,
	})
}
