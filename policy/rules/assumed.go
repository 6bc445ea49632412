package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// setValue words a fix for a field of an assumed workload, which the user
// changes through a value. It returns "" for any other workload or field.
func (p *placed) setValue(how string, path ...string) string {
	name := p.Assumed.ValueFor(path...)
	if name == "" {
		return ""
	}
	// A module may have put it there, out of the user's sight.
	if p.Installer != nil && slices.ContainsFunc(p.Installer.Data.List("set"), func(set *policy.Data) bool { return set.Value.Is(name) }) {
		how += " (with set: the release has it there, which outranks values)"
	}
	return "set " + p.describeValue(name) + " " + how
}

// inValue returns the end of a fix that says which value holds a field, or "".
func (p *placed) inValue(path ...string) string {
	if name := p.Assumed.ValueFor(path...); name != "" {
		return " (in " + p.describeValue(name) + ")"
	}
	return ""
}

func (p *placed) describeValue(name string) string {
	if p.IsAddon() {
		return "the configuration value " + name + " of the add-on " + p.Assumed.Component
	}
	return "the value " + name
}

func (p *placed) roleFix() string {
	fix := "give the service account an IAM role (IRSA) with the annotation " + policy.RoleAnnotation
	switch a := p.Assumed; {
	case a == nil || a.RoleValue == "":
		return fix
	case a.Addon:
		return "give the add-on a service account role (IRSA)"
	default:
		return fix + " (in the value " + a.RoleValue + ")"
	}
}

// turnsOnLabels reports whether a selector for w's namespace has labels. If none has, any version of w goes to the same place.
func (s *scope) turnsOnLabels(w *policy.Workload) bool {
	return slices.ContainsFunc(s.cluster.Profiles, func(profile *policy.Profile) bool {
		return slices.ContainsFunc(profile.Selectors, func(selector policy.Selector) bool {
			return len(selector.Labels.Items) > 0 && policy.MatchValue(selector.Namespace, w.Namespace) != policy.No
		})
	})
}
