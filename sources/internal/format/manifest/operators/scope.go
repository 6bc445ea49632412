package operators

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// An evaluation is the reading of one resource.
type evaluation struct {
	Resource
	operator *Operator
	// fault is the first value of a wrong type.
	fault *Fault
	// work counts towards [Work].
	work int
	// itemReads counts the uses of "item", which shows whether an attribute is the same for every item.
	itemReads int
	// paths leads to each value of the resource. It is made on first use.
	paths map[*doctree.Node]*step
}

// A step is the last one of a path.
type step struct {
	parent *step
	key    string
}

// A scope gives the names of an expression their values.
type scope struct {
	*evaluation
	block *hclsyntax.Body
	item  *doctree.Node
	// known and ofItem remember the attributes that have been worked out: for the whole block, and for this item.
	known, ofItem map[string]*doctree.Node
	// loop is the innermost variable of a for expression, or nil.
	loop *loopVariable
}

type loopVariable struct {
	name  string
	value *doctree.Node
	outer *loopVariable
}

// expression returns that of an attribute of the pods block, or else of the operator, or nil.
func (s scope) expression(name string) hclsyntax.Expression {
	if attribute := cmp.Or(s.block.Attributes[name], s.operator.body.Attributes[name]); attribute != nil {
		return attribute.Expr
	}
	return nil
}

// attribute returns the value of an attribute, which is nil if there is none.
func (s scope) attribute(name string) *doctree.Node {
	if value, found := s.known[name]; found {
		return value
	}
	if value, found := s.ofItem[name]; found {
		s.itemReads++
		return value
	}
	expression := s.expression(name)
	if expression == nil {
		return nil
	}
	readsBefore := s.itemReads
	s.loop = nil
	value := s.eval(expression)
	memory := s.known
	if s.itemReads != readsBefore {
		memory = s.ofItem
	}
	if memory != nil {
		memory[name] = value
	}
	return value
}

func (s scope) variable(name string) *doctree.Node {
	for v := s.loop; v != nil; v = v.outer {
		if v.name == name {
			return v.value
		}
	}
	switch name {
	case "object":
		return s.Root
	case "item":
		s.itemReads++
		return s.item
	case "kind":
		return newText(policy.Known(s.Root.Scalar("kind")))
	case "name":
		return newText(s.Name)
	case "namespace":
		if s.Namespace.Is("") { // it is assumed later
			return s.variable("generated")
		}
		return newText(s.Namespace)
	case "generated":
		return newText(policy.Value{Unknown: s.Generated})
	}
	return s.attribute(name)
}

// pathOf returns the path of the field that an attribute names, whether or not it is written. It is nil if there is none.
func (s scope) pathOf(name string) []string {
	switch name {
	case "object":
		return []string{}
	case "item":
		return s.pathTo(s.item)
	}
	return s.pathOfExpression(s.expression(name))
}

func (s scope) pathOfExpression(expression hclsyntax.Expression) []string {
	switch x := expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		path := s.pathOf(x.Traversal.RootName())
		if path == nil {
			return nil
		}
		for _, traverser := range x.Traversal[1:] {
			path = append(path, keyOf(traverser))
		}
		return path
	case *hclsyntax.ConditionalExpr:
		switch truthOf(s.eval(x.Condition)).answer {
		case policy.Yes:
			return s.pathOfExpression(x.TrueResult)
		case policy.No:
			return s.pathOfExpression(x.FalseResult)
		}
	}
	return nil
}

func keyOf(traverser hcl.Traverser) string {
	if index, isIndex := traverser.(hcl.TraverseIndex); isIndex {
		return literal(index.Key).Text
	}
	return traverser.(hcl.TraverseAttr).Name
}

// pathTo returns the path of a value of the resource, or nil for any other.
func (e *evaluation) pathTo(n *doctree.Node) []string {
	if e.paths == nil {
		e.paths = map[*doctree.Node]*step{}
		e.index(e.Root, nil)
	}
	var path []string
	for at := e.paths[n]; at != nil; at = at.parent {
		path = append(path, at.key)
	}
	slices.Reverse(path)
	return path
}

func (e *evaluation) index(n *doctree.Node, at *step) {
	e.paths[n] = at
	for i, child := range n.Children {
		key := child.Key
		if n.Is(doctree.List) {
			key = strconv.Itoa(i)
		}
		e.index(child, &step{at, key})
	}
}

// refuse records a value of a wrong type.
func (e *evaluation) refuse(found *doctree.Node, wanted string) {
	if e.fault == nil {
		e.fault = &Fault{found, wanted}
	}
}

// expect returns n if it may be of the kind. It returns nil for null, and refuses anything else.
func (e *evaluation) expect(n *doctree.Node, kind doctree.Kind) *doctree.Node {
	if n.Is(kind) || n.Is(doctree.Unknown) {
		return n
	}
	if !n.Is(doctree.Null) {
		e.refuse(n, kind.String())
	}
	return nil
}
