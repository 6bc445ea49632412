package report

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// A summary counts a report. Findings that the base had are only under Existing.
type summary struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notices  int `json:"notices"`
	// Placements counts the notices that only say where a workload will run.
	Placements int `json:"placements"`
	Existing   int `json:"existing"`
	Moves      int `json:"moves"`
	Clusters   int `json:"clusters"`
	Profiles   int `json:"profiles"`
	Workloads  int `json:"workloads"`
	// Checked counts the workloads whose pods were read and placed.
	Checked      int `json:"checked"`
	Unchecked    int `json:"unchecked"`
	OnFargate    int `json:"on_fargate"`
	Gaps         int `json:"gaps"`
	Undetermined int `json:"undetermined"`
	FilesRead    int `json:"files_read"`
	FilesSkipped int `json:"files_skipped"`

	// addons counts the workloads that are assumed from EKS add-ons.
	addons int
	// unread counts those on Fargate whose pods could not be read, such as a remote chart's.
	unread int
	// checkedOnFargate counts those on Fargate among Checked.
	checkedOnFargate int
	// existingSerious counts the errors and warnings among Existing.
	existingSerious int
}

func (r *Report) summary() summary {
	if r.counted == nil {
		r.counted = new(r.summarise())
	}
	return *r.counted
}

func (r *Report) summarise() summary {
	s := summary{
		Clusters: len(r.Inventory.Clusters), Profiles: r.Inventory.ProfileCount(), Moves: len(r.moves()), Unchecked: len(r.Unchecked),
		FilesRead: r.Inventory.FilesRead, FilesSkipped: r.Inventory.FilesSkipped,
	}
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Existing:
			s.Existing++
			if f.Severity > rules.Notice {
				s.existingSerious++
			}
		case f.Severity == rules.Error:
			s.Errors++
		case f.Severity == rules.Warning:
			s.Warnings++
		default:
			s.Notices++
			if f.Has(rules.Healthy) {
				s.Placements++
			}
		}
	}
	// A workload that may belong to several clusters counts once.
	type tally struct{ gap, onFargate, undetermined bool }
	workloads := map[*policy.Workload]tally{}
	for row := range r.rows() {
		was := workloads[row.Workload]
		workloads[row.Workload] = tally{was.gap || row.IsGap(row.Workload), was.onFargate || row.Bound(), was.undetermined || row.Class == policy.Undetermined}
	}
	s.Workloads = len(workloads)
	for w, t := range workloads {
		if w.IsAddon() {
			s.addons++
		}
		isChecked := w.Unread() == nil && !w.Doubts.Has(policy.SetAside) && !t.undetermined
		if isChecked {
			s.Checked++
		}
		if isChecked && t.onFargate && !t.gap {
			s.checkedOnFargate++
		}
		switch {
		case t.gap:
			s.Gaps++
		case t.onFargate:
			s.OnFargate++
			if w.Unread() != nil {
				s.unread++
			}
		case t.undetermined:
			s.Undetermined++
		}
	}
	return s
}

// inputs returns a form such as "3 profiles, 14 workloads (5 on Fargate)".
func (s summary) inputs() string {
	text := count(s.Profiles, "profile")
	if s.Clusters > 1 {
		text += " in " + count(s.Clusters, "cluster")
	}
	if s.Workloads == 0 {
		return text + ", no workload was read"
	}
	workloads := count(s.Workloads, "workload")
	if s.addons == s.Workloads {
		workloads = "no workload was read besides " + fmt.Sprint(s.addons) + " of EKS add-ons"
	}
	text += fmt.Sprintf(", %s (%d on Fargate", workloads, s.OnFargate)
	if s.unread > 0 {
		text += fmt.Sprintf(", %d of them not checked", s.unread)
	}
	if s.Gaps == 1 {
		text += ", 1 that should be but is not"
	} else if s.Gaps > 1 {
		text += fmt.Sprintf(", %d that should be but are not", s.Gaps)
	}
	if s.Undetermined > 0 {
		text += fmt.Sprintf(", %d that may be", s.Undetermined)
	}
	return text + ")"
}

// covered returns a form such as "14 workloads checked, 5 on Fargate (3 profiles)".
func (s summary) covered() string {
	text := fmt.Sprintf("%s checked, %d on Fargate", count(s.Checked, "workload"), s.checkedOnFargate)
	switch {
	case s.Workloads == 0:
		text = "no workload was read"
	case s.addons == s.Workloads:
		text = fmt.Sprintf("no workload was read besides %d of EKS add-ons", s.addons)
	case s.Profiles == 0:
		text = count(s.Workloads, "workload") + " read"
	case s.Gaps == 1:
		text += ", 1 that should be but is not"
	case s.Gaps > 1:
		text += fmt.Sprintf(", %d that should be but are not", s.Gaps)
	}
	profiles := count(s.Profiles, "profile")
	if s.Clusters > 1 {
		profiles += " in " + count(s.Clusters, "cluster")
	}
	return text + " (" + profiles + ")"
}

// findingCounts counts no healthy placement, and no notice at all if there is anything worse. hint follows their number.
func (r *Report) findingCounts(hint string) string {
	s := r.summary()
	text := count(s.Errors, "error") + ", " + count(s.Warnings, "warning")
	if notices := s.Notices - s.Placements; s.Errors+s.Warnings == 0 && notices > 0 {
		text += ", " + count(notices, "notice") + hint
	}
	switch {
	case s.existingSerious > 0 && r.IsTry:
		text += fmt.Sprintf(", %d already there without --try", s.existingSerious)
	case s.existingSerious > 0:
		text += fmt.Sprintf(", %d already in the base", s.existingSerious)
	}
	return text
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
