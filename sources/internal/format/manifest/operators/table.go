// Package operators says which pods an operator makes for a custom resource. All that it knows is in
// table.hcl, whose expressions build a pod template from the fields of the resource. Each value of the
// template keeps its place in the input, and what is not known there is not known in the template.
package operators

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

//go:embed table.hcl
var tableText string

// An Operator is one row of the table.
type Operator struct {
	Group string
	Kinds []string
	// Evidence names the source that the row was written from.
	Evidence string
	// parameters starts the placeholders that the operator fills in itself. It may be empty.
	parameters string
	body       *hclsyntax.Body
}

var table = sync.OnceValue(func() []*Operator {
	file, diagnostics := hclsyntax.ParseConfig([]byte(tableText), "table.hcl", hcl.InitialPos)
	if diagnostics.HasErrors() {
		panic(diagnostics) // the table is part of the program
	}
	var rows []*Operator
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		row := &Operator{body: block.Body}
		constants := scope{evaluation: &evaluation{operator: row}, block: block.Body}
		row.Group = constants.attribute("group").Scalar()
		row.Evidence = constants.attribute("evidence").Scalar()
		row.parameters = constants.attribute("parameters").Scalar()
		for _, kind := range constants.attribute("kinds").Items() {
			row.Kinds = append(row.Kinds, kind.Text)
		}
		rows = append(rows, row)
	}
	return rows
})

// All returns the rows of the table.
func All() []*Operator { return table() }

// Find returns the operator that makes pods for a kind, or nil.
func Find(apiVersion, kind string) *Operator {
	group, _, _ := strings.Cut(apiVersion, "/")
	// Most repositories have none of these kinds, and never parse the table.
	mayBeListed := strings.Contains(group, ".") && strings.Contains(tableText, `"`+group+`"`) && strings.Contains(tableText, `"`+kind+`"`)
	if !mayBeListed {
		return nil
	}
	for _, row := range table() {
		if row.Group == group && slices.Contains(row.Kinds, kind) {
			return row
		}
	}
	return nil
}

// MayBe reports whether a resource may be of a kind of the table. It takes "" for an apiVersion or kind that is not known.
func MayBe(apiVersion, kind string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	if group == "" {
		return false // "Service" or "Cluster" alone says too little
	}
	if kind != "" {
		return Find(apiVersion, kind) != nil
	}
	return strings.Contains(group, ".") && strings.Contains(tableText, `"`+group+`"`)
}

var typeField = lazy.Regexp(`\b(apiVersion|kind)["']?\s*:\s*["']?([\w./-]+)`)

// AreNamedIn reports whether a text that does not parse names a kind of the table, next to its apiVersion.
func AreNamedIn(text []byte) bool {
	last := map[string]string{}
	for _, match := range typeField().FindAllSubmatch(text, -1) {
		last[string(match[1])] = string(match[2])
		if Find(last["apiVersion"], last["kind"]) != nil {
			return true
		}
	}
	return false
}
