package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// lifecycle returns what decides whether an edit to a resource reaches what exists.
func (m *instance) lifecycle(d *config.Declaration, address string) *input.Lifecycle {
	found := &input.Lifecycle{Ignored: ignoredArguments(d)}
	type move struct{ from, to string }
	var moves []move
	for above := m; above != nil; above = above.caller {
		for _, block := range above.module.Moves {
			to := above.prefix + config.Address(block.Arguments["to"].Syntax)
			if block.Type == "import" && strings.HasPrefix(address, to) {
				return found // it takes over what exists, from any address
			}
			moves = append(moves, move{above.prefix + config.Address(block.Arguments["from"].Syntax), to})
		}
	}
	found.Addresses = []string{address}
	for i := 0; i < len(found.Addresses) && i <= len(moves); i++ {
		for _, move := range moves {
			rest, leadsHere := strings.CutPrefix(found.Addresses[i], move.to)
			if leadsHere && (rest == "" || rest[0] == '.' || rest[0] == '[') && !slices.Contains(found.Addresses, move.from+rest) {
				found.Addresses = append(found.Addresses, move.from+rest)
			}
		}
	}
	return found
}

// ignoredArguments returns what is under a resource's ignore_changes, which may be "all".
func ignoredArguments(d *config.Declaration) (arguments []string) {
	block := d.Block.Block("lifecycle")
	if block == nil {
		return nil
	}
	switch ignored := block.Arguments["ignore_changes"].Syntax.(type) {
	case nil:
	case *hclsyntax.TupleConsExpr:
		for _, argument := range ignored.Exprs {
			arguments = append(arguments, config.Address(argument))
		}
	default:
		arguments = []string{config.Address(ignored)}
	}
	return arguments
}
