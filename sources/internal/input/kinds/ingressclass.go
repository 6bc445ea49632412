package kinds

import (
	"github.com/fargatelint/fargatelint/policy"
)

type ingressClasses struct{ classes, params []*policy.Object }

func findIngressClasses(objects []*policy.Object) (found ingressClasses) {
	for _, o := range objects {
		switch o.Kind {
		case "IngressClass":
			found.classes = append(found.classes, o)
		case "IngressClassParams":
			found.params = append(found.params, o)
		}
	}
	return found
}

// of reports whether the AWS Load Balancer Controller serves an Ingress, and returns the target type that its class sets.
func (c ingressClasses) of(spec *policy.Data, annotations policy.Labels) (targetType policy.Value, isALB bool) {
	// The controller goes by the older annotation first, and then reads no class.
	if legacy, set := annotations.Get("kubernetes.io/ingress.class"); set {
		return policy.Value{}, legacy.Value.Is("alb")
	}
	name := spec.Scalar("ingressClassName")
	isALB = name.Is("alb") // the class that the controller's chart makes
	for _, class := range c.classes {
		isDefault := class.Data.Scalar("metadata", "annotations", "ingressclass.kubernetes.io/is-default-class").Is("true")
		if policy.Equal(class.Name, name) != policy.Yes && (!name.Is("") || !isDefault) {
			continue
		}
		if isALB = class.Data.Scalar("spec", "controller").Is("ingress.k8s.aws/alb"); !isALB {
			break
		}
		for _, params := range c.params {
			set := params.Data.Scalar("spec", "targetType")
			if policy.Equal(params.Name, class.Data.Scalar("spec", "parameters", "name")) != policy.No && !set.Is("") && !targetType.Is("ip") {
				targetType = set
			}
		}
	}
	return targetType, isALB
}
