package terraform

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// policyOfStatements spells the blocks of an aws_iam_policy_document as IAM does, as far as they say who may do what.
var policyOfStatements = sync.OnceValue(func() hclsyntax.Expression {
	syntax, _ := lang.ParseExpression(nil, []byte(`{ Statement = [for s in statements : {
		Effect       = try(s.effect, null)
		Action       = try(s.actions, null)
		NotAction    = try(s.not_actions, null)
		Condition    = { for c in try(s.condition, []) : c.test => { (c.variable) = c.values }... }
		NotPrincipal = try(s.not_principals, null)
		Principal    = { for p in try(s.principals, []) : p.type => p.identifiers... }
	}] }`))
	return syntax
})

// policyText returns the JSON of an aws_iam_policy_document. The provider writes that, so it
// is unknown, but it refers to a document that [instance.parsePolicy] can ask for.
func (m *instance) policyText(d *config.Declaration, rep *repetition, reference lang.Reference, attribute string) *lang.Value {
	reference.Path, reference.Attribute = reference.Path+"."+attribute, nil
	text := notNull(m.Refer(reference), lang.String)
	for name := range d.Arguments {
		if strings.HasPrefix(name, "source_") || strings.HasPrefix(name, "override_") {
			return text // it takes in other documents
		}
	}
	text.Refers = rep.address
	m.policies[rep.address] = func() *lang.Value {
		return m.once(rep.address+"()", m.at, func() *lang.Value {
			statements := m.member(d.Block, "statement", rep.scope, rep.address)
			if statements == nil {
				return text
			}
			return m.Eval(lang.Expr{Syntax: policyOfStatements()}, lang.Scope{At: m.place(d.Block)}.With("statements", statements), rep.address)
		})
	}
	return text
}

// parsePolicy returns the IAM document in a text, with the unknowns that are in it, or else the text.
func (m *instance) parsePolicy(text *lang.Value) *lang.Value {
	if document := m.policies[text.Refers]; document != nil && !text.MayNotRefer {
		v := document().With(text.Secrecy).Copy()
		v.At = text.At
		return v
	}
	if documents, ok := m.Documents(text); ok && len(documents) == 1 {
		return documents[0]
	}
	return text
}

// parseMapRoles makes a list of mapRoles in the data of a ConfigMap, here where its references can
// still be traced. It leaves that key out if Terraform only writes it once, and then lets others add to it.
func (m *instance) parseMapRoles(d *config.Declaration, data *lang.Value) *lang.Value {
	items := data.Items()
	i := slices.IndexFunc(items, func(item lang.Item) bool { return item.Key != nil && item.Key.Text == "mapRoles" })
	if i < 0 {
		return data
	}
	if slices.ContainsFunc(ignoredArguments(d), func(name string) bool {
		return name == "all" || name == "data" || strings.Contains(name, "mapRoles")
	}) {
		items = slices.Delete(items, i, i+1)
	} else if documents, ok := m.Documents(items[i].Value); ok && len(documents) == 1 && documents[0].IsSequence() {
		roles := documents[0].Items()
		for j := range roles {
			roles[j].Value = m.withRoleName(roles[j].Value)
		}
		parsed := m.Collect(lang.Tuple, roles)
		parsed.At, parsed.Secrecy = items[i].Value.At, items[i].Value.Secrecy
		items[i].Value = parsed
	}
	parsed := m.Collect(lang.Object, items)
	parsed.At, parsed.Secrecy = data.At, data.Secrecy
	return parsed
}

// withRoleName adds "rolename" to an entry of mapRoles whose ARN has an unknown account and a known end.
func (m *instance) withRoleName(entry *lang.Value) *lang.Value {
	arn := m.Attribute(entry, "rolearn")
	if arn == nil || arn.Kind != lang.Unknown || arn.HoldsSecret() {
		return entry
	}
	end := arn.KnownEnd()
	if !strings.Contains(end, "/") {
		return entry
	}
	named := m.Collect(lang.Object, append(entry.Items(), lang.Member("rolename", lang.NewString(end[strings.LastIndex(end, "/")+1:]))))
	named.At = entry.At
	return named
}

// parseInlinePolicies parses the document in each inline_policy block of a role.
func (m *instance) parseInlinePolicies(blocks *lang.Value) *lang.Value {
	if !blocks.IsSequence() {
		return blocks
	}
	items := blocks.Items()
	for i := range items {
		items[i].Value = m.withMembers(items[i].Value, kinds.IsPolicy, m.parsePolicy)
	}
	parsed := m.Collect(lang.List, items)
	parsed.At, parsed.Secrecy = blocks.At, blocks.Secrecy
	return parsed
}
