package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// sentence returns the whole message of a finding: its subject, what the rule says, and then its doubts and clusters.
func (f *Finding) sentence() string {
	text := f.Message
	if f.Workload != nil {
		named := *f.Workload
		if f.merging.hasManyOrigins {
			named.Origin = ""
		}
		text = who(&named, f.Count) + " " + text
	}
	text += f.conditions()
	if others := f.merging.otherProfiles; len(others) > 0 {
		text += "; likewise " + listed(others, "and")
	}
	if f.Has(isPendingNow) {
		text += " (it is Pending now; pending-pod quotes the scheduler)"
	}
	return text + f.whereItHolds()
}

// conditions words the doubts of a finding. That of its cluster is left to [Finding.whereItHolds].
func (f *Finding) conditions() (text string) {
	for _, d := range f.doubts {
		switch {
		case d.Is(policy.MayNotExist) && f.profile != nil:
			text += " (if it is created: " + d.Cause + ")"
		case d.Is(policy.MayNotExist):
			text += " (if it is deployed: " + d.Cause + ")"
		case d.Is(policy.SetAside):
			text += " (if it is deployed to this cluster, which is another lesson's or example's; name its directory to say so)"
		case d.Is(policy.GuessedNamespace):
			text += fmt.Sprintf(" (it has no namespace, so %q is assumed)", d.Ref)
		case d.Cause != "":
			text += " (" + d.Cause + ")"
		}
	}
	return text
}

func (f *Finding) whereItHolds() string {
	ids, candidates := clusterIDs(f.Clusters), f.merging.candidates
	shownFor := ""
	if f.merging.differs && len(ids) > 1 {
		shownFor = "; shown for " + ids[0]
	}
	switch {
	case f.doubts.Has(policy.GuessedCluster):
		return fmt.Sprintf(" (only if it is deployed to cluster %s, of the %d that it may belong to)", listed(ids, "or"), candidates)
	case candidates > 1:
		return fmt.Sprintf(" (in each of the %d clusters that it may belong to%s)", candidates, shownFor)
	case len(ids) > 0 && f.Clusters[0].Environment != nil:
		return " (in " + listed(ids, "and") + ")"
	}
	return ""
}

// who names a workload, and counts its replicas.
func who(w *policy.Workload, count int) string {
	name := w.WithPart(w.Kind + " " + w.Namespace.String() + "/" + w.Name.String())
	switch {
	case count > 1:
		return fmt.Sprintf("%s (one of %d such pods of %s %s)", name, count, w.Controller.Kind, w.Controller.Name)
	case w.Origin != "" && w.Origin != "." && !w.FromCluster:
		return name + " (" + w.Origin + ")"
	}
	return name
}

// listed joins names for a sentence, and counts those past the first few.
func listed(names []string, conjunction string) string {
	const most = 5
	if len(names) > most+1 {
		names = append(slices.Clip(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " " + conjunction + " " + names[len(names)-1]
}

// quoted returns the start of what a cluster says, in quotes and on one line.
func quoted(said policy.Value) string {
	const most = 400
	text := []rune(strings.Join(strings.Fields(said.String()), " "))
	if len(text) > most {
		return `"` + string(text[:most]) + `..."`
	}
	return `"` + string(text) + `"`
}
