package cloudformation

import (
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
)

const (
	stackType       = "AWS::CloudFormation::Stack"
	applicationType = "AWS::Serverless::Application"
	// stackCost is what a nested stack counts for toward the expansion limit, besides its entries.
	stackCost = 4096
)

// StackMarkers are the resource types that nest one template in another.
var StackMarkers = []string{stackType, applicationType}

// addStack reads a nested template that is named by a relative path, as
// "aws cloudformation package" allows. It reports whether that has anything of EKS.
func (t *template) addStack(resource *doctree.Node) bool {
	location := resource.Get("Properties", "TemplateURL")
	if resource.Scalar("Type") == applicationType {
		location = resource.Get("Properties", "Location")
	}
	if !location.Is(doctree.String) || strings.Contains(location.Text, "://") || path.IsAbs(location.Text) || t.root.Span.Source == nil {
		return false
	}
	name := path.Join(path.Dir(t.root.Span.Source.File), location.Text)
	root := t.load(name)
	if !root.Get("Resources").Is(doctree.Map) {
		return false
	}
	for above := t; above != nil; above = above.parent {
		if above.root.Span.Source.File == name {
			t.malformed(location, "the template %s nests itself", name)
			return true
		}
	}
	t.Claims = append(t.Claims, name)
	child := newTemplate(root, t.shared)
	child.parent, child.prefix, child.passed = t, t.prefix+resource.Key+"/", resource.Get("Properties", "Parameters")
	for _, value := range child.passed.Items() {
		if isSecret(child.parameters[value.Key]) {
			value.Walk(hide)
		}
	}
	t.depth++
	defer func() { t.depth-- }()
	entries := len(child.parameters) + len(child.mappings) + len(child.conditions) + len(child.resources) + len(child.passed.Items())
	if !t.afford(stackCost+valueCost*entries, resource) {
		return true
	}
	exists, doubt := t.exists(resource)
	if !exists {
		return mayHaveEKS(root)
	}
	child.doubt, t.stacks[resource.Key] = doubt, child
	matters := child.read()
	t.Add(child.Result)
	return matters
}

// load returns a nested template, or nil. One that is malformed is left to be reported by itself.
func (s *shared) load(name string) *doctree.Node {
	if root, loaded := s.nested[name]; loaded {
		return root
	}
	s.nested[name] = nil
	source, err := s.tree.Source(name)
	switch {
	case err != nil:
	case strings.EqualFold(path.Ext(name), ".json"):
		if documents, err := yamljson.ParseJSON(source); err == nil && len(documents) == 1 {
			s.nested[name] = documents[0]
		}
	default:
		if documents, errs := yamljson.ParseYAML(source); len(errs) == 0 && len(documents) == 1 {
			s.nested[name] = documents[0]
		}
	}
	return s.nested[name]
}

// argument returns the value that the parent stack gives a parameter, or nil.
func (t *template) argument(name string) *doctree.Node {
	if t.passed == nil || !t.afford(len(t.passed.Items()), t.passed) {
		return nil
	}
	if called, _ := function(t.passed); called == "" && t.passed.Get("Fn::Transform") == nil {
		return t.parent.eval(t.passed.Get(name))
	}
	all := t.parent.eval(t.passed)
	value := all.Get(name)
	switch {
	case all == nil:
	case all.Uncertain != nil:
		return doctree.NewUnknown(all.Uncertain, t.passed.Span)
	case value == nil && all.Unknown != nil:
		return doctree.NewUnknown(all.Unknown, t.passed.Span)
	}
	return value
}

// whereWritten follows a parameter up through the parent stacks, to the template that writes its value.
func (t *template) whereWritten(written *doctree.Node) (*template, *doctree.Node) {
	if name, target := function(written); name == "Ref" && t.parameters[target.Text] != nil && t.passed.Get(target.Text) != nil {
		return t.parent.whereWritten(t.passed.Get(target.Text))
	}
	return t, written
}
