// Package pulumi reads the output of "pulumi preview --json" and "pulumi stack export".
package pulumi

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A resource is the state of one resource on one side of a change.
type resource struct {
	urn   string
	state *doctree.Node
	// old is the state that a preview replaces or updates.
	old *doctree.Node
	// created is set if the preview creates it, anew or as a replacement.
	created, replaced bool
}

// Format reads previews and states.
var Format = input.Format{Read: Read}

// Read is like an [input.Reader]. It points at the line of the program that
// declares a resource, if the state gives one and tree holds that file.
func Read(doc input.Document) (input.Result, bool) {
	top := doc.Root
	if !top.Is(doctree.Map) {
		return input.Result{}, false
	}
	r := reader{Result: input.Result{Snapshot: true}, tree: doc.Tree, top: top}
	switch {
	case top.Get("changeSummary").Is(doctree.Map), strings.HasPrefix(top.Scalar("steps", "0", "urn"), "urn:pulumi:"):
		r.addAll(r.previewed(doc.Prior))
		r.checkComplete()
	case isDeployment(top.Get("deployment")):
		r.addAll(r.deployed(top.Get("deployment")))
	case isDeployment(top.Get("checkpoint", "latest")): // the file of a self-managed backend
		r.addAll(r.deployed(top.Get("checkpoint", "latest")))
	default:
		return input.Result{}, false
	}
	return r.Result, true
}

type reader struct {
	input.Result
	tree     *filetext.Tree
	top      *doctree.Node
	byURN    map[string]resource
	clusters map[string]input.Cluster // by URN
	unpacker input.Unpacker
}

func isDeployment(n *doctree.Node) bool {
	return n.Get("manifest", "magic").Is(doctree.String) || strings.HasPrefix(n.Scalar("resources", "0", "urn"), "urn:pulumi:")
}

// awaitsDeletion reports whether a state is the old copy of a replaced resource.
func awaitsDeletion(state *doctree.Node) bool { return state.Scalar("delete") == "true" }

func (r *reader) deployed(deployment *doctree.Node) []resource {
	if source := deployment.Span.Source; source != nil {
		source.Hide(0, math.MaxInt) // state holds secrets that nothing marks
	}
	var resources []resource
	for _, state := range r.Expect(deployment.Get("resources"), "resources", doctree.List).Items() {
		if !awaitsDeletion(state) {
			resources = append(resources, resource{urn: state.Scalar("urn"), state: state})
		}
	}
	return resources
}

// previewed folds the steps, of which a replacement has up to three, into the
// resources that exist after them, or before.
func (r *reader) previewed(prior bool) []resource {
	var resources []resource
	index := map[string]int{}
	for _, step := range r.Expect(r.top.Get("steps"), "steps", doctree.List).Items() {
		urn, op, before, after := step.Scalar("urn"), step.Scalar("op"), step.Get("oldState"), step.Get("newState")
		if _, seen := index[urn]; !seen {
			index[urn] = len(resources)
			resources = append(resources, resource{urn: urn})
		}
		current := &resources[index[urn]]
		removes := op == "delete" || op == "discard"
		switch {
		case removes && awaitsDeletion(before):
		case prior && (op == "import" || op == "read"):
			current.state = after // it was there, though not in the stack
		case prior && current.state == nil:
			current.state = before
		case prior:
		case removes && before.Scalar("retainOnDelete") == "true", op == "refresh" && after.Is(doctree.Null):
			current.state = before
		case removes:
			current.state = nil
		case !after.Is(doctree.Null):
			current.state, current.old = after, before
			current.replaced = current.replaced || op == "replace" || op == "create-replacement"
			current.created = current.replaced || op == "create"
		}
	}
	return slices.DeleteFunc(resources, func(res resource) bool { return res.state.Is(doctree.Null) })
}

// checkComplete looks for signs that a preview leaves resources out.
func (r *reader) checkComplete() {
	var reasons []*policy.Doubt
	hidden, _ := strconv.Atoi(r.top.Scalar("changeSummary", "same"))
	for _, step := range r.top.Get("steps").Items() {
		if step.Scalar("op") == "same" {
			hidden--
		}
	}
	if hidden > 0 {
		reasons = append(reasons, &policy.Doubt{
			Kind: policy.Unreadable, Ref: "the unchanged resources of a preview",
			Cause:  "the preview hides the resources that do not change",
			Remedy: "run: pulumi preview --json --show-sames", Origin: r.top.Get("changeSummary", "same"),
		})
	}
	for _, diagnostic := range r.top.Get("diagnostics").Items() {
		if diagnostic.Scalar("severity") == "error" {
			reasons = append(reasons, &policy.Doubt{
				Kind: policy.Unreadable, Ref: "the rest of a failed preview",
				Cause:  "the preview failed, so it is incomplete",
				Remedy: "correct what it reported, and run it again", Origin: diagnostic.Get("severity"),
			})
			break
		}
	}
	// A stack of workloads alone must not conjure up a cluster.
	if len(r.Clusters) == 0 {
		r.Unresolved = append(r.Unresolved, reasons...)
	} else {
		r.MayHaveMore(reasons...)
	}
}
