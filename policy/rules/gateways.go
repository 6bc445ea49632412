package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// A gatewayRoute is a Gateway API route that the AWS Load Balancer Controller serves.
type gatewayRoute struct {
	*policy.Object
	// mayHaveDefault is set if its Gateway or GatewayClass may name a default TargetGroupConfiguration.
	mayHaveDefault bool
}

// routesByService returns the controller's routes, by each Service that they lead to.
func (index objectIndex) routesByService() map[objectName][]*gatewayRoute {
	routes := map[objectName][]*gatewayRoute{}
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"} {
		for _, o := range index.byKind[kind] {
			route := index.asRoute(o)
			if route == nil {
				continue
			}
			for _, rule := range o.Data.List("spec", "rules") {
				for _, backend := range rule.List("backendRefs") {
					name, known := nameOf(namespaceIn(backend, o), backend.Scalar("name"))
					if known && refersTo(backend, "Service") {
						routes[name] = append(routes[name], route)
					}
				}
			}
		}
	}
	return routes
}

// asRoute returns nil unless a route is certain to be attached to one of the controller's Gateways.
func (index objectIndex) asRoute(o *policy.Object) *gatewayRoute {
	for _, parent := range o.Data.List("spec", "parentRefs") {
		if !refersTo(parent, "Gateway") {
			continue
		}
		for _, gateway := range nearestTo(index.named("Gateway", namespaceIn(parent, o), parent.Scalar("name")), &o.Meta, objectMeta) {
			for _, class := range index.named("GatewayClass", policy.Value{}, gateway.Data.Scalar("spec", "gatewayClassName")) {
				controller := class.Data.Scalar("spec", "controllerName")
				if controller.Is("gateway.k8s.aws/alb") || controller.Is("gateway.k8s.aws/nlb") {
					ofGateway := index.mayNameDefault(gateway, gateway.Data.Get("spec", "infrastructure", "parametersRef"))
					return &gatewayRoute{o, ofGateway || index.mayNameDefault(class, class.Data.Get("spec", "parametersRef"))}
				}
			}
		}
	}
	return nil
}

// mayNameDefault reports whether the LoadBalancerConfiguration that o refers to may name a default TargetGroupConfiguration.
func (index objectIndex) mayNameDefault(o *policy.Object, ref *policy.Data) bool {
	if ref == nil {
		return false
	}
	configurations := index.named("LoadBalancerConfiguration", namespaceIn(ref, o), ref.Scalar("name"))
	return len(configurations) == 0 || slices.ContainsFunc(configurations, func(configuration *policy.Object) bool {
		return configuration.Data.Get("spec", "defaultTargetGroupConfiguration") != nil
	})
}

// targetTypesOf returns those that the TargetGroupConfigurations of a Service may give it.
func (index objectIndex) targetTypesOf(service *policy.Object) (types []policy.Value) {
	for _, o := range index.byKind["TargetGroupConfiguration"] {
		if min(policy.Equal(o.Namespace, service.Namespace), policy.Equal(o.Data.Scalar("spec", "targetReference", "name"), service.Name)) == policy.No {
			continue
		}
		types = append(types, o.Data.Scalar("spec", "defaultConfiguration", "targetType"))
		for _, route := range oneOrMany(o.Data.Get("spec", "routeConfigurations")) {
			types = append(types, route.Scalar("targetGroupProps", "targetType"))
		}
	}
	return slices.DeleteFunc(types, func(targetType policy.Value) bool { return targetType.Is("") })
}

// refersTo reports whether a reference is to a kind, which it is unless it says otherwise.
func refersTo(ref *policy.Data, kind string) bool {
	return ref.Uncertain == nil && (ref.Scalar("kind").Is("") || ref.Scalar("kind").Is(kind))
}

// namespaceIn returns the namespace that a reference of o names, or else o's own.
func namespaceIn(ref *policy.Data, o *policy.Object) policy.Value {
	if namespace := ref.Scalar("namespace"); !namespace.Is("") {
		return namespace
	}
	return o.Namespace
}
