package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// A rule may report that something is missing, such as the policy of a role. It must not if a module that is
// not on disk, or another root, could attach that policy. This file tells the rules about both.

// addUnreadModule records what a module that is not on disk is given, since it may add to any of that.
func (m *instance) addUnreadModule(call *config.Declaration, rep *repetition) {
	at := cmp.Or(m.top, m.place(call.Block))
	uses := &doctree.Node{Kind: doctree.List, Key: "uses", Span: at}
	var add func(v *lang.Value)
	add = func(v *lang.Value) {
		switch {
		case !m.Spend(1):
		case v.HasAttributes():
			uses.Unknown = v.Why
		case v.Refers != "" || v.Kind == lang.String:
			uses.Children = append(uses.Children, &doctree.Node{Kind: doctree.String, Text: v.Text, Sensitive: true, Refers: new(v.Refers), Span: at})
		case v.IsMapping() || v.IsSequence():
			for _, item := range v.Items() {
				if item.Value.Shape != lang.Any || item.Value.Refers != "" {
					add(item.Value)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(call.Arguments)) {
		if !slices.Contains([]string{"source", "version", "providers", "depends_on", "count", "for_each", "tags"}, name) {
			v := m.Eval(call.Arguments[name], rep.scope, rep.address+".var."+name)
			if add(v); name == "security_group_id" && v.Refers == "" {
				uses.Unknown = cmp.Or(uses.Unknown, v.Why) // it may be the cluster's primary group, which has no address
			}
		}
	}
	m.addModule(rep.address, uses)
}

// noteWhatIsLost tells the rules that a malformed file or a limit kept some resources from being read.
func (r *root) noteWhatIsLost() {
	r.addModule("", &doctree.Node{Kind: doctree.Unknown, Key: "uses", Unknown: policy.Malformed})
}

// noteFaults tells the user of the problems that only subnets, roles and the like ran into, since the rules are silent about those.
func (r *root) noteFaults(problems []policy.Problem) {
	for _, problem := range problems {
		r.Found.Unresolved = append(r.Found.Unresolved, &policy.Doubt{
			Kind: cmp.Or(problem.Kind, policy.Invalid), Ref: "the network and roles in " + policy.Locate(problem.Origin).File,
			Cause: problem.Message + ", which hides some of the network or the roles", Remedy: problem.Fix, Origin: problem.Origin,
		})
	}
}

func (r *root) addModule(address string, uses *doctree.Node) {
	body := &doctree.Node{Kind: doctree.Map, Children: []*doctree.Node{uses}, Span: uses.Span}
	r.Resources = append(r.Resources, input.Resource{Type: kinds.Module, Address: address, Body: body})
}

// addForOtherRoots collects, in a root with no profile, the few resources that may add to those of a root that has one.
func (m *instance) addForOtherRoots() {
	for _, resource := range m.module.Resources {
		if m.mayAddToOtherRoot(resource) {
			for _, rep := range m.instances(resource) {
				m.addResource(resource, rep, wanted(resource))
			}
		}
	}
}

// mayAddToOtherRoot reports, without evaluating it, whether a resource adds to one that its module does not make.
func (m *instance) mayAddToOtherRoot(resource *config.Declaration) bool {
	target, set := resource.Arguments[tfresource.AddsTo(resource.Labels[0])]
	return set && resource.Type == "resource" && !slices.ContainsFunc(references(target), func(names []string) bool {
		d, _ := m.declared(names)
		return d != nil && (d.Type == "resource" || d.Type == "module")
	})
}
