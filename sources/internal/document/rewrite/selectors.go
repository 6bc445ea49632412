package rewrite

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A label is a key with a value that is written without quotes, such as "tier: 1".
type label struct{ key, value string }

// selectorKeys are the fields that hold a label selector, in a Service, a NetworkPolicy, a PodDisruptionBudget and the like.
var selectorKeys = []string{"selector", "matchLabels"}

// Selectors returns, for each repair that quotes a label, one for each selector that has the same
// label unquoted. The API server refuses those too, in kinds of object that are not otherwise checked.
func Selectors(tree *filetext.Tree, repairs []*policy.Repair) map[*policy.Repair][]*policy.Repair {
	files := opener{tree: tree}
	wanted := map[label][]*policy.Repair{}
	for _, repair := range repairs {
		if repair.Target != policy.UnquotedValue {
			continue
		}
		at := policy.Locate(repair.Object.Source)
		files.eachLabel(at.File, func(field string, l label, line int, _ int) {
			if line == at.Line && (field == "labels" || slices.Contains(selectorKeys, field)) {
				wanted[l] = append(wanted[l], repair)
			}
		})
	}
	found := map[*policy.Repair][]*policy.Repair{}
	if len(wanted) == 0 {
		return found
	}
	for _, name := range tree.SourceNames() {
		files.eachLabel(name, func(field string, l label, line, column int) {
			if !slices.Contains(selectorKeys, field) || len(wanted[l]) == 0 {
				return
			}
			source, _ := tree.Source(name) // it has been read
			asker := wanted[l][0]
			found[asker] = append(found[asker], &policy.Repair{
				Summary: "quote the same label in a selector", Target: policy.UnquotedValue, Object: policy.Meta{Source: source.At(line, column)},
			})
		})
	}
	return found
}

// eachLabel visits the unquoted numbers and booleans of a file that are members of a map, with the field that
// holds the map and the place of the member. Those among the values of matchExpressions count as matchLabels.
func (o *opener) eachLabel(name string, visit func(field string, l label, line, column int)) {
	f, err := o.open(name)
	if err != nil || f.yaml == nil {
		return
	}
	var walk func(field string, n *yaml.Node)
	walk = func(field string, n *yaml.Node) {
		if key, values := get(n, "key"), get(n, "values"); field == "matchExpressions" && key != nil && values != nil {
			for _, value := range values.Content {
				if isUnquoted(value) {
					visit("matchLabels", label{key.Value, value.Value}, value.Line, value.Column)
				}
			}
		}
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode {
				walk(field, child)
			} else if i%2 == 1 {
				key := n.Content[i-1]
				if isUnquoted(child) {
					visit(field, label{key.Value, child.Value}, key.Line, key.Column)
				}
				walk(key.Value, child)
			}
		}
	}
	for _, object := range f.yaml.objects {
		walk("", object.Node)
	}
}

// isUnquoted reports whether kubectl reads a scalar as a number or a boolean. It follows YAML 1.1, where "yes" is one.
func isUnquoted(n *yaml.Node) bool {
	isOldBoolean := slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(n.Value))
	return n.Kind == yaml.ScalarNode && n.Style == 0 && (isOldBoolean || slices.Contains([]string{"!!int", "!!float", "!!bool"}, n.Tag))
}
