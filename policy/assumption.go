package policy

import "strings"

// An Assumption says that a workload was not read, but is taken from what
// fargatelint knows of an EKS add-on or of a chart in a remote repository.
type Assumption struct {
	// Component is the name of the chart or add-on.
	Component string
	// Addon is set for an EKS add-on, and Default too if it is there only because the cluster is created.
	Addon, Default bool
	// Doubt says why the real pods may differ, such as a version that is not pinned. It is nil if they are known not to.
	Doubt *Doubt
	// Values names the chart's value that sets a field, by the field's path within the pod, joined with dots.
	// The paths within the workload's own Service start with "service".
	Values map[string]string
	// RoleValue names the value that annotates the service account, if the pods need a role to call AWS.
	RoleValue string
}

// ValueFor returns the name of the value that sets the field at a path within
// the pod, or "" if none does. A nil Assumption has none.
func (a *Assumption) ValueFor(path ...string) string {
	for n := len(path); a != nil && n > 0; n-- {
		if name := a.Values[strings.Join(path[:n], ".")]; name != "" {
			return strings.Join(append([]string{name}, path[n:]...), ".")
		}
	}
	return ""
}

// IsAddon reports whether w is assumed from an EKS add-on, and so is none of the user's own workloads.
func (w *Workload) IsAddon() bool { return w.Assumed != nil && w.Assumed.Addon }
