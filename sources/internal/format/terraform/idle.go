package terraform

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// instancesOrBlank returns the repetitions of d, or if it has none, one whose count and each are unknown.
func (m *instance) instancesOrBlank(d *config.Declaration) []*repetition {
	if reps := m.instances(d); len(reps) > 0 || !m.Spend(stepsForInstance) {
		return reps
	}
	address := m.prefix + d.Address + "[none]"
	blank := lang.NewUnknown(m.Doubt(policy.MayNotExist, m.prefix+d.Address, m.prefix+d.Address+" has no instance", lang.PlanRemedy, m.place(d.Block)))
	return []*repetition{{address: address, scope: m.scope().With("count", blank).With("each", blank)}}
}

// addIdleRelease notes the chart of a release that is switched off, so that it is not rendered by itself.
func (m *instance) addIdleRelease(d *config.Declaration) {
	if d.Type != "resource" || d.Labels[0] != "helm_release" {
		return
	}
	for _, rep := range m.instancesOrBlank(d) {
		var members []lang.Item
		for _, name := range []string{"chart", "repository"} {
			if v := m.member(d.Block, name, rep.scope, rep.address); v != nil {
				members = append(members, lang.Member(name, m.prepare(name, v)))
			}
		}
		m.IdleReleases = append(m.IdleReleases, m.Node(m.Collect(lang.Object, members), m.place(d.Block)))
	}
}

// addIdleCall does that for each release in a module that is switched off.
func (m *instance) addIdleCall(call *config.Declaration) {
	if s := m.callee(m.site, call, m.source(call)); s.module == nil || !m.survey(s).workloads {
		return
	}
	for _, rep := range m.instancesOrBlank(call) {
		m.child(call, rep).addIdleReleases()
	}
}

func (m *instance) addIdleReleases() {
	if !m.Spend((len(m.module.Resources) + len(m.module.Calls)) / 8) {
		return
	}
	for _, resource := range m.module.Resources {
		m.addIdleRelease(resource)
	}
	for _, call := range m.module.Calls {
		m.addIdleCall(call)
	}
}
