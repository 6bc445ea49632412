package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// These are the repairs of instance-target. Where a cluster has EC2 nodes, instance targets work
// through a NodePort, so a switch to IP targets can cut traffic that flows today.

// The annotations of an ALB and of an NLB have the same names after these prefixes.
const (
	albPrefix = "alb.ingress.kubernetes.io/"
	nlbPrefix = "service.beta.kubernetes.io/aws-load-balancer-"
)

func (c targetCheck) serviceRepair(service *policy.Object) *policy.Repair {
	annotations := annotationsOf(service)
	if annotations.Has(nlbType, "external") != policy.Yes && service.Data.Scalar("spec", "loadBalancerClass").Is("") {
		// Only the AWS Load Balancer Controller reads the target type, and it makes another load balancer.
		repair := c.ipTargetsRepair(service, nlbTargetType, policy.Setting{Key: nlbType, Text: "external"})
		repair.Summary += ", with " + nlbType + ": external"
		repair.Unsafe = true
		return repair
	}
	repair := c.ipTargetsRepair(service, nlbTargetType)
	repair.Unsafe = !c.isAllOnFargate(service) || hasOwnSecurityGroups(annotations, nlbPrefix) || !healthCheckHolds(annotations, nlbPrefix, service)
	return repair
}

// ingressRepair annotates the Ingress if all its backends can take IP targets, and otherwise only this one.
func (c targetCheck) ingressRepair(ingress *albIngress, service *policy.Object) *policy.Repair {
	if !ingress.classTargetType.Is("") {
		return nil
	}
	if !hasOwnTargetType(service) && c.othersTakeIPTargets(ingress, service) {
		repair := c.ipTargetsRepair(ingress.Object, albTargetType)
		repair.Unsafe = !c.takesIPTargets(ingress, service)
		return repair
	}
	repair := c.ipTargetsRepair(service, albTargetType)
	// The annotation of a Service holds for every Ingress that routes to it.
	repair.Unsafe = slices.ContainsFunc(c.services.ingresses[objectName{service.Namespace.Text, service.Name.Text}], func(other *albIngress) bool {
		return !c.takesIPTargets(other, service)
	})
	return repair
}

// othersTakeIPTargets looks at the backends of an Ingress besides one. An action may forward to any Service.
func (c targetCheck) othersTakeIPTargets(ingress *albIngress, own *policy.Object) bool {
	for _, annotation := range annotationsOf(ingress.Object).Items {
		if strings.HasPrefix(annotation.Key.Text, albPrefix+"actions.") && strings.Contains(strings.ToLower(annotation.Value.Text), "servicename") {
			return false
		}
	}
	for _, name := range ingress.backends {
		_, isAction := annotationsOf(ingress.Object).Get(albPrefix + "actions." + name.Text)
		if isAction || name.Is(own.Name.Text) {
			continue
		}
		services := c.backendOf(ingress, name)
		breaks := func(other *policy.Object) bool {
			return !hasOwnTargetType(other) && (!c.isAllOnFargate(other) || !c.albHealthCheckHolds(ingress, other))
		}
		if len(services) == 0 || slices.ContainsFunc(services, breaks) {
			return false
		}
	}
	return true
}

// takesIPTargets reports whether an Ingress is certain to reach a Service as well by IP as it does today.
func (c targetCheck) takesIPTargets(ingress *albIngress, service *policy.Object) bool {
	group, isInGroup := annotationsOf(ingress.Object).Get(albPrefix + "group.name")
	hasOwnGroups := slices.ContainsFunc(c.services.withOwnGroups, func(other *policy.Object) bool {
		// The Ingresses of a group share one load balancer.
		return other == ingress.Object || isInGroup && annotationsOf(other).Has(albPrefix+"group.name", group.Value.Text+"*") != policy.No
	})
	return !hasOwnGroups && c.isAllOnFargate(service) && c.albHealthCheckHolds(ingress, service)
}

func (c targetCheck) albHealthCheckHolds(ingress *albIngress, service *policy.Object) bool {
	deciding := annotationsOf(service)
	if deciding.Has(albPrefix+"healthcheck-port", "*") == policy.No {
		deciding = annotationsOf(ingress.Object)
	}
	return healthCheckHolds(deciding, albPrefix, service)
}

// isAllOnFargate reports whether a Service selects some workload, and all that it may select are bound for Fargate.
func (s *scope) isAllOnFargate(service *policy.Object) bool {
	if len(service.Data.List("spec", "selector")) == 0 {
		return false
	}
	found := false
	for _, p := range s.indexLabels().mayBeSelectedBy(service) {
		if p.Unread() != nil {
			continue
		}
		if !p.isBound() {
			return false
		}
		found = true
	}
	return found
}

// hasOwnSecurityGroups reports whether the controller may leave it to the user to let the load balancer
// reach its targets. The user's rule is then for the nodes, and pods on Fargate have another group.
func hasOwnSecurityGroups(annotations policy.Labels, prefix string) bool {
	isManaged := annotations.Has(prefix+"manage-backend-security-group-rules", "true") == policy.Yes
	return annotations.Has(prefix+"security-groups", "*") != policy.No && !isManaged
}

// healthCheckHolds reports whether the health check port is certain to work with IP targets. The controller
// probes a number on the pod as it is, so a NodePort fails. It refuses a name whose targetPort is a name too.
func healthCheckHolds(annotations policy.Labels, prefix string, service *policy.Object) bool {
	written, isSet := annotations.Get(prefix + "healthcheck-port")
	if !isSet {
		return annotations.More == nil
	}
	if written.Value.Is("traffic-port") {
		return true
	}
	return slices.ContainsFunc(service.Data.List("spec", "ports"), func(port *policy.Data) bool {
		target := cmp.Or(port.Get("targetPort"), port.Get("port")).Scalar()
		_, err := strconv.Atoi(target.Text)
		isThisPort := max(policy.Equal(written.Value, target), policy.Equal(written.Value, port.Scalar("name"))) == policy.Yes
		return isThisPort && target.IsKnown() && err == nil
	})
}

func (c targetCheck) ipTargetsRepair(o *policy.Object, annotation string, others ...policy.Setting) *policy.Repair {
	p := c.workload
	repair := &policy.Repair{
		Summary: fmt.Sprintf("give %s %s the annotation %s: ip", o.Kind, o.Name, annotation), Object: o.Meta, RestsOn: p.Workload,
	}
	path := []string{"metadata", "annotations"}
	if value := p.Assumed.ValueFor("service", "metadata", "annotations"); value != "" && policy.Locate(o.Source) == policy.Locate(p.Source) {
		repair.Target, repair.Object.Source, path = policy.ChartValues, p.meta().Source, strings.Split(value, ".")
	}
	repair.Set = within(path, append(others, policy.Setting{Key: annotation, Text: "ip"})...)
	return repair
}
