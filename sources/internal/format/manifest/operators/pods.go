package operators

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// A Resource is a custom resource to be read.
type Resource struct {
	// Root has its placeholders made unknown, and Written is the same document with their text.
	Root, Written   *doctree.Node
	Name, Namespace policy.Value
	// Generated is the doubt about a label whose value the operator makes up.
	Generated *policy.Doubt
}

// Pods are the pods of one sort that an operator makes, such as the executors of a Spark application.
type Pods struct {
	policy.Operated
	// Spec holds "template" and "volumeClaimTemplates", as the spec of a StatefulSet does.
	Spec *doctree.Node
	// Replicas is negative if it is not known.
	Replicas             int
	OpenLabels, Finished bool
	// Unprivilege says, by the name of a container, how to keep the operator from making it privileged.
	Unprivilege *doctree.Node
	// Uncertain is set if there may be no such pods.
	Uncertain *policy.Doubt
}

// A Fault is a value of the wrong type.
type Fault struct {
	Found *doctree.Node
	// Wanted is a phrase such as "a list".
	Wanted string
}

// A Result is what is known of the pods of a resource. If it has a Fault or is past the limit, the rest means nothing.
type Result struct {
	Pods []Pods
	// More is set if there may be other pods.
	More  *policy.Doubt
	Fault *Fault
	// IsPastLimit is set if it takes more than [Work].
	IsPastLimit bool
}

// Pods works out the pods of a resource.
func (o *Operator) Pods(resource Resource) Result {
	resource.Root = o.withParameters(resource.Root)
	e := &evaluation{Resource: resource, operator: o}
	var result Result
	// Several steps can refer to one WorkflowTemplate.
	needed := map[string]bool{}
	for _, block := range o.body.Blocks {
		whole := scope{evaluation: e, block: block.Body, known: map[string]*doctree.Node{}}
		items := newList(&doctree.Node{})
		if whole.expression("each") != nil {
			items = e.expect(whole.attribute("each"), doctree.List)
		}
		if items != nil {
			result.More = cmp.Or(result.More, items.Unknown)
		}
		for _, item := range items.Items() {
			s := scope{evaluation: e, block: block.Body, known: whole.known, item: item, ofItem: map[string]*doctree.Node{}}
			pods, exist := s.pods()
			if e.isPastLimit() {
				break
			}
			if exist && (pods.Needs == nil || !needed[pods.Part]) {
				needed[pods.Part] = true
				result.Pods = append(result.Pods, pods)
			}
		}
	}
	result.Fault, result.IsPastLimit = e.fault, e.isPastLimit()
	return result
}

// Work bounds what is worked out for one resource.
var Work = limits.Limit{Name: "custom resource size", Max: 3_000_000, Unit: "steps to build its pods"}

func (e *evaluation) isPastLimit() bool { return e.work > Work.Max }

func (e *evaluation) title() string {
	return e.Root.Get("kind").Value().String() + " " + e.Name.String()
}

// withParameters rewords the doubts about placeholders such as {{inputs.parameters.size}}, which no script fills in.
func (o *Operator) withParameters(root *doctree.Node) *doctree.Node {
	if o.parameters == "" {
		return root
	}
	return root.Rewrite(func(n *doctree.Node) {
		if n.Unknown.Is(policy.Placeholder) && strings.HasPrefix(n.Unknown.Ref, o.parameters) {
			reworded := *n.Unknown
			reworded.Cause, reworded.Remedy = reworded.Ref+" is filled in when it runs", checkRunning
			n.Unknown = &reworded
		}
	})
}

const checkRunning = "write the value out, or check its running pods"

// pods reads the attributes of a pods block. It reports false if there are no such pods.
func (s scope) pods() (Pods, bool) {
	exist := truth{answer: policy.Yes}
	if s.expression("when") != nil {
		exist = truthOf(s.attribute("when"))
	}
	if exist.answer == policy.No {
		return Pods{}, false
	}
	pods := Pods{
		Operated: policy.Operated{
			Part: s.attribute("part").Value().String(), Completes: s.holds("completes"), IsDaemon: s.holds("daemon"),
			LabelsAt: s.pathOf("labels_at"), AnnotationsAt: s.pathOf("annotations_at"), UnsafeEdits: s.holds("unsafe_edits"),
			KeepsFinished: s.attribute("keeps_finished").Scalar(), TTLAt: s.pathOf("ttl_at"),
			Needs: s.needs(), Helpers: s.helpers(),
		},
		Replicas: s.count("replicas"), OpenLabels: s.holds("open_labels"), Finished: s.holds("finished"),
		Unprivilege: s.attribute("unprivilege"),
		Uncertain:   cmp.Or(exist.why, s.item.Uncertain, truthOf(s.attribute("daemon")).why),
	}
	if s.attribute("least") != nil {
		pods.IsScaled, pods.Least, pods.Most = true, s.count("least"), s.count("most")
	}
	if s.isPastLimit() {
		return Pods{}, false
	}
	spec := newMap(map[string]*doctree.Node{"template": s.attribute("template"), "volumeClaimTemplates": s.attribute("claims")})
	s.work += doctree.CountValues(spec)
	pods.Spec = placed(spec, s.place())
	return pods, true
}

// holds reports whether an attribute is certain to be true.
func (s scope) holds(name string) bool { return truthOf(s.attribute(name)).answer == policy.Yes }

// count returns an attribute as a number of pods, or -1.
func (s scope) count(name string) int {
	written := s.attribute(name)
	number, isKnown := s.number(written)
	if isKnown && number != math.Trunc(number) {
		s.refuse(written, "a whole number")
	}
	if !isKnown || number < 0 || number >= math.MaxInt32 {
		return -1
	}
	return int(number)
}

func (s scope) needs() *policy.Need {
	needs := s.attribute("needs")
	if needs == nil {
		return nil
	}
	need := &policy.Need{Kind: needs.Get("kind").Value(), Name: needs.Get("name").Value()}
	what := need.Kind.String() + " " + need.Name.String()
	if need.Name.Is("") {
		what = "a remote or nested " + need.Kind.String()
	}
	need.IfMissing = &policy.Doubt{
		Kind: policy.Remote, Ref: what, Origin: cmp.Or(needs.Get("name"), s.place()),
		Cause:  "the containers of " + what + " were not checked for these pods",
		Remedy: "put it in the inputs, in this namespace and with the labels that select these pods; or check the running pods",
	}
	return need
}

func (s scope) helpers() (helpers []policy.Helper) {
	for _, helper := range s.attribute("helpers").Items() {
		if truthOf(helper.Get("when")).answer == policy.No {
			continue
		}
		what := "the " + helper.Scalar("what") + " of " + s.title()
		why := &policy.Doubt{
			Kind: policy.NotEvaluated, Ref: what, Origin: s.Root.Get("metadata", "name"),
			Cause:  s.title() + " also makes " + helper.Scalar("what") + ", which are not worked out from it",
			Remedy: "check them in a cluster: fargatelint check . --live",
		}
		if optOut := helper.Scalar("opt_out"); optOut != "" {
			why.Remedy += "; or keep them on nodes with the annotation " + policy.ComputeType + ": ec2 in " + optOut
		}
		helpers = append(helpers, policy.Helper{Why: why, IsElsewhere: helper.Scalar("elsewhere") == "true"})
	}
	return helpers
}

// place returns the field that "at" names, or the nearest above it that is written.
func (s scope) place() *doctree.Node {
	path := s.pathOf("at")
	for len(path) > 0 && s.Root.Get(path...) == nil {
		path = path[:len(path)-1]
	}
	return s.Root.Get(path...)
}

// placed returns a copy of n in which each value that the operator adds has the place of its parent.
func placed(n, parent *doctree.Node) *doctree.Node {
	copied := *n
	if copied.Span == (filetext.Span{}) {
		copied.Span, copied.Sensitive = parent.Span, n.Sensitive || parent.Sensitive
	}
	copied.Children = slices.Clone(n.Children)
	for i, child := range copied.Children {
		copied.Children[i] = placed(child, &copied)
	}
	return &copied
}
