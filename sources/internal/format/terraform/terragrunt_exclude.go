package terraform

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// exclusion returns a doubt if Terragrunt may never apply the unit. It may have been applied before it was excluded.
func (s *settings) exclusion() *policy.Doubt {
	doubt := func(how, remedy string, written lang.Expr) *policy.Doubt {
		return s.Doubt(policy.MayNotExist, "the unit "+s.Dir, how+" may keep Terragrunt from applying "+s.name, remedy, written.Span())
	}
	for _, layer := range slices.Backward(s.layers()) {
		if skip, set := layer.file.Arguments["skip"]; set {
			if mayBeTrue(layer.condition(skip, "skip")) {
				return doubt("skip", "remove skip, or leave the unit out with --exclude", skip)
			}
			break
		}
	}
	layer, block := s.strongest("exclude")
	if block == nil || block.Arguments["if"].Syntax == nil || !mayBeTrue(layer.condition(block.Arguments["if"], "exclude.if")) {
		return nil
	}
	actions := layer.argument(block, "actions")
	stopsApply := func(action lang.Item) bool {
		return action.Value.Kind == lang.Unknown || slices.Contains([]string{"all", "all_except_output", "apply"}, action.Value.Text)
	}
	if !slices.ContainsFunc(actions.Items(), stopsApply) {
		return nil
	}
	return doubt("the exclude block", "remove the block, or leave the unit out with --exclude", block.Arguments["if"])
}

// condition evaluates an exclusion with each feature flag at its default, which is how the unit is applied unless someone asks otherwise.
func (s *settings) condition(expression lang.Expr, name string) *lang.Value {
	var flags []lang.Item
	for _, layer := range s.unit().layers() {
		for _, block := range layer.file.Blocks {
			if block.Type == "feature" && len(block.Labels) == 1 {
				flags = slices.DeleteFunc(flags, func(weaker lang.Item) bool { return weaker.Key.Text == block.Labels[0] })
				flag := s.Collect(lang.Object, []lang.Item{lang.Member("value", layer.argument(block, "default"))})
				flags = append(flags, lang.Member(block.Labels[0], flag))
			}
		}
	}
	scope := lang.Scope{Resolve: s.resolve, Call: s.call}.With("feature", s.Collect(lang.Object, flags))
	return s.Eval(expression, scope, name+" of "+s.name)
}

// strongest returns the block of a type that is in force, with its file. Both are nil if there is none.
func (s *settings) strongest(blockType string) (*settings, *config.Block) {
	for _, layer := range slices.Backward(s.layers()) {
		if block := layer.file.Block.Block(blockType); block != nil {
			return layer, block
		}
	}
	return nil, nil
}
