package helm

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

// maxTraceRenderings bounds the renderings of one tracer. Past it, findings stay at the template.
const maxTraceRenderings = 120

// maxDefaults bounds the defaults of one sort that are tried for a field. A chart with more is large, and slow to render.
const maxDefaults = 16

// A tracer tells which of a release's values made a field of its output. It renders the release without
// some of them, and halves those until one is left without which the field is gone or different.
// So it follows a value through any template, and does no work until a finding asks.
type tracer struct {
	ctx     context.Context
	request request
	// given are the release's own values. defaults are the chart's values.yaml, or nil.
	given, defaults *doctree.Node
	set             []input.Setting
	hasFlags        bool

	mu sync.Mutex
	// whole is the output with every value, by template.
	whole map[string]string
	// changed holds, by the values that were taken away, the templates whose output then differs. It is nil where Helm refused.
	changed map[string]map[string]string
	// hasStopped is set once a rendering has passed a limit.
	hasStopped bool
	// muted is set along with whole, and is guarded by the same mu.
	muted *tracer
}

// attachTracer gives each field of the first rendering the means to find its value.
func (x *exploration) attachTracer(ctx context.Context, release input.Release) {
	t := &tracer{
		ctx: ctx, request: x.request, given: merged(release.Values...), set: release.Set, hasFlags: release.HasFlags,
		changed: map[string]map[string]string{},
	}
	t.request.Picks = x.base
	if !release.NoDefaults && x.chart.askedAt.Source == nil { // the user cannot open that of a fetched chart
		t.defaults = yamljson.FirstDocument(x.chart.tree, path.Join(x.chart.dir, "values.yaml"))
	}
	for template, documents := range x.documents {
		for i, document := range documents {
			t.attach(document, &field{template: template, index: i})
		}
	}
}

// A field is a place in the output of a template. It holds no node, so that the documents can be freed.
type field struct {
	parent   *field // nil for a document
	template string
	index    int // among the parent's children, or the template's documents
	key      string
}

func (t *tracer) attach(n *doctree.Node, f *field) {
	n.Span.Tracer = &policy.Tracer{Trace: func() (policy.Location, bool) { return t.trace(f), t.hasFlags }}
	for i, member := range n.Children {
		t.attach(member, &field{parent: f, template: f.template, index: i, key: member.Key})
	}
}

// A suspect is one value that can be taken away: a member of the values, or a --set.
type suspect struct {
	omission
	// set is the index of the --set, if Path is nil.
	set  int
	node *doctree.Node
}

// membersOf returns the members of a map of values, which is at a path.
func membersOf(values *doctree.Node, at omission) (members []suspect) {
	for i := 0; values.Is(doctree.Map) && i < len(values.Children); i++ {
		member := values.Children[i]
		members = append(members, suspect{omission: omission{append(slices.Clip(at.Path), member.Key), at.AndDefault}, node: member})
	}
	return members
}

// names returns the keys that lead to the value.
func (t *tracer) names(s suspect) []string {
	if s.Path != nil {
		return s.Path
	}
	return strings.Split(t.set[s.set].Name.Text, ".")
}

func (t *tracer) trace(f *field) policy.Location {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx, cancel := child.WithTimeLimit(t.ctx)
	defer cancel()
	if t.muted == nil {
		t.whole = t.render(ctx, t.request)
		t.muted = t.withoutSilent(ctx)
	}
	target := newTarget(f, documentsIn(t.whole[f.template]))
	if target == nil {
		return policy.Location{}
	}
	q := inquiry{tracer: t, target: target, template: f.template}
	// A silent template may set values for this one, as in Istio's charts, and must then be run.
	if t.muted.whole[f.template] == t.whole[f.template] {
		q.tracer = t.muted
	}
	suspects := membersOf(t.given, omission{})
	for i, setting := range t.set {
		suspects = append(suspects, suspect{set: i, node: setting.Value})
	}
	found := q.search(ctx, suspects)
	if found.value == nil {
		// Every object needs the defaults that turn it on, so only one that leaves the object there says something.
		found = q.search(ctx, q.likelyDefaults())
		if found.depth == 0 {
			return policy.Location{}
		}
	}
	return target.within(found.value).Locate()
}

// withoutSilent returns a tracer that does not run the templates which give no documents.
// They hold no field, and one that checks the values would refuse most of what is tried.
func (t *tracer) withoutSilent(ctx context.Context) *tracer {
	muted := &tracer{
		request: t.request, given: t.given, defaults: t.defaults, set: t.set,
		changed: map[string]map[string]string{}, hasStopped: t.hasStopped,
	}
	for template, output := range t.whole {
		if len(documentsIn(output)) > 0 {
			muted.request.Only = append(muted.request.Only, template)
		}
	}
	muted.whole = muted.render(ctx, muted.request)
	return muted
}

// render returns the output by template, or nil.
func (t *tracer) render(ctx context.Context, r request) map[string]string {
	if t.hasStopped || len(t.changed) >= maxTraceRenderings {
		return nil
	}
	output, err := renderer.Run(ctx, r)
	t.hasStopped = err != nil
	if err != nil || output.Failure != "" {
		return nil
	}
	if output.Templates == nil {
		return map[string]string{}
	}
	return output.Templates
}

// without returns the templates whose output changes without some values, or nil if the chart does not render then.
func (t *tracer) without(ctx context.Context, suspects []suspect) map[string]string {
	r, dropped := t.request, map[int]bool{}
	for _, s := range suspects {
		if s.Path != nil {
			r.Omitted = append(r.Omitted, s.omission)
		} else {
			dropped[s.set] = true
		}
	}
	key := fmt.Sprintf("%#v %v", r.Omitted, dropped)
	if changed, isKnown := t.changed[key]; isKnown {
		return changed
	}
	r.Set = nil
	for i, set := range t.request.Set {
		if !dropped[i] {
			r.Set = append(r.Set, set)
		}
	}
	changed := t.render(ctx, r)
	if changed != nil {
		for name, text := range t.whole {
			if other := changed[name]; other == text {
				delete(changed, name)
			} else {
				changed[name] = other // which is "" for a template that gave nothing
			}
		}
	}
	t.changed[key] = changed
	return changed
}

func documentsIn(output string) []*doctree.Node {
	documents, errs := yamljson.ParseYAML(filetext.NewSource("", []byte(separated(output))))
	if len(errs) > 0 {
		return nil
	}
	return documents
}

// An inquiry is the search for the value behind one field.
type inquiry struct {
	*tracer
	template string
	target   *target
}

// A culprit is a value without which the field is not the same.
type culprit struct {
	value *doctree.Node
	// depth is how much of the way to the field is there without it. Of "worker.enabled" and
	// "worker.hostPath", the second takes less away, and so is nearer to the fault.
	depth int
}

// search returns the nearest culprit among some suspects. Its value is nil if there is none.
func (q inquiry) search(ctx context.Context, suspects []suspect) culprit {
	if len(suspects) == 0 || q.hasStopped || len(q.changed) > maxTraceRenderings {
		return culprit{}
	}
	changed := q.without(ctx, suspects)
	output, isChanged := changed[q.template]
	if changed != nil && !isChanged {
		return culprit{}
	}
	others := documentsIn(output)
	// Where the chart needs one of the suspects in order to render, another may still be the culprit.
	hasRendered := changed != nil && (others != nil || output == "")
	twin, depth := q.target.find(others)
	if hasRendered && isCopy(q.target.node(), twin) {
		return culprit{}
	}
	if half := len(suspects) / 2; half > 0 {
		first, second := q.search(ctx, suspects[:half]), q.search(ctx, suspects[half:])
		if second.value == nil || first.depth > second.depth {
			return first
		}
		return second
	}
	s := suspects[0]
	if s.Path != nil {
		if inner := q.search(ctx, membersOf(s.node, s.omission)); inner.value != nil {
			return inner
		}
	}
	if !hasRendered || twin != nil && !q.target.isShapedBy(s.node, q.names(s), twin) {
		return culprit{}
	}
	return culprit{s.node, depth}
}

// likelyDefaults returns the values that the field holds a copy of, and those that are true. A chart has too many to try them all.
func (q inquiry) likelyDefaults() (likely []suspect) {
	var copied, switches []suspect
	for _, leaf := range leavesOf(merged(q.defaults, q.given), omission{AndDefault: true}) {
		if leaf.node.Scalar() == "true" && leaf.node.Key != q.target.node().Key {
			switches = append(switches, leaf)
		} else if sharedScalars(leaf.node, q.target.node()) > 0 {
			copied = append(copied, leaf)
		}
	}
	for _, sort := range [][]suspect{copied, switches} {
		if len(sort) <= maxDefaults {
			likely = append(likely, sort...)
		}
	}
	return likely
}

// leavesOf returns the values below a map that are no maps themselves.
func leavesOf(values *doctree.Node, at omission) (leaves []suspect) {
	for _, member := range membersOf(values, at) {
		if member.node.Is(doctree.Map) {
			leaves = append(leaves, leavesOf(member.node, member.omission)...)
		} else {
			leaves = append(leaves, member)
		}
	}
	return leaves
}
