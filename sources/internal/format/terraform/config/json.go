package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// A jsonFile turns the JSON syntax into the native one. HCL's own JSON parser
// needs the providers' schemas, and keeps its syntax tree to itself.
type jsonFile struct {
	source *filetext.Source
	places *filetext.Source // nil if the code is not the user's
	err    *yamljson.SyntaxError
}

func (j *jsonFile) fail(at filetext.Span, err error) {
	j.err = cmp.Or(j.err, &yamljson.SyntaxError{Span: at, Err: err})
}

func (j *jsonFile) root() *doctree.Node {
	documents, err := yamljson.ParseJSON(j.source)
	if j.err = err; err != nil {
		return nil
	}
	if len(documents) != 1 || !documents[0].Is(doctree.Map) {
		j.fail(j.source.At(1, 0), errors.New("malformed JSON: the file must hold one object"))
		return nil
	}
	return documents[0]
}

// values reads a file of variables, whose strings are not templates.
func (j *jsonFile) values(root *doctree.Node) *Block {
	file := &Block{Arguments: map[string]lang.Expr{}}
	for _, member := range root.Items() {
		file.Arguments[member.Key] = lang.Expr{Syntax: j.expression(member, false), Source: j.places}
	}
	return file
}

func (j *jsonFile) module(root *doctree.Node) *Block {
	file := &Block{}
	for _, member := range root.Items() {
		if labels, known := labelCount(member.Key); known {
			j.blocks(member, nil, labels, func(labels []string, body *doctree.Node) {
				file.Blocks = append(file.Blocks, j.block(member.Key, labels, body, append(labels, "")[0]))
			})
		} else if member.Key == "terraform" {
			j.blocks(member, nil, 0, func(_ []string, body *doctree.Node) { file.Blocks = append(file.Blocks, j.settings(body)) })
		}
	}
	return file
}

// settings reads the backend of a terraform block.
func (j *jsonFile) settings(body *doctree.Node) *Block {
	block := &Block{Type: "terraform"}
	j.blocks(body.Get("backend"), nil, 1, func(labels []string, backend *doctree.Node) {
		block.Blocks = append(block.Blocks, j.block("backend", labels, backend, ""))
	})
	j.blocks(body.Get("cloud"), nil, 0, func(_ []string, cloud *doctree.Node) {
		block.Blocks = append(block.Blocks, j.block("cloud", nil, cloud, ""))
	})
	return block
}

// blocks visits the bodies below n. A list may stand at any level.
func (j *jsonFile) blocks(n *doctree.Node, labels []string, missing int, visit func([]string, *doctree.Node)) {
	switch {
	case n.Is(doctree.Null):
	case n.Is(doctree.List):
		for _, item := range n.Children {
			j.blocks(item, labels, missing, visit)
		}
	case !n.Is(doctree.Map):
		j.fail(n.Span, errors.New("malformed Terraform JSON: a block must be an object"))
	case missing == 0:
		visit(slices.Clip(labels), n)
	default:
		for _, member := range n.Children {
			if member.Key != "//" {
				j.blocks(member, append(slices.Clip(labels), member.Key), missing-1, visit)
			}
		}
	}
}

func (j *jsonFile) block(blockType string, labels []string, body *doctree.Node, resourceType string) *Block {
	block := &Block{Type: blockType, Labels: labels, Arguments: map[string]lang.Expr{}}
	if j.places != nil {
		block.At = body.Span
	}
	if blockType == "variable" || blockType == "output" || blockType == "module" || blockType == "locals" {
		resourceType = ""
	}
	for _, member := range body.Children {
		nest := func(labels []string, nested *doctree.Node) {
			block.Blocks = append(block.Blocks, j.block(member.Key, labels, nested, resourceType))
		}
		switch {
		case member.Key == "//":
		case member.Key == "dynamic" && resourceType != "":
			j.blocks(member, nil, 1, nest)
		case blockType == "dynamic" && member.Key == "content", isBlock(resourceType, member):
			j.blocks(member, nil, 0, nest)
		case blockType == "variable" && member.Key == "type" && member.Is(doctree.String):
			syntax, err := lang.ParseExpression(nil, []byte(member.Text))
			block.Arguments[member.Key] = lang.Expr{Syntax: j.parsed(member, syntax, err)}
		default:
			isTemplate := blockType != "variable" && (blockType != "output" || member.Key == "value")
			block.Arguments[member.Key] = lang.Expr{Syntax: j.expression(member, isTemplate), Source: j.places}
		}
	}
	return block
}

// isBlock stands in for the schemas of the resources that matter.
func isBlock(resourceType string, member *doctree.Node) bool {
	isObject := member.Is(doctree.Map) || member.Is(doctree.List) && member.Get("0").Is(doctree.Map)
	switch {
	case !isObject || member.Key == "for_each" || resourceType == "kubernetes_manifest":
		return false
	case !strings.HasPrefix(resourceType, "kubernetes_"):
		return resourceType == "aws_eks_fargate_profile" && member.Key == "selector"
	case member.Key == "selector":
		return member.Is(doctree.List) || member.Get("match_labels") != nil || member.Get("match_expressions") != nil
	}
	return !slices.Contains([]string{
		"annotations", "binary_data", "capacity", "data", "labels", "limits", "match_labels", "node_selector",
		"options", "parameters", "requests", "volume_attributes",
	}, member.Key)
}

func (j *jsonFile) expression(n *doctree.Node, isTemplate bool) hclsyntax.Expression {
	at := rangeOf(n)
	literal := &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType), SrcRange: at}
	switch n.Kind {
	case doctree.Bool:
		literal.Val = cty.BoolVal(n.Text == "true")
	case doctree.Number:
		syntax, err := lang.ParseExpression(nil, []byte(n.Text))
		return &hclsyntax.ParenthesesExpr{Expression: j.parsed(n, syntax, err), SrcRange: at}
	case doctree.String:
		return j.text(n, n.Text, isTemplate)
	case doctree.List:
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, child := range n.Children {
			element := j.expression(child, isTemplate)
			tuple.Exprs, tuple.SrcRange.End = append(tuple.Exprs, element), element.Range().End
		}
		return tuple
	case doctree.Map:
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, child := range n.Children {
			item := hclsyntax.ObjectConsItem{KeyExpr: j.text(child, child.Key, isTemplate), ValueExpr: j.expression(child, isTemplate)}
			object.Items = append(object.Items, item)
			if item.ValueExpr.Range().End.Line > object.SrcRange.End.Line {
				object.SrcRange.End = item.ValueExpr.Range().End
			}
		}
		return object
	}
	return literal
}

func (j *jsonFile) text(n *doctree.Node, text string, isTemplate bool) hclsyntax.Expression {
	if !isTemplate || !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: rangeOf(n)}
	}
	syntax, err := lang.ParseTemplate(nil, []byte(text))
	return &hclsyntax.ParenthesesExpr{Expression: j.parsed(n, syntax, err), SrcRange: rangeOf(n)}
}

func (j *jsonFile) parsed(n *doctree.Node, syntax hclsyntax.Expression, err *yamljson.SyntaxError) hclsyntax.Expression {
	if err != nil {
		j.fail(n.Span, err.Err)
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: rangeOf(n)}
	}
	return syntax
}

func rangeOf(n *doctree.Node) hcl.Range {
	line := int(n.Span.Line)
	return hcl.Range{Start: hcl.Pos{Line: line, Column: int(n.Span.Column)}, End: hcl.Pos{Line: line, Column: int(n.Span.EndColumn)}}
}
