package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var reservedPort = Rule{
	ID: "reserved-port", Severity: Error,
	Summary: "A container on Fargate listens on port 10250, which the kubelet holds there",
	Explanation: `On Fargate the kubelet shares the pod's address, so calls to port 10250 reach the kubelet. The usual sign is a certificate error from a webhook or the metrics API. It is the default port of metrics-server, cert-manager and external-secrets. Use another, such as 10260.

It is a warning if only a Service names the port.`,
	Evidence:      "EKS User Guide (metrics-server), cert-manager/cert-manager#3237, external-secrets/external-secrets#1306, kubernetes-sigs/metrics-server#1271.",
	checkWorkload: checkReservedPort,
}

func checkReservedPort(s *scope, p *placed) {
	if !p.isBound() {
		return
	}
	for i := range p.Pod.Containers {
		container := &p.Pod.Containers[i]
		if container.OnKubeletPort == nil || container.Init {
			continue
		}
		s.reportOnFargate(p, Finding{
			cause:   container.Name.String(),
			Message: fmt.Sprintf("cannot be reached on port %d (container %s): on Fargate the kubelet holds that port", policy.KubeletPort, container.Name),
			Fix:     cmp.Or(p.setValue("to another port, such as 10260", container.OnKubeletPort...), "listen on another port, such as 10260"),
			At:      Place{p.LocateInPod(container.OnKubeletPort...), fmt.Sprintf("this listens on %d", policy.KubeletPort)},
			Repair:  p.portRepair(container),
		})
	}
	checkServicesToKubelet(s, p)
}

// checkServicesToKubelet is for a pod that does not list the port. That it listens there is then only likely.
func checkServicesToKubelet(s *scope, p *placed) {
	services := s.services.toKubelet[p.Namespace.Text]
	if len(services) == 0 || slices.ContainsFunc(p.Pod.Containers, func(c policy.Container) bool { return c.OnKubeletPort != nil && !c.Init }) {
		return
	}
	for _, service := range services {
		if selects(service, p.Workload) == policy.Yes && s.isNearest(p, service) {
			s.reportOnFargate(p, Finding{
				cause: "Service/" + service.Name.String(), doubts: weak,
				Message: fmt.Sprintf("cannot be reached on port %d, to which Service %s sends: on Fargate the kubelet holds that port", policy.KubeletPort, service.Name),
				Fix:     "listen on another port, such as 10260, and make that the Service's targetPort",
				At:      Place{policy.Locate(service.Source, "spec", "ports"), fmt.Sprintf("this sends to %d", policy.KubeletPort)},
			})
			return
		}
	}
}

func sendsToKubeletPort(o *policy.Object) bool {
	return slices.ContainsFunc(o.Data.List("spec", "ports"), func(port *policy.Data) bool {
		target, protocol := cmp.Or(port.Get("targetPort"), port.Get("port")), port.Scalar("protocol")
		return port.Uncertain == nil && target.Scalar().Is(strconv.Itoa(policy.KubeletPort)) && (protocol.Is("") || protocol.Is("TCP"))
	})
}

// portRepair is only for a known chart, one of whose values moves the port. In a manifest, the program would not follow.
func (p *placed) portRepair(container *policy.Container) *policy.Repair {
	name := p.Assumed.ValueFor(container.OnKubeletPort...)
	if name == "" {
		return nil
	}
	path := strings.Split(name, ".")
	return &policy.Repair{
		Summary: "set " + p.describeValue(name) + " to 10260", Unsafe: true, Target: policy.ChartValues, Object: p.meta(),
		Set: within(path[:len(path)-1], policy.Setting{Key: path[len(path)-1], Text: "10260", IsNumber: true}),
	}
}
