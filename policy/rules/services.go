package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A serviceIndex finds the Services and Ingresses through which traffic reaches a workload.
type serviceIndex struct {
	// exposed holds the Services that a load balancer may reach, each by one label that it selects.
	exposed map[labelInNamespace][]*policy.Object
	// ingresses holds those of the AWS Load Balancer Controller, by each Service that they route to.
	ingresses map[objectName][]*albIngress
	// withOwnGroups holds the Ingresses of any class for which [hasOwnSecurityGroups] holds.
	withOwnGroups []*policy.Object
	// routes holds the controller's Gateway API routes, and bindings the TargetGroupBindings, in the same way.
	routes   map[objectName][]*gatewayRoute
	bindings map[objectName][]*policy.Object
	// toKubelet holds the Services that send to the kubelet's port, by namespace.
	toKubelet map[string][]*policy.Object
	// mayDefaultToIP is set if the load balancer controller may have "ip" as its default target type.
	mayDefaultToIP bool
	// lacksMutator is set if it is certain not to be handed every Service of type LoadBalancer.
	lacksMutator bool
}

// An albIngress is an Ingress that the AWS Load Balancer Controller serves.
type albIngress struct {
	*policy.Object
	backends []policy.Value
	// classTargetType is that of its class's IngressClassParams, which overrules the annotations.
	classTargetType policy.Value
}

func indexServices(cluster *policy.Cluster, objects objectIndex) serviceIndex {
	index := serviceIndex{ingresses: map[objectName][]*albIngress{}, toKubelet: map[string][]*policy.Object{}}
	for _, o := range objects.byKind["Ingress"] {
		if hasOwnSecurityGroups(annotationsOf(o), albPrefix) {
			index.withOwnGroups = append(index.withOwnGroups, o)
		}
		ingress := objects.asALB(o)
		if ingress == nil {
			continue
		}
		for _, backend := range ingress.backends {
			if name, known := nameOf(o.Namespace, backend); known {
				index.ingresses[name] = append(index.ingresses[name], ingress)
			}
		}
	}
	index.routes, index.bindings = objects.routesByService(), map[objectName][]*policy.Object{}
	for _, o := range objects.byKind["TargetGroupBinding"] {
		if name, known := nameOf(o.Namespace, o.Data.Scalar("spec", "serviceRef", "name")); known {
			index.bindings[name] = append(index.bindings[name], o)
		}
	}
	var exposed []*policy.Object
	for _, service := range objects.byKind["Service"] {
		if len(service.Data.List("spec", "selector")) == 0 {
			continue
		}
		name, known := nameOf(service.Namespace, service.Name)
		if known && (isLoadBalancer(service) || len(index.ingresses[name])+len(index.routes[name])+len(index.bindings[name]) > 0) {
			exposed = append(exposed, service)
		}
		if sendsToKubeletPort(service) {
			index.toKubelet[name.namespace] = append(index.toKubelet[name.namespace], service)
		}
	}
	index.exposed = byRarestLabel(exposed)
	index.mayDefaultToIP = slices.ContainsFunc(cluster.Objects, func(o *policy.Object) bool {
		return o.Kind == "aws-load-balancer-controller" && policy.Equal(o.Data.Scalar("defaultTargetType"), policy.Known("ip")) != policy.No
	})
	isOff := func(o *policy.Object) bool { return o.Data.Scalar("serviceMutator").Is("false") }
	mayBeOn := func(o *policy.Object) bool { return o.Data.Get("serviceMutator") != nil && !isOff(o) }
	controllers := objects.byKind["aws-load-balancer-controller"]
	index.lacksMutator = slices.ContainsFunc(controllers, isOff) && !slices.ContainsFunc(controllers, mayBeOn)
	return index
}

func isLoadBalancer(service *policy.Object) bool {
	return service.Data.Scalar("spec", "type").Is("LoadBalancer")
}

// selects reports whether a Service sends traffic to the pods of w.
func selects(service *policy.Object, w *policy.Workload) policy.Match {
	selector := policy.Selector{Namespace: service.Namespace, Labels: service.Data.Labels("spec", "selector")}
	return selector.Match(w.Namespace, w.Pod.Labels)
}

// exposing returns the Services that select w, and that a load balancer may reach.
func (index serviceIndex) exposing(w *policy.Workload) (services []*policy.Object) {
	for _, label := range append(slices.Clip(w.Pod.Labels.Items), policy.Label{}) {
		for _, service := range index.exposed[labelInNamespace{w.Namespace.Text, label.Key.Text, label.Value.Text}] {
			if selects(service, w) == policy.Yes {
				services = append(services, service)
			}
		}
	}
	return nearest(services, w, objectMeta)
}

// byRarestLabel keeps a workload from being held against every Service of its namespace.
func byRarestLabel(services []*policy.Object) map[labelInNamespace][]*policy.Object {
	keys, uses := make([][]labelInNamespace, len(services)), map[labelInNamespace]int{}
	for i, service := range services {
		keys[i] = exactLabelsOf(service)
		for _, key := range keys[i] {
			uses[key]++
		}
	}
	index := map[labelInNamespace][]*policy.Object{}
	for i, service := range services {
		key := labelInNamespace{namespace: service.Namespace.Text}
		if keys[i] != nil {
			key = slices.MinFunc(keys[i], func(a, b labelInNamespace) int { return uses[a] - uses[b] })
		}
		index[key] = append(index[key], service)
	}
	return index
}

// exactLabelsOf returns the labels that every pod which a Service selects must have.
func exactLabelsOf(service *policy.Object) (keys []labelInNamespace) {
	for _, label := range service.Data.Labels("spec", "selector").Items {
		if label.Uncertain == nil && label.Key.IsKnown() && label.Value.IsKnown() && !strings.ContainsAny(label.Key.Text+label.Value.Text, "*?") {
			keys = append(keys, labelInNamespace{service.Namespace.Text, label.Key.Text, label.Value.Text})
		}
	}
	return keys
}

// asALB returns nil unless the AWS Load Balancer Controller serves an Ingress.
func (index objectIndex) asALB(o *policy.Object) *albIngress {
	ingress := &albIngress{Object: o, backends: backends(nil, o.Data.Get("spec"))}
	ingress.addForwarded()
	name := o.Data.Scalar("spec", "ingressClassName")
	classes := index.byKind["IngressClass"]
	// The controller goes by the older annotation first, and then reads no class.
	if legacy, set := annotationsOf(o).Get("kubernetes.io/ingress.class"); set {
		name, classes = legacy.Value, nil
	}
	isALB := name.Is("alb") // the class that the controller's chart makes
	for _, class := range classes {
		isDefault := class.Data.Scalar("metadata", "annotations", "ingressclass.kubernetes.io/is-default-class").Is("true")
		if policy.Equal(class.Name, name) != policy.Yes && (!name.Is("") || !isDefault) {
			continue
		}
		isALB = class.Data.Scalar("spec", "controller").Is("ingress.k8s.aws/alb")
		if !isALB {
			break
		}
		for _, params := range index.byKind["IngressClassParams"] {
			set := params.Data.Scalar("spec", "targetType")
			mayBeIts := policy.Equal(params.Name, class.Data.Scalar("spec", "parameters", "name")) != policy.No
			if mayBeIts && !set.Is("") && !ingress.classTargetType.Is("ip") {
				ingress.classTargetType = set
			}
		}
	}
	if !isALB {
		return nil
	}
	return ingress
}

// addForwarded adds the Services to which the actions that an Ingress uses forward.
func (ingress *albIngress) addForwarded() {
	for _, backend := range ingress.backends {
		text := ingress.Data.Scalar("metadata", "annotations", albPrefix+"actions."+backend.Text)
		var action struct {
			ForwardConfig struct {
				TargetGroups []struct{ ServiceName string }
			}
		}
		if !text.IsKnown() || json.Unmarshal([]byte(text.Text), &action) != nil {
			continue
		}
		for _, group := range action.ForwardConfig.TargetGroups {
			isListed := slices.ContainsFunc(ingress.backends, func(name policy.Value) bool { return name.Is(group.ServiceName) })
			if group.ServiceName != "" && !isListed {
				ingress.backends = append(ingress.backends, policy.Value{Text: group.ServiceName, Sensitive: text.Sensitive})
			}
		}
	}
}

// backends appends the Services that an Ingress routes to, in any version of the API.
func backends(services []policy.Value, data *policy.Data) []policy.Value {
	for _, item := range data.List() {
		name := item.Value
		if item.Key == "service" {
			name = item.Scalar("name")
		} else if item.Key != "serviceName" {
			services = backends(services, item)
			continue
		}
		if !slices.ContainsFunc(services, func(v policy.Value) bool { return v.Text == name.Text }) {
			services = append(services, name)
		}
	}
	return services
}

// isNearest reports whether a Service is meant for p, rather than for another copy of it that lies nearer.
func (s *scope) isNearest(p *placed, service *policy.Object) bool {
	meta := func(w *policy.Workload) *policy.Meta {
		return &policy.Meta{Origin: w.Origin, Name: w.Name, Source: w.Source}
	}
	return !slices.ContainsFunc(s.copiesOf(p.Workload), func(other *policy.Workload) bool {
		return selects(service, other) == policy.Yes && closeness(meta(other), &service.Meta) > closeness(meta(p.Workload), &service.Meta)
	})
}

// copiesOf returns the declared workloads with the kind, namespace and name of w.
func (s *scope) copiesOf(w *policy.Workload) []*policy.Workload {
	if s.copies == nil {
		s.copies = map[policy.Owner][]*policy.Workload{}
		for _, other := range s.cluster.Workloads {
			if !other.FromCluster {
				s.copies[policy.OwnerOf(other)] = append(s.copies[policy.OwnerOf(other)], other)
			}
		}
	}
	if w.FromCluster {
		return nil
	}
	return s.copies[policy.OwnerOf(w)]
}
