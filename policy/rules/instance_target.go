package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var instanceTarget = Rule{
	ID: "instance-target", Severity: Warning,
	Summary: "A load balancer with instance targets points at pods on Fargate",
	Explanation: `A load balancer reaches Fargate pods only with IP targets. An ALB Ingress and a Service of type LoadBalancer use instance targets unless an annotation says otherwise. An Ingress is an ALB if its class is named alb, or if its IngressClass has the controller ingress.k8s.aws/alb.
The targetType of the class's IngressClassParams, and the controller's defaultTargetType, count if they are in the input. They may be set elsewhere, so this is a warning.`,
	Evidence:      "Documented by AWS (EKS User Guide, fargate).",
	checkWorkload: checkInstanceTargets,
}

const (
	albTargetType = "alb.ingress.kubernetes.io/target-type"
	nlbType       = "service.beta.kubernetes.io/aws-load-balancer-type"
	nlbTargetType = "service.beta.kubernetes.io/aws-load-balancer-nlb-target-type"
)

// A targetCheck looks at the load balancers in front of one workload.
type targetCheck struct {
	*scope
	workload *placed
	// reported holds kinds and names, since several overlays or roots may each have their copy of one object.
	reported map[[2]string]bool
}

func checkInstanceTargets(s *scope, p *placed) {
	if !p.isBound() || !p.Namespace.IsKnown() {
		return
	}
	c := targetCheck{s, p, map[[2]string]bool{}}
	for _, service := range s.services.exposing(p.Workload) {
		if !s.isNearest(p, service) {
			continue
		}
		c.checkService(service)
		ingresses := s.services.ingresses[objectName{service.Namespace.Text, service.Name.Text}]
		for _, ingress := range nearestTo(ingresses, &service.Meta, func(o *albIngress) *policy.Meta { return &o.Meta }) {
			if slices.Contains(s.backendOf(ingress, service.Name), service) {
				c.checkIngress(ingress, service)
			}
		}
	}
}

// backendOf returns the Services that an Ingress may mean by a name.
func (s *scope) backendOf(ingress *albIngress, name policy.Value) []*policy.Object {
	return nearestTo(s.objects.named("Service", ingress.Namespace, name), &ingress.Meta, objectMeta)
}

func (c targetCheck) checkService(service *policy.Object) {
	annotations, class := annotationsOf(service), service.Data.Scalar("spec", "loadBalancerClass")
	isAWS := class.Is("") || class.Is("service.k8s.aws/nlb")
	if !isLoadBalancer(service) || !isAWS || annotations.Has(nlbType, "nlb-ip") != policy.No || !c.usesInstances(annotations, nlbTargetType) {
		return
	}
	c.reportTargets(service, nlbTargetType, c.serviceRepair(service), "spec", "type")
}

func (c targetCheck) checkIngress(ingress *albIngress, service *policy.Object) {
	deciding := annotationsOf(ingress.Object)
	if hasOwnTargetType(service) {
		deciding = annotationsOf(service)
	}
	if !ingress.classTargetType.Is("") {
		deciding = policy.Labels{Items: []policy.Label{{Key: policy.Known(albTargetType), Value: ingress.classTargetType}}}
	}
	if c.usesInstances(deciding, albTargetType) {
		c.reportTargets(ingress.Object, albTargetType, c.ingressRepair(ingress, service), "metadata", "annotations", albTargetType)
	}
}

// hasOwnTargetType reports whether a Service may have the annotation that overrules that of its Ingress.
func hasOwnTargetType(service *policy.Object) bool {
	return annotationsOf(service).Has(albTargetType, "*") != policy.No
}

func (c targetCheck) reportTargets(o *policy.Object, annotation string, repair *policy.Repair, path ...string) {
	key := [2]string{o.Kind, o.Name.Text}
	if c.reported[key] {
		return
	}
	c.reported[key] = true
	fix := fmt.Sprintf("give the %s the annotation %s: ip", o.Kind, annotation)
	if o.Kind == "Service" && o.Origin == c.workload.Origin {
		fix += c.workload.inValue("service", "metadata", "annotations")
	}
	if repair != nil && o.Kind == "Ingress" && repair.Object.Source != o.Source {
		fix = repair.Summary
	}
	c.reportOnFargate(c.workload, Finding{
		cause:   o.Kind + "/" + o.Name.String(),
		Message: fmt.Sprintf("is on Fargate, but %s %s uses instance targets, which cannot reach it directly", o.Kind, o.Name),
		Fix:     fix,
		At:      Place{policy.Locate(o.Source, path...), "this uses instance targets"},
		Repair:  repair,
	})
}

// usesInstances reports whether an annotation, or without one the controller's default, is certain not to be "ip".
func (s *scope) usesInstances(annotations policy.Labels, key string) bool {
	return annotations.Has(key, "ip") == policy.No && (annotations.Has(key, "*") == policy.Yes || !s.services.mayDefaultToIP)
}
