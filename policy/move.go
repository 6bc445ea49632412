package policy

import (
	"cmp"
	"strings"
)

// A Move is a workload whose next pods go somewhere else after a change.
type Move struct {
	// Workload is as it is after the change, and Previous as it was before.
	Workload, Previous *Workload
	// From and To are where a new pod goes, so an observed pod's own label does not count.
	From, To Placement
	// OwnEdit is set if the workload moves because its own template changed.
	OwnEdit bool
	// Cause is the changed line: of the profile, or for an own edit, of the workload.
	Cause Location
}

func (c *Change) findMoves() []Move {
	pinnedBefore, pinnedAfter := c.Before.PinnedOwners(), c.After.PinnedOwners()

	var moves []Move
	for _, sides := range c.Workloads {
		previous, w := sides[0], sides[1]
		if w.Finished() {
			continue
		}
		move := Move{Workload: w, Previous: previous, From: c.Before.PlaceNext(previous, pinnedBefore), To: c.After.PlaceNext(w, pinnedAfter)}
		if destination(move.From) == destination(move.To) || w.Observed() && isThereAlready(w, move.To) {
			continue
		}
		if from := move.From.Taker(); from != nil && from.Profile.IsRefused() {
			continue // that profile never existed, so its pods were never under it
		}
		unedited := c.After.PlaceNext(previous, pinnedBefore)
		move.OwnEdit = destination(unedited) != destination(move.To) || unedited.Pinned != move.To.Pinned || previous.Namespace.Text != w.Namespace.Text
		if move.OwnEdit {
			move.Cause = editedLine(previous, w)
		} else {
			move.Cause = c.changedLine(move)
		}
		moves = append(moves, move)
	}
	return moves
}

// isThereAlready reports whether a running pod is where a change sends its replacement.
func isThereAlready(w *Workload, to Placement) bool {
	pin, labelled := w.Pod.Labels.Get(ProfileLabel)
	if name, known := to.ProfileName(); labelled && known {
		return to.Class == SelectorHit && Equal(name, pin.Value) == Yes
	}
	return !labelled && to.Class == Unmatched
}

// An Owner identifies a controller within a cluster.
type Owner struct {
	Namespace string
	Controller
}

// OwnerOf returns the topmost controller of w's pods.
func OwnerOf(w *Workload) Owner { return Owner{w.Namespace.Text, w.Owner()} }

// PinnedOwners returns the pins of the controllers whose templates have one.
func (c *Cluster) PinnedOwners() map[Owner]Value {
	pins := map[Owner]Value{}
	for _, w := range c.Workloads {
		if w.Observed() || w.Part() != "" { // a pod does not say of which part of its owner it is
			continue
		}
		if pin, found := w.Pod.Labels.Get(ProfileLabel); found {
			pins[OwnerOf(w)] = pin.Value
		}
	}
	return pins
}

// PlaceNext returns where the next pod of w goes. An observed pod's label is
// taken to come from EKS, unless its template is among pins.
func (c *Cluster) PlaceNext(w *Workload, pins map[Owner]Value) Placement {
	if !w.Observed() {
		return c.Place(w)
	}
	next, pod := *w, *w.Pod
	next.Pod, next.FromCluster, pod.Labels.Items = &pod, false, nil
	for _, label := range w.Pod.Labels.Items {
		if !label.Key.Is(ProfileLabel) {
			pod.Labels.Items = append(pod.Labels.Items, label)
		}
	}
	if pin, pinned := pins[OwnerOf(w)]; pinned {
		pod.Labels.Items = append(pod.Labels.Items, Label{Key: Known(ProfileLabel), Value: pin})
	}
	return c.Place(&next)
}

// destination returns a text that is equal for placements that put pods in the same place.
func destination(p Placement) string {
	switch {
	case p.Class == Unmatched:
		return "nodes"
	case p.Class == Undetermined || p.Class == OnFargate && p.PinHolds == Maybe:
		return "unknown"
	case p.Class == OnFargate && p.PinHolds == No:
		return "nowhere"
	case p.Taker() != nil:
		return "profile " + p.Taker().Profile.identity()
	}
	candidates := "profile"
	for _, hit := range p.Hits {
		candidates += " " + hit.Profile.identity()
	}
	return candidates
}

// identity is the name, or the address of a profile whose name is unknown.
func (p *Profile) identity() string {
	if p.Name.IsKnown() {
		return p.Name.Text
	}
	return strings.Join(p.Name.Pieces(), "\x00") + "\x00" + p.Address
}

// editedLine finds the namespace, label or annotation that an edit added or changed.
func editedLine(previous, w *Workload) Location {
	if previous.Namespace.Text != w.Namespace.Text {
		return Locate(cmp.Or(w.Namespace.Origin, w.Source))
	}
	for _, sides := range [][2]Labels{{previous.Pod.Annotations, w.Pod.Annotations}, {previous.Pod.Labels, w.Pod.Labels}} {
		if label := firstNewLabel(sides[0], sides[1]); label != nil && label.Value.Origin != nil {
			return label.Value.Origin.Locate()
		}
	}
	return w.LocateInPod("metadata", "labels")
}
