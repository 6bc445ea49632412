package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var injectedSidecar = Rule{
	ID: "injected-sidecar", Severity: Warning,
	Summary:       "A service mesh will inject a container that Fargate refuses",
	Explanation:   `Istio, Kuma and Linkerd add an init container with NET_ADMIN, so Fargate refuses a pod whose manifest looks clean. Turn injection off for the pod, or keep it off Fargate. Injection for a whole Namespace is seen only if that is in the inputs.`,
	Evidence:      "aws/containers-roadmap#682, linkerd/linkerd2#11706.",
	checkWorkload: checkInjectedSidecar,
}

type meshSwitch struct{ key, value string }

// Each mesh has the labels or annotations that turn injection on, and those that overrule them.
var meshes = []struct {
	name string
	// by is "label" or "annotation". A Namespace overrules by a label in either case.
	by                        string
	podOn, namespaceOn        []meshSwitch
	podOff, namespaceOverrule []meshSwitch
}{
	{
		name:              "Istio",
		by:                "label",
		podOn:             []meshSwitch{{"sidecar.istio.io/inject", "true"}, {"istio.io/rev", "*"}},
		namespaceOn:       []meshSwitch{{"istio-injection", "enabled"}, {"istio.io/rev", "*"}},
		podOff:            []meshSwitch{{"sidecar.istio.io/inject", "false"}},
		namespaceOverrule: []meshSwitch{{"istio-injection", "disabled"}},
	},
	{
		name:        "Kuma",
		by:          "label",
		podOn:       []meshSwitch{{"kuma.io/sidecar-injection", "enabled"}, {"kuma.io/sidecar-injection", "true"}},
		namespaceOn: []meshSwitch{{"kuma.io/sidecar-injection", "enabled"}, {"kuma.io/sidecar-injection", "true"}},
		podOff:      []meshSwitch{{"kuma.io/sidecar-injection", "disabled"}, {"kuma.io/sidecar-injection", "false"}},
	},
	{
		name:              "Linkerd",
		by:                "annotation",
		podOn:             []meshSwitch{{"linkerd.io/inject", "enabled"}, {"linkerd.io/inject", "ingress"}},
		namespaceOn:       []meshSwitch{{"linkerd.io/inject", "enabled"}, {"linkerd.io/inject", "ingress"}},
		podOff:            []meshSwitch{{"linkerd.io/inject", "disabled"}},
		namespaceOverrule: []meshSwitch{{"config.linkerd.io/admission-webhooks", "disabled"}},
	},
}

func findSwitch(labels policy.Labels, switches []meshSwitch, atLeast policy.Match) (string, bool) {
	for _, s := range switches {
		if labels.Has(s.key, s.value) >= atLeast {
			return s.key, true
		}
	}
	return "", false
}

func checkInjectedSidecar(s *scope, p *placed) {
	// A pod that exists shows the injected container itself.
	if !s.hasYetToStart(p) || p.Observed() {
		return
	}
	for _, mesh := range meshes {
		switches := func(labels, annotations policy.Labels) policy.Labels {
			if mesh.by == "annotation" {
				return annotations
			}
			return labels
		}
		own := switches(p.Pod.Labels, p.Pod.Annotations)
		_, offByLabel := findSwitch(own, mesh.podOff, policy.Maybe)
		_, offByAnnotation := findSwitch(p.Pod.Annotations, mesh.podOff, policy.Maybe)
		key, on := findSwitch(own, mesh.podOn, policy.Yes)
		source, template := p.Source, p.Pod.Path
		for _, namespace := range s.objects.namespacesOf(p.Workload) {
			if _, overruled := findSwitch(labelsOf(namespace), mesh.namespaceOverrule, policy.Maybe); overruled {
				offByLabel = true
			}
			if namespaceKey, found := findSwitch(switches(labelsOf(namespace), annotationsOf(namespace)), mesh.namespaceOn, policy.Yes); found && !on {
				on, source, template, key = true, namespace.Source, nil, namespaceKey
			}
		}
		if on && !offByLabel && !offByAnnotation {
			path := append(slices.Clip(template), "metadata", mesh.by+"s", key)
			s.reportOnFargate(p, Finding{
				cause:   mesh.name,
				Message: "will stay Pending once " + mesh.name + " injects its init container: Fargate refuses the capability NET_ADMIN",
				Fix:     fmt.Sprintf("turn injection off with the pod %s %s: %q", mesh.by, mesh.podOff[0].key, mesh.podOff[0].value),
				At:      Place{policy.Locate(source, path...), "this turns injection on"},
			})
		}
	}
}
