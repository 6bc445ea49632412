package config

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// Address returns a reference that is not evaluated, such as aws.west or module.a["x"], as Terraform
// prints it. The JSON syntax writes it as a string. It returns "" for any other expression.
func Address(syntax hclsyntax.Expression) string {
	if syntax == nil {
		return ""
	}
	if text := lang.StaticText(syntax); text != "" {
		return text
	}
	steps, _ := hcl.AbsTraversalForExpr(syntax)
	var address string
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			address = step.Name
		case hcl.TraverseAttr:
			address += "." + step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				address += "[" + strconv.Quote(step.Key.AsString()) + "]"
			} else if step.Key.Type() == cty.Number {
				address += "[" + step.Key.AsBigFloat().String() + "]"
			}
		}
	}
	return address
}
