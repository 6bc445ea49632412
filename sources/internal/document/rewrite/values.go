package rewrite

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/policy"
)

func below(key string, fields []policy.Setting) []policy.Setting {
	return []policy.Setting{{Key: key, Fields: fields}}
}

// setChartValues sets values in a HelmRelease of Flux or an Application of Argo CD.
func (y *yamlText) setChartValues(object *yaml.Node, values []policy.Setting) error {
	source := get(object, "spec", "source")
	switch kind := get(object, "kind").Value; {
	case kind == "HelmRelease":
		return y.mergeDocument(object, below("spec", below("values", values)))
	case kind != "Application" || source == nil:
		return errNotSpelled
	case get(source, "helm", "values") != nil && get(source, "helm", "valuesObject") == nil:
		return errors.New("its values are in a string") // valuesObject would take the place of them all
	}
	return y.mergeDocument(object, below("spec", below("source", below("helm", below("valuesObject", values)))))
}

// setReleaseValues sets values in a helm_release. It adds to "values", which all versions of the provider spell alike.
func (f *file) setReleaseValues(release *hclsyntax.Block, values []policy.Setting) error {
	want := policy.Setting{Fields: values}
	if written, leaf := setArgument(release, values); written != nil {
		return f.mergeExpression(written, leaf)
	}
	encoded := func(step string) []string {
		lines := hclNotation.value(want, step)
		lines[0] = "yamlencode(" + lines[0]
		lines[len(lines)-1] += ")"
		return lines
	}
	argument := release.Body.Attributes["values"]
	if argument == nil {
		f.addToBody(release, func(step string) []string {
			lines := encoded(step)
			lines[0] = "values = [" + lines[0]
			lines[len(lines)-1] += "]"
			return lines
		})
		return nil
	}
	list, ok := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return errComputed
	}
	if count := len(list.Exprs); count > 0 {
		last := unwrapped(list.Exprs[count-1])
		if _, isObject := last.(*hclsyntax.ObjectConsExpr); isObject {
			return f.mergeExpression(last, want)
		}
		if y, err := f.heredoc(last); err != nil || y != nil && len(y.objects) != 1 {
			return errComputed
		} else if y != nil {
			return y.mergeDocument(y.objects[0].Node, values)
		}
	}
	f.addEntries(listBrackets(list.OpenRange, list.Exprs), func(step string) [][]string { return [][]string{encoded(step)} })
	return nil
}

// setArgument returns the expression with which a "set" block or list gives the one value to set, which outranks "values".
func setArgument(release *hclsyntax.Block, values []policy.Setting) (hclsyntax.Expression, policy.Setting) {
	leaf, name := values[0], values[0].Key
	for len(leaf.Fields) == 1 {
		leaf = leaf.Fields[0]
		name += "." + leaf.Key
	}
	var entries []map[string]hclsyntax.Expression
	for _, block := range blocksNamed(release, "set") {
		entry := map[string]hclsyntax.Expression{}
		for key, argument := range block.Body.Attributes {
			entry[key] = argument.Expr
		}
		entries = append(entries, entry)
	}
	if argument := release.Body.Attributes["set"]; argument != nil {
		items, _ := argument.Expr.(*hclsyntax.TupleConsExpr)
		for i := 0; items != nil && i < len(items.Exprs); i++ {
			object, _ := items.Exprs[i].(*hclsyntax.ObjectConsExpr)
			entry := map[string]hclsyntax.Expression{}
			for j := 0; object != nil && j < len(object.Items); j++ {
				key, _ := constant(object.Items[j].KeyExpr)
				entry[key] = object.Items[j].ValueExpr
			}
			entries = append(entries, entry)
		}
	}
	for _, entry := range slices.Backward(entries) {
		if written, _ := constant(entry["name"]); written == name {
			return entry["value"], leaf
		}
	}
	return nil, leaf
}
