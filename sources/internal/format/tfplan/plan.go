package tfplan

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// readPlan reads what will exist after the plan, or what exists before it.
func (r *reader) readPlan(plan *doctree.Node, prior bool) {
	config := indexConfiguration(plan.Get("configuration", "root_module"))
	changed := map[string]bool{}
	for _, entry := range r.list(plan.Get("resource_changes"), "resource_changes") {
		if resource, wanted := header(entry); wanted && entry.Scalar("deposed") == "" {
			changed[resource.Address], changed[entry.Scalar("previous_address")] = true, true
			r.readChange(resource, entry, config, prior)
		}
	}
	// Data sources, and whatever -target leaves alone, are only in the prior state.
	r.readState(plan.Get("prior_state", "values", "root_module"), changed)
	if !prior {
		r.checkComplete(plan)
	}
	config.linkClusters(r.Resources)
	if slices.ContainsFunc(r.Resources, tfresource.IsProfile) {
		config.linkUnknowns(r.Resources)
		r.addOrder(config, plan.Get("configuration", "provider_config"))
	}
}

func (r *reader) readChange(resource input.Resource, entry *doctree.Node, config configuration, prior bool) {
	change := entry.Get("change")
	does := func(action string) bool {
		return slices.ContainsFunc(change.Get("actions").Items(), func(n *doctree.Node) bool { return n.Text == action })
	}
	// What is marked on one side is a secret on the other too.
	sensitive := maskOf(change.Get("before_sensitive"), change.Get("after_sensitive"))
	switch {
	case prior && change.Get("before").Is(doctree.Null):
	case prior, does("forget") && !does("create"): // it leaves the state, and stays in the cluster
		r.add(resource, entry, change.Get("before"), nil, sensitive)
	case does("delete") && !does("create"):
	default:
		unknown := maskOf(change.Get("after_unknown"))
		if strings.HasPrefix(resource.Type, "kubernetes_") {
			unmarkDefaults(unknown, config.expressions(resource.Address))
		} else {
			unmarkOmitted(unknown, config.block(resource.Address))
		}
		r.created[resource.Address] = does("create")
		config.unmarkComputed(unknown, resource.Address)
		resource.Replaced = does("delete")
		r.add(resource, entry, change.Get("after"), unknown, sensitive)
	}
}

// checkComplete looks for signs that the plan leaves resources out.
func (r *reader) checkComplete(plan *doctree.Node) {
	if plan.Scalar("errored") == "true" {
		r.MoreProfiles = append(r.MoreProfiles, &policy.Doubt{
			Kind: policy.Unreadable, Ref: "the rest of a failed plan",
			Cause: "planning failed, so the plan is incomplete", Remedy: "correct what the plan reported, and plan again", Origin: plan.Get("errored"),
		})
	}
	for _, deferred := range r.list(plan.Get("deferred_changes"), "deferred_changes") {
		resource, wanted := header(deferred.Get("resource_change"))
		why := &policy.Doubt{
			Kind: policy.AfterApply, Ref: resource.Address,
			Cause: "the plan defers " + resource.Address, Remedy: "apply what it waits for, and plan again", Origin: deferred,
		}
		switch {
		case wanted && strings.HasSuffix(resource.Type, "_fargate_profile"):
			r.MoreProfiles = append(r.MoreProfiles, why)
		case wanted && !resource.Data && !tfresource.NeedsProfile(resource.Type):
			r.Found.Unresolved = append(r.Found.Unresolved, why)
		}
	}
	if has(plan, "resource_changes") || has(plan, "prior_state") {
		return
	}
	// planned_values alone does not tell an unknown from what is absent.
	lost := false
	r.eachShown(plan.Get("planned_values", "root_module"), func(input.Resource, *doctree.Node) { lost = true })
	if lost {
		r.malformed(plan, "the plan has no resource_changes")
	}
}
