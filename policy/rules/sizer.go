package rules

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fargatelint/fargatelint/policy"
)

// A Sizer says how large and how many a workload's pods are, given the LimitRanges and autoscalers of its cluster.
type Sizer struct {
	defaults map[resourceInNamespace]*byOrigin[defaultRequest]
	// unplaced holds, for each resource, the defaults whose namespace is not known, and anywhere all of them.
	unplaced, anywhere map[string][]*defaultRequest
	autoscalers        map[policy.Owner]*byOrigin[policy.Object]
	hasOwnTarget       map[target]bool
}

// A target is a workload that an autoscaler names, in one overlay, release or root.
type target struct {
	policy.Owner
	origin string
}

func targetOf(w *policy.Workload) policy.Owner {
	return policy.Owner{Namespace: w.Namespace.String(), Controller: policy.Controller{Kind: w.Kind, Name: w.Name.String()}}
}

type resourceInNamespace struct{ resource, namespace string }

// A defaultRequest is what a LimitRange gives a container that has neither a request nor a limit.
type defaultRequest struct {
	limitRange *policy.Object
	written    policy.Value
	amount     int64
	unknown    *policy.Doubt
}

// isCertainFor reports whether the LimitRange and w are not of two different overlays, releases or roots.
func (d *defaultRequest) isCertainFor(w *policy.Workload) bool {
	return d.limitRange.Origin == w.Origin || d.limitRange.Origin == "" || w.Origin == ""
}

// A byOrigin holds like objects, of which each overlay or release may have its own.
type byOrigin[T any] struct {
	all []*T
	own map[string][]*T
}

func (b *byOrigin[T]) with(object *T, origin string) *byOrigin[T] {
	if b == nil {
		b = &byOrigin[T]{own: map[string][]*T{}}
	}
	b.all, b.own[origin] = append(b.all, object), append(b.own[origin], object)
	return b
}

// nearest is the function of that name, without a search if w's origin has its own.
func (b *byOrigin[T]) nearest(w *policy.Workload, meta func(*T) *policy.Meta) []*T {
	if b == nil {
		return nil
	}
	if own := b.own[w.Origin]; w.Origin != "" && own != nil {
		return own
	}
	return nearest(b.all, w, meta)
}

// A sizedResource is one that a LimitRange can fill in.
type sizedResource struct {
	name    string
	scale   float64
	omits   func(*policy.Container) bool
	request func(*policy.Container) *int64
}

var sizedResources = []sizedResource{
	{"cpu", 1000, func(c *policy.Container) bool { return c.OmitsCPU }, func(c *policy.Container) *int64 { return &c.Requests.MilliCPU }},
	{"memory", 1, func(c *policy.Container) bool { return c.OmitsMemory }, func(c *policy.Container) *int64 { return &c.Requests.MemoryBytes }},
	{"ephemeral-storage", 1, func(c *policy.Container) bool { return c.OmitsStorage }, func(c *policy.Container) *int64 { return &c.Requests.StorageBytes }},
}

// NewSizer indexes the objects of a cluster.
func NewSizer(cluster *policy.Cluster) *Sizer {
	s := &Sizer{
		defaults: map[resourceInNamespace]*byOrigin[defaultRequest]{}, autoscalers: map[policy.Owner]*byOrigin[policy.Object]{},
		unplaced: map[string][]*defaultRequest{}, anywhere: map[string][]*defaultRequest{}, hasOwnTarget: map[target]bool{},
	}
	for _, o := range cluster.Objects {
		switch o.Kind {
		case "LimitRange":
			s.addLimitRange(o)
		case "HorizontalPodAutoscaler":
			named := o.Data.Get("spec", "scaleTargetRef")
			key := policy.Owner{Namespace: o.Namespace.String(), Controller: policy.Controller{Kind: named.Scalar("kind").Text, Name: named.Scalar("name").String()}}
			s.autoscalers[key] = s.autoscalers[key].with(o, o.Origin)
		}
	}
	for i := 0; len(s.autoscalers) > 0 && i < len(cluster.Workloads); i++ {
		if w := cluster.Workloads[i]; !w.FromCluster && s.autoscalers[targetOf(w)] != nil {
			s.hasOwnTarget[target{targetOf(w), w.Origin}] = true
		}
	}
	return s
}

func (s *Sizer) addLimitRange(o *policy.Object) {
	for _, r := range sizedResources {
		found := findDefault(o, r.name, r.scale)
		if found == nil {
			continue
		}
		s.anywhere[r.name] = append(s.anywhere[r.name], found)
		if !o.Namespace.IsKnown() {
			s.unplaced[r.name] = append(s.unplaced[r.name], found)
			continue
		}
		key := resourceInNamespace{r.name, o.Namespace.Text}
		defaults := s.defaults[key].with(found, o.Origin)
		s.defaults[key] = defaults
		// Past a few they count as one, so that the search for each workload stays short.
		const mostSearched = 16
		if len(defaults.own) > mostSearched || len(defaults.own[""]) > mostSearched {
			defaults.all = []*defaultRequest{agreed(defaults.all)}
		}
	}
}

// findDefault follows the API server, which fills in each field from the next, and lets a later item win.
func findDefault(limitRange *policy.Object, name string, scale float64) *defaultRequest {
	if why := limitRange.Data.Scalar("spec", "limits").Unknown; why != nil {
		return &defaultRequest{limitRange: limitRange, unknown: why}
	}
	for _, item := range slices.Backward(limitRange.Data.List("spec", "limits")) {
		if policy.Equal(item.Scalar("type"), policy.Known("Container")) == policy.No {
			continue
		}
		for _, field := range []string{"defaultRequest", "default", "max", "min"} {
			given := item.Get(field, name)
			if given == nil || given.Value.Is("") {
				continue
			}
			const mostAmount = 1 << 44 // far past any size, and no sum overflows
			found := &defaultRequest{
				limitRange: limitRange, written: given.Value,
				unknown: cmp.Or(given.Value.Unknown, given.Uncertain, item.Uncertain, item.Scalar("type").Unknown, limitRange.Uncertain),
			}
			if found.unknown == nil {
				quantity, _ := resource.ParseQuantity(given.Value.Text) // a malformed LimitRange is not read
				found.amount = int64(min(max(math.Round(quantity.AsApproximateFloat64()*scale), 0), mostAmount))
			}
			return found
		}
	}
	return nil
}

// defaultFor returns the default request of a resource in w's namespace, or nil.
func (s *Sizer) defaultFor(w *policy.Workload, name string) *defaultRequest {
	doubtful := s.unplaced[name]
	if !w.Namespace.IsKnown() {
		doubtful = s.anywhere[name]
	}
	for _, d := range doubtful {
		if policy.Equal(d.limitRange.Namespace, w.Namespace) != policy.No {
			return &defaultRequest{limitRange: d.limitRange, unknown: cmp.Or(w.Namespace.Unknown, d.limitRange.Namespace.Unknown)}
		}
	}
	return agreed(s.defaults[resourceInNamespace{name, w.Namespace.Text}].nearest(w, func(d *defaultRequest) *policy.Meta { return &d.limitRange.Meta }))
}

// agreed returns the default that all give, or an unknown one: Kubernetes does not say which of several LimitRanges wins.
func agreed(defaults []*defaultRequest) *defaultRequest {
	if len(defaults) == 0 {
		return nil
	}
	for _, other := range defaults[1:] {
		if other.amount != defaults[0].amount || other.unknown != nil {
			return &defaultRequest{limitRange: other.limitRange, unknown: cmp.Or(other.unknown, &policy.Doubt{
				Kind: policy.AfterApply, Ref: "LimitRange " + other.limitRange.Name.String(),
				Cause: "two LimitRanges give different defaults",
			})}
		}
	}
	return defaults[0]
}

// Pod returns the pod of w with the default requests of its namespace. A pod that exists has them already.
func (s *Sizer) Pod(w *policy.Workload) *policy.Pod {
	pod := w.Pod
	if len(s.anywhere) == 0 || w.Observed() {
		return pod
	}
	for _, r := range sizedResources {
		found := s.defaultFor(w, r.name)
		for i := 0; found != nil && i < len(pod.Containers); i++ {
			if !r.omits(&pod.Containers[i]) {
				continue
			}
			if pod == w.Pod {
				pod = new(*w.Pod)
				pod.Containers = slices.Clone(pod.Containers)
			}
			*r.request(&pod.Containers[i]), pod.UnknownSize = found.amount, cmp.Or(pod.UnknownSize, found.unknown)
		}
	}
	return pod
}

// Replicas returns the range that an autoscaler allows w, and whether w has one. Both ends are negative if either is not known.
func (s *Sizer) Replicas(w *policy.Workload) (least, most int, isScaled bool) {
	if len(s.autoscalers) == 0 || w.Kind == "Pod" {
		return 0, 0, false
	}
	key := targetOf(w)
	for _, o := range s.autoscalers[key].nearest(w, func(o *policy.Object) *policy.Meta { return &o.Meta }) {
		// Names that are unknown or hidden print alike, and another overlay's autoscaler is for its own copy of w.
		isSame := min(policy.Equal(o.Namespace, w.Namespace), policy.Equal(o.Data.Scalar("spec", "scaleTargetRef", "name"), w.Name))
		if isSame == policy.No || o.Origin != w.Origin && s.hasOwnTarget[target{key, o.Origin}] {
			continue
		}
		from, to := replicaCount(o.Data.Scalar("spec", "minReplicas"), 1), replicaCount(o.Data.Scalar("spec", "maxReplicas"), -1)
		if from < 0 || to < from || o.Uncertain != nil || isSame != policy.Yes || isScaled && (from != least || to != most) {
			return -1, -1, true
		}
		least, most, isScaled = from, to, true
	}
	return least, most, isScaled
}

func replicaCount(written policy.Value, unset int) int {
	if written.Is("") {
		return unset
	}
	if count, err := strconv.ParseInt(written.Text, 10, 32); err == nil && written.IsKnown() {
		return int(count)
	}
	return -1
}
