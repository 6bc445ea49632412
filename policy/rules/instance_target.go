package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var instanceTarget = Rule{
	ID: "instance-target", Severity: Warning,
	Summary: "A load balancer with instance targets points at pods on Fargate",
	Explanation: `A load balancer reaches pods on Fargate only with IP targets, and the default is instance targets. Set the target type to ip. The rule covers ALB Ingresses, Services of type LoadBalancer, TargetGroupBindings, and Gateway API routes whose Gateway and GatewayClass are in the inputs. It is a warning because the controller's default may be changed elsewhere.

Only the AWS Load Balancer Controller has IP targets. Before version 2.5, or with enableServiceMutatorWebhook off, a Service must also ask for that controller by its loadBalancerClass or by the type external or nlb-ip.`,
	Evidence:      "EKS User Guide (fargate), and the source and manual of kubernetes-sigs/aws-load-balancer-controller.",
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
		c.checkRoutes(service)
		c.checkBindings(service)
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
	if !isLoadBalancer(service) || !isAWS || annotations.Has(nlbType, "nlb-ip") != policy.No {
		return
	}
	mayBeExternal := annotations.Has(nlbType, "external") != policy.No && annotations.Has(nlbTargetType, "*") != policy.No
	isPassedOver := c.services.lacksMutator && class.Is("") && !mayBeExternal
	if !isPassedOver && !c.usesInstances(annotations, nlbTargetType) {
		return
	}
	f := Finding{Fix: "give the Service the annotation " + nlbTargetType + ": ip", Repair: c.serviceRepair(service)}
	if class.Is("") && annotations.Has(nlbType, "external") != policy.Yes {
		f.Fix = "give the Service the annotations " + nlbTargetType + ": ip and " + nlbType + ": external"
	}
	if service.Origin == c.workload.Origin {
		f.Fix += c.workload.inValue("service", "metadata", "annotations")
	}
	if isPassedOver {
		f.Message = ": with no Service mutator, the AWS Load Balancer Controller does not take it"
	}
	c.reportTargets(service, f, "spec", "type")
}

func (c targetCheck) checkIngress(ingress *albIngress, service *policy.Object) {
	deciding := annotationsOf(ingress.Object)
	if hasOwnTargetType(service) {
		deciding = annotationsOf(service)
	}
	if !ingress.classTargetType.Is("") {
		deciding = policy.Labels{Items: []policy.Label{{Key: policy.Known(albTargetType), Value: ingress.classTargetType}}}
	}
	if !c.usesInstances(deciding, albTargetType) {
		return
	}
	f := Finding{Fix: "give the Ingress the annotation " + albTargetType + ": ip", Repair: c.ingressRepair(ingress, service)}
	if f.Repair != nil && f.Repair.Object.Source != ingress.Source {
		f.Fix = f.Repair.Summary
	}
	if !ingress.classTargetType.Is("") {
		f.Fix = "set targetType: ip in the IngressClassParams of its class, which overrules the annotations"
	}
	c.reportTargets(ingress.Object, f, "metadata", "annotations", albTargetType)
}

func (c targetCheck) checkRoutes(service *policy.Object) {
	routes := c.services.routes[objectName{service.Namespace.Text, service.Name.Text}]
	if len(routes) == 0 {
		return
	}
	own := c.objects.targetTypesOf(service)
	mayBeIP := slices.ContainsFunc(own, func(targetType policy.Value) bool { return policy.Equal(targetType, policy.Known("ip")) != policy.No })
	for _, route := range nearestTo(routes, &service.Meta, func(r *gatewayRoute) *policy.Meta { return &r.Meta }) {
		mayDefaultToIP := c.services.mayDefaultToIP || route.mayHaveDefault
		if !mayBeIP && (len(own) > 0 || !mayDefaultToIP) {
			fix := fmt.Sprintf("give Service %s a TargetGroupConfiguration with defaultConfiguration.targetType: ip", service.Name)
			c.reportTargets(route.Object, Finding{Fix: fix}, "spec", "rules")
		}
	}
}

func (c targetCheck) checkBindings(service *policy.Object) {
	for _, binding := range nearestTo(c.services.bindings[objectName{service.Namespace.Text, service.Name.Text}], &service.Meta, objectMeta) {
		targetType := binding.Data.Scalar("spec", "targetType")
		// With none of its own it has that of its target group.
		if group := c.resources.target(binding, binding.Data.Get("spec", "targetGroupARN"), "aws_lb_target_group"); group != nil && targetType.Is("") {
			targetType = group.Data.Scalar("target_type")
			targetType.Text = cmp.Or(targetType.Text, "instance")
		}
		if targetType.Is("instance") {
			c.reportTargets(binding, Finding{Fix: "bind the Service to a new target group whose target type is ip, with targetType: ip"}, "spec", "targetType")
		}
	}
}

// hasOwnTargetType reports whether a Service may have the annotation that overrules that of its Ingress.
func hasOwnTargetType(service *policy.Object) bool {
	return annotationsOf(service).Has(albTargetType, "*") != policy.No
}

// reportTargets records a finding about a field of o. Its Message, if it has one, ends the sentence.
func (c targetCheck) reportTargets(o *policy.Object, f Finding, path ...string) {
	key := [2]string{o.Kind, o.Name.Text}
	if c.reported[key] {
		return
	}
	c.reported[key] = true
	f.cause = o.Kind + "/" + o.Name.String()
	f.Message = fmt.Sprintf("is on Fargate, but %s %s uses instance targets, which cannot reach it directly%s", o.Kind, o.Name, f.Message)
	f.At = Place{policy.Locate(o.Source, path...), "this uses instance targets"}
	c.reportOnFargate(c.workload, f)
}

// usesInstances reports whether an annotation, or without one the controller's default, is certain not to be "ip".
func (s *scope) usesInstances(annotations policy.Labels, key string) bool {
	return annotations.Has(key, "ip") == policy.No && (annotations.Has(key, "*") == policy.Yes || !s.services.mayDefaultToIP)
}
