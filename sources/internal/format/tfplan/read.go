// Package tfplan reads the plans and state of Terraform and OpenTofu: the output
// of "show -json", and terraform.tfstate.
package tfplan

import (
	"bytes"
	"math"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Format reads plans and states.
var Format = input.Format{Read: Read}

// Read is an [input.Reader] for a plan or state, and for what a user may take for one.
func Read(doc input.Document) (input.Result, bool) {
	if !isShown(doc.Root) && !isRawState(doc.Root) && !isProgress(doc.Root) {
		return input.Result{}, false
	}
	return input.Result{Roots: []input.Root{readRoot(doc)}, Snapshot: true}, true
}

func has(doc *doctree.Node, key string) bool { return doc.Is(doctree.Map) && doc.Get(key) != nil }

func isPlan(doc *doctree.Node) bool {
	return has(doc, "planned_values") || has(doc, "resource_changes")
}

// isShown reports whether doc is the output of "terraform show -json".
func isShown(doc *doctree.Node) bool {
	// An empty state is shown as its format version alone.
	return has(doc, "format_version") && (has(doc, "terraform_version") || isPlan(doc) || len(doc.Children) == 1)
}

func isRawState(doc *doctree.Node) bool {
	return has(doc, "serial") && has(doc, "lineage") || has(doc, "version") && has(doc, "terraform_version") && has(doc, "resources")
}

func isProgress(doc *doctree.Node) bool {
	return has(doc, "@module") && (doc.Scalar("@module") == "terraform.ui" || doc.Scalar("@module") == "tofu.ui")
}

func readRoot(doc input.Document) input.Root {
	top, file := doc.Root, "-"
	if source := top.Span.Source; source != nil {
		// Variables, outputs and other resources hold secrets that nothing marks.
		source.Hide(0, math.MaxInt)
		file = source.File
	}
	r := reader{Root: input.Root{Dir: path.Dir(file), IsSnapshot: true}, addresses: map[string]string{}, created: map[string]bool{}}
	const showIt = "pass the output of: terraform show -json"
	switch {
	case isProgress(top):
		if opensFile(top.Span) {
			r.Found.Invalidf(top, "run: terraform plan -out=tfplan && terraform show -json tfplan > plan.json",
				"this is the progress log of a command such as terraform plan -json, which holds no selectors")
		}
	case has(top, "encrypted_data"):
		r.Found.Invalidf(top, "pass the output of: tofu show -json", "the state is encrypted")
	case isRawState(top) && top.Scalar("version") != "4":
		r.Found.Invalidf(top.Get("version"), showIt, "only version 4 of the state format is read")
	case isRawState(top):
		r.File = file
		r.readRawState(top)
	case !strings.HasPrefix(top.Scalar("format_version"), "0.") && !strings.HasPrefix(top.Scalar("format_version"), "1."):
		r.Found.Invalidf(top.Get("format_version"), "use a newer fargatelint, or pass the configuration instead", "only versions 0 and 1 of the JSON format are read")
	case isPlan(top):
		r.File = file
		r.readPlan(top, doc.Prior)
	default:
		r.File = file
		r.readState(top.Get("values", "root_module"), nil)
	}
	r.link()
	return r.Root
}

// opensFile reports whether only blank lines come before the span.
func opensFile(at filetext.Span) bool {
	if at.Source == nil {
		return true
	}
	text := at.Source.Text
	blank := text[:len(text)-len(bytes.TrimLeft(text, " \t\n"))]
	return int(at.Line) == at.Source.LinesBefore+bytes.Count(blank, []byte("\n"))+1
}

type reader struct {
	input.Root
	// addresses holds the resource that has each id or ARN.
	addresses map[string]string
	// created holds the addresses of the resources that a plan creates or replaces.
	created map[string]bool
}

// link makes a reference of each value that is the id or ARN of another resource.
func (r *reader) link() {
	for _, resource := range r.Resources {
		resource.Body.Walk(func(n *doctree.Node) {
			if address, found := r.addresses[n.Text]; found && n.Is(doctree.String) {
				n.Refers = &address
			}
		})
	}
}

// list returns the items of a list. If it is something else, profiles may be lost.
func (r *reader) list(n *doctree.Node, what string) []*doctree.Node {
	if !n.Is(doctree.Null) && !n.Is(doctree.List) {
		r.malformed(n, what+" must be a list, not "+n.Kind.String())
		return nil
	}
	return n.Items()
}
