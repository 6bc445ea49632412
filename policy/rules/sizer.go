package rules

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fargatelint/fargatelint/policy"
)

// A Sizer says how large and how many a workload's pods are, given the LimitRanges and autoscalers of its cluster.
type Sizer struct {
	defaults map[resourceInNamespace]*byOrigin[defaultRequest]
	// unplaced holds, for each resource, the defaults whose namespace is not known, and anywhere all of them.
	unplaced, anywhere map[string][]*defaultRequest
	// rollouts are those with a workloadRef.
	autoscalers, rollouts referrers
	hasOwnTarget          map[target]bool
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

// nearest is [nearestTo], without a search if the workload's origin has its own.
func (b *byOrigin[T]) nearest(w *policy.Meta, meta func(*T) *policy.Meta) []*T {
	if b == nil {
		return nil
	}
	if own := b.own[w.Origin]; w.Origin != "" && own != nil {
		return own
	}
	return nearestTo(b.all, w, meta)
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
		defaults: map[resourceInNamespace]*byOrigin[defaultRequest]{}, autoscalers: referrers{}, rollouts: referrers{},
		unplaced: map[string][]*defaultRequest{}, anywhere: map[string][]*defaultRequest{}, hasOwnTarget: map[target]bool{},
	}
	for _, o := range cluster.Objects {
		switch o.Kind {
		case "LimitRange":
			s.addLimitRange(o)
		case "HorizontalPodAutoscaler", "ScaledObject":
			s.autoscalers.add(o, "Deployment")
		case "HorizontalRunnerAutoscaler":
			s.autoscalers.add(o, "RunnerDeployment")
		case "Rollout":
			s.rollouts.add(o, "Deployment")
			s.hasOwnTarget[target{targetOf(o.Kind, &o.Meta), o.Origin}] = true
		}
	}
	for i := 0; len(s.autoscalers)+len(s.rollouts) > 0 && i < len(cluster.Workloads); i++ {
		w := cluster.Workloads[i]
		key := targetOf(w.Kind, metaOf(w))
		if !w.FromCluster && (s.autoscalers[key] != nil || s.rollouts[key] != nil) {
			s.hasOwnTarget[target{key, w.Origin}] = true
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
	return agreed(s.defaults[resourceInNamespace{name, w.Namespace.Text}].nearest(metaOf(w), func(d *defaultRequest) *policy.Meta { return &d.limitRange.Meta }))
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
