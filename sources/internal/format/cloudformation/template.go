package cloudformation

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// expansion bounds all that a template's functions build. A value counts as
// valueCost bytes, plus its text.
var expansion = limits.Limit{Name: "CloudFormation expansion", Max: 32 << 20, Unit: "bytes"}

var expansionOfARun = limits.Limit{Name: "total CloudFormation expansion", Max: 128 << 20, Unit: "bytes in one run"}

const (
	// expansionAllowed is a template's allowance toward expansionOfARun.
	expansionAllowed = 1 << 20
	valueCost        = 64
	passProcessed    = "pass the output of: aws cloudformation get-template --template-stage Processed --query TemplateBody"
	useLiteral       = "use a literal or a parameter with a Default, or read the live profiles with --eks-cluster"
)

// A template evaluates the values of one template on demand.
type template struct {
	input.Result
	*shared
	root                                        *doctree.Node
	parameters, mappings, conditions, resources map[string]*doctree.Node

	decided     map[string]*doctree.Node // conditions by name; nil while one is being worked out
	clusterRefs map[string]string        // by the JSON of a cluster's name
	stacks      map[string]*template     // the nested stacks that were read, by logical ID

	// The rest of these are set in a nested stack.
	parent *template
	prefix string        // the logical IDs of the stacks above: "Eks/"
	passed *doctree.Node // its Parameters, as the parent has them
	doubt  *policy.Doubt // set if it may not exist
}

// shared is what a template has in common with those nested in it.
type shared struct {
	tree   *filetext.Tree
	nested map[string]*doctree.Node // by file name
	// emptyDefaults holds the parameters' defaults that are "". Conditions test for them,
	// but as a name or a namespace they only say that the user has to supply one.
	emptyDefaults map[filetext.Span]*policy.Doubt

	ordered []orderedResource

	spent, depth int
	ofRun        limits.Counter
	pastLimit    bool
	unpacker     input.Unpacker
}

func newTemplate(root *doctree.Node, common *shared) *template {
	section := func(name string) map[string]*doctree.Node {
		members := map[string]*doctree.Node{}
		for _, member := range root.Get(name).Items() {
			members[member.Key] = member
		}
		return members
	}
	t := &template{
		root: root, parameters: section("Parameters"), mappings: section("Mappings"), conditions: section("Conditions"), resources: section("Resources"),
		decided: map[string]*doctree.Node{}, clusterRefs: map[string]string{}, stacks: map[string]*template{}, shared: common,
	}
	for _, parameter := range t.parameters {
		if value := parameter.Get("Default"); isSecret(parameter) && value != nil {
			hide(value)
		}
	}
	return t
}

func hide(n *doctree.Node) {
	if n.Span.Source != nil {
		n.Span.Source.Hide(int(n.Span.Line), int(n.Span.Line))
	}
}

func isSecret(parameter *doctree.Node) bool {
	return strings.EqualFold(parameter.Scalar("NoEcho"), "true")
}

// unknown returns the value of a parameter, resource or condition that has a name in this template.
func (t *template) unknown(kind policy.DoubtKind, name string, at *doctree.Node, cause, remedy string) *doctree.Node {
	ref := t.prefix + name
	if strings.HasPrefix(name, "AWS::") {
		ref = name // a pseudo parameter is the same in every stack
	}
	return doctree.NewUnknown(&policy.Doubt{Kind: kind, Ref: ref, Cause: cause, Remedy: remedy, Origin: at}, at.Span)
}

// unknownCall returns the value of an expression that has no name. It is told from others by a digest of
// what is written, which stays the same when lines move, and does not quote a secret.
func (t *template) unknownCall(kind policy.DoubtKind, written *doctree.Node, cause, remedy string) *doctree.Node {
	text := written.AppendJSON(nil)
	if !t.afford(len(text), written) {
		return doctree.NewUnknown(policy.Malformed, written.Span)
	}
	return t.unknown(kind, "expression "+digest(text), written, cause, remedy)
}

func digest(text []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)) }

// deployed returns the value of a resource, an attribute or a pseudo parameter.
func (t *template) deployed(name string, at *doctree.Node) *doctree.Node {
	id, attribute, _ := strings.Cut(name, ".")
	return t.referring(t.unknown(policy.AfterApply, name, at, name+" is known only during the deploy", useLiteral), id, attribute)
}

func (t *template) malformed(at *doctree.Node, format string, args ...any) *doctree.Node {
	t.Invalidf(at, "correct the template; CloudFormation refuses it too", format, args...)
	return doctree.NewUnknown(policy.Malformed, at.Span)
}

// afford spends from the budget, and reports whether the limits still hold.
func (t *template) afford(cost int, at *doctree.Node) bool {
	t.spent += cost
	switch {
	case t.pastLimit:
		return false
	case t.spent > expansion.Max:
		t.Problems = append(t.Problems, expansion.Problem(at))
	case !t.ofRun.Add(cost):
		t.Problems = append(t.Problems, expansionOfARun.Problem(at))
	case t.depth > limits.Nesting.Max:
		t.Problems = append(t.Problems, limits.Nesting.Problem(at))
	default:
		return true
	}
	t.pastLimit = true
	return false
}

// function returns the name, less "Fn::", and the argument of the intrinsic
// function that n calls, or "".
func function(n *doctree.Node) (string, *doctree.Node) {
	if !n.Is(doctree.Map) || len(n.Children) != 1 {
		return "", nil
	}
	argument := n.Children[0]
	for _, prefix := range []string{"Fn::", "!"} {
		if name, found := strings.CutPrefix(argument.Key, prefix); found {
			return name, argument
		}
	}
	if argument.Key == "Ref" {
		return "Ref", argument
	}
	return "", nil
}

// eval returns the value of n as a new node, or nil for AWS::NoValue.
func (t *template) eval(n *doctree.Node) *doctree.Node {
	if n == nil {
		return nil
	}
	t.depth++
	defer func() { t.depth-- }()
	if !t.afford(valueCost+len(n.Text), n) {
		return doctree.NewUnknown(policy.Malformed, n.Span)
	}
	if name, argument := function(n); name != "" {
		return t.call(name, argument, n)
	}
	if before, _, dynamic := strings.Cut(n.Text, "{{resolve:"); dynamic && n.Is(doctree.String) {
		value := t.unknownCall(policy.AfterApply, n, "a dynamic reference is resolved during the deploy", useLiteral)
		value.Text, value.Sensitive = before, n.Sensitive
		return value
	}
	out := *n
	out.Children = nil
	for _, child := range n.Children {
		if child.Key == "Fn::Transform" || strings.HasPrefix(child.Key, "Fn::ForEach") {
			out.Unknown = t.unknownCall(policy.NotEvaluated, child, child.Key+" is expanded by CloudFormation", passProcessed).Unknown
		} else if value := t.eval(child); value != nil {
			out.Children = append(out.Children, value.Keyed(child.Key))
		}
	}
	return &out
}

// ref returns what a name stands for in Ref and Fn::Sub.
func (t *template) ref(name string, at *doctree.Node) *doctree.Node {
	switch parameter, resource := t.parameters[name], t.resources[name]; {
	case !t.afford(len(parameter.Items())+len(resource.Items()), at):
		return doctree.NewUnknown(policy.Malformed, at.Span)
	case name == "AWS::NoValue":
		return nil
	case parameter != nil:
		return t.parameter(parameter)
	case isCluster(resource):
		return t.referring(t.name(resource, keyIn(resource, "Name")), name, "")
	}
	return t.deployed(name, at)
}

func (t *template) parameter(parameter *doctree.Node) *doctree.Node {
	kind, written := parameter.Scalar("Type"), parameter.Get("Default")
	missing := t.unknown(policy.Unset, parameter.Key, parameter, "the parameter "+parameter.Key+" has no default", "give it a Default")
	missing.Sensitive = isSecret(parameter)
	value := t.argument(parameter.Key)
	switch {
	case strings.HasPrefix(kind, "AWS::SSM::Parameter::Value"):
		// Its default is the path of the value.
		return t.unknown(policy.AfterApply, parameter.Key, parameter, "the parameter "+parameter.Key+" comes from Systems Manager", useLiteral)
	case !value.Is(doctree.Null):
	case written.Is(doctree.Null):
		return missing
	case written.Is(doctree.String) && written.Text == "":
		t.emptyDefaults[written.Span] = missing.Unknown
		fallthrough
	default:
		value = t.eval(written)
	}
	value = value.Rewrite(func(n *doctree.Node) { n.Sensitive = n.Sensitive || isSecret(parameter) })
	if isScalar(value) && (kind == "CommaDelimitedList" || strings.HasPrefix(kind, "List<")) {
		value = t.split(value, ",")
		for _, item := range value.Children {
			item.Text = strings.TrimSpace(item.Text)
		}
	}
	return value
}

func isScalar(n *doctree.Node) bool {
	return n.Is(doctree.String) || n.Is(doctree.Number) || n.Is(doctree.Bool)
}
