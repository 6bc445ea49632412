package kinds

import (
	"cmp"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// Property returns the path of the property that holds a field in CloudFormation.
func (k *Kind) Property(field string) []string {
	return strings.Split(cmp.Or(k.Properties[field], PascalCase(field)), ".")
}

// FromProperty returns the value of a property with its keys, which may be in
// any letter case, spelled as those within the field are. An IAM document stays as it is.
func (k *Kind) FromProperty(field string, value *doctree.Node) *doctree.Node {
	if IsPolicy(field) || field == "inline_policy" {
		return value
	}
	return value.Rewrite(func(n *doctree.Node) {
		const longestName = 64
		if len(n.Key) > longestName {
			return
		}
		n.Key = SnakeCase(n.Key)
		for own, property := range k.Properties {
			if n.Key == SnakeCase(property) {
				n.Key = own
				break
			}
		}
	})
}
