package config

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// terragrunt reads the JSON syntax of Terragrunt's settings, whose strings are templates.
func (j *jsonFile) terragrunt(root *doctree.Node) *Block {
	return j.terragruntBlock("", nil, root)
}

func (j *jsonFile) terragruntBlock(blockType string, labels []string, body *doctree.Node) *Block {
	block := &Block{Type: blockType, Labels: labels, Arguments: map[string]lang.Expr{}}
	if blockType != "" {
		block.At = body.Span
	}
	for _, member := range body.Items() {
		nest := func(labels []string, nested *doctree.Node) {
			block.Blocks = append(block.Blocks, j.terragruntBlock(member.Key, labels, nested))
		}
		isTop := blockType == ""
		switch key := member.Key; {
		case key == "//":
		case isTop && slices.Contains([]string{"terraform", "locals", "exclude", "remote_state"}, key):
			j.blocks(member, nil, 0, nest)
		case isTop && key == "include" && (member.Get("path").Is(doctree.String) || member.Get("0", "path").Is(doctree.String)):
			j.blocks(member, nil, 0, nest) // it has no label
		case isTop && slices.Contains([]string{"include", "dependency", "feature"}, key), isTop && key == "generate" && !member.Is(doctree.String), blockType == "terraform" && key == "extra_arguments":
			j.blocks(member, nil, 1, nest)
		default:
			block.Arguments[key] = lang.Expr{Syntax: j.expression(member, true), Source: j.places}
		}
	}
	return block
}
