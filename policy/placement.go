package policy

import (
	"cmp"
	"slices"
	"strings"
)

// A Class says how a workload stands to the profiles.
type Class int

// The classes.
const (
	// Unmatched means that no selector matches, or that the workload is exempt.
	Unmatched Class = iota
	// SelectorHit means that a selector matches and [ProfileLabel] is missing.
	SelectorHit
	// OnFargate means that the workload carries [ProfileLabel].
	OnFargate
	// Undetermined means that nothing matches for certain, and an unknown could.
	Undetermined
)

// String returns the name of the class.
func (c Class) String() string {
	return [...]string{"Unmatched", "SelectorHit", "OnFargate", "Undetermined"}[c]
}

// A Hit is a profile that matches a workload, or may, with its best selector.
type Hit struct {
	Profile  *Profile
	Selector *Selector
	Match    Match
}

// A Placement says where a workload's pods run.
type Placement struct {
	Class Class
	// Exemption says why no selector applies: a DaemonSet's pod, or opted out.
	Exemption string
	// Hits is in the order of the profiles' names.
	Hits []Hit
	// First is the hit that EKS picks for a pod with no pin. It is nil if there
	// is none, or if an unknown could change which it is.
	First *Hit
	// Pin is the value of [ProfileLabel], for the class [OnFargate].
	Pin Value
	// Pinned says whether the workload carries that label.
	Pinned Match
	// PinHolds says whether the pin names a profile that matches.
	PinHolds Match
	// Unknowns are those that leave the class, the profile or a conflict open.
	Unknowns []*Doubt
}

// Place works out where EKS puts the pods of w.
func (c *Cluster) Place(w *Workload) Placement {
	var p Placement
	pin, labelled := w.Pod.Labels.Get(ProfileLabel)
	if labelled {
		p.Pinned = unless(pin.Uncertain)
	} else if more := w.Pod.Labels.More; more != nil && !more.Is(ControllerLabels) { // no controller chooses a profile
		p.Pinned = Maybe
	}

	var why unknowns
	optedOut := matchLabel(&Label{Key: Known(ComputeType), Value: Known("ec2")}, w.Pod.Annotations, &why)
	if w.Observed() && p.Pinned == Yes {
		optedOut = No // EKS has admitted it already
	}
	switch {
	case w.Controller.Kind == "Node":
		return Placement{Exemption: "it is a static pod"}
	case w.IsDaemon():
		return Placement{Exemption: "it belongs to a DaemonSet"}
	case optedOut == Yes:
		return Placement{Exemption: "it has the annotation " + ComputeType + ": ec2"}
	}

	p.Hits = c.hits(w, &why)
	why.add(c.MoreProfiles...)
	certain := p.Certain()
	if len(certain) > 0 && len(c.MoreProfiles) == 0 {
		p.First = first(p.Hits, &why)
	}
	switch {
	case p.Pinned == Yes && optedOut == No:
		p.Class, p.Pin = OnFargate, pin.Value
		p.PinHolds = c.pinHolds(p, &why)
		if p.PinHolds != Maybe {
			why = nil
		}
	case len(certain) > 0 && optedOut == No:
		p.Class = SelectorHit
		if labelled {
			why.add(pin.Uncertain)
		}
	case len(p.Hits) > 0 || len(c.MoreProfiles) > 0:
		p.Class = Undetermined
	default:
		why = nil
	}
	p.Unknowns = why
	return p
}

func (c *Cluster) hits(w *Workload, why *unknowns) []Hit {
	var hits []Hit
	for _, profile := range c.Profiles {
		best := Hit{Profile: profile}
		var causes unknowns
		for i := 0; i < len(profile.Selectors) && best.Match != Yes; i++ {
			if match := profile.Selectors[i].match(&w.Namespace, w.Pod.Labels, &causes); match > best.Match {
				best.Selector, best.Match = &profile.Selectors[i], match
			}
		}
		if best.Match == No {
			continue
		}
		if best.Match == Maybe {
			why.add(causes...)
		}
		why.add(profile.Uncertain)
		best.Match = min(best.Match, unless(profile.Uncertain))
		hits = append(hits, best)
	}
	return hits
}

// first returns the certain hit whose name sorts before every other hit's.
func first(hits []Hit, why *unknowns) *Hit {
	for _, other := range hits[1:] {
		if !SortsBefore(hits[0].Profile.Name, other.Profile.Name) {
			why.add(hits[0].Profile.Name.Unknown, other.Profile.Name.Unknown)
			return nil
		}
	}
	if hits[0].Match != Yes {
		return nil
	}
	return &hits[0]
}

// SortsBefore reports whether the name a is certain not to come after b, in byte order.
func SortsBefore(a, b Value) bool {
	if strings.HasPrefix(b.Text, a.Text) {
		return a.IsKnown()
	}
	return a.Text < b.Text
}

// SortProfiles puts profiles in the order that [Cluster.Profiles] promises.
func SortProfiles(profiles []*Profile) {
	slices.SortStableFunc(profiles, func(a, b *Profile) int {
		return cmp.Or(strings.Compare(a.Name.Text, b.Name.Text), int(unless(b.Name.Unknown)-unless(a.Name.Unknown)), strings.Compare(a.Address, b.Address))
	})
}

func (c *Cluster) pinHolds(p Placement, why *unknowns) Match {
	holds := No
	for _, hit := range p.Hits {
		if named := Equal(hit.Profile.Name, p.Pin); named != No {
			holds = max(holds, min(named, hit.Match))
			why.add(hit.Profile.Name.Unknown, p.Pin.Unknown)
		}
	}
	if len(c.MoreProfiles) > 0 && c.Profile(p.Pin) == nil {
		return max(holds, Maybe)
	}
	return holds
}

// Profile returns the profile that is certain to have the given name, or nil.
func (c *Cluster) Profile(name Value) *Profile {
	for _, profile := range c.Profiles {
		if Equal(profile.Name, name) == Yes {
			return profile
		}
	}
	return nil
}

// Certain returns the hits that match for certain.
func (p Placement) Certain() []Hit {
	if !slices.ContainsFunc(p.Hits, func(h Hit) bool { return h.Match != Yes }) {
		return p.Hits
	}
	return slices.DeleteFunc(slices.Clone(p.Hits), func(h Hit) bool { return h.Match != Yes })
}

// Taker returns the hit under which the pods run, or nil if there is none or
// it is not known.
func (p Placement) Taker() *Hit {
	switch {
	case p.Class == SelectorHit && (p.Pinned == No || len(p.Hits) == 1):
		return p.First
	case p.Class == OnFargate && p.PinHolds == Yes:
		for i, hit := range p.Hits {
			if hit.Match == Yes && Equal(hit.Profile.Name, p.Pin) == Yes {
				return &p.Hits[i]
			}
		}
	}
	return nil
}

// ProfileName returns the name of the workload's profile, and whether it has a
// known one.
func (p Placement) ProfileName() (Value, bool) {
	if p.Class == OnFargate {
		return p.Pin, p.Pin.IsKnown()
	}
	if taker := p.Taker(); taker != nil {
		return taker.Profile.Name, taker.Profile.Name.IsKnown()
	}
	return Value{}, false
}

// IsGap reports whether w is a pod that exists, and is not where the profiles say.
func (p Placement) IsGap(w *Workload) bool {
	return p.Class == SelectorHit && w.Observed() && !w.Finished()
}

// IsBound reports whether w's pods are on Fargate, or certain to go there.
func (p Placement) IsBound(w *Workload) bool {
	return p.Class == SelectorHit && !w.Finished() || p.Class == OnFargate && (w.Observed() || p.PinHolds == Yes)
}
