package read

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// WithUnknownFolders returns the units, without the assumption that a workload is in "default"
// where its folder may be one that is deployed by a path which is not known in full.
func (s *Scope) WithUnknownFolders(units []*Unit) []*Unit {
	var folders []input.Folder
	for _, u := range units {
		folders = append(folders, u.unknownFolders...)
	}
	if len(folders) == 0 || s.Namespace != "default" {
		return units
	}
	units = slices.Clone(units)
	for i, u := range units {
		if u.Kind == input.RootUnit || u.Name == Stdin || len(u.Parts[0].Workloads) == 0 {
			continue
		}
		namespace, why := destination(folders, u.Dir())
		if why == nil {
			continue
		}
		unit, part := *u, *u.Parts[0]
		part.Workloads = slices.Clone(part.Workloads)
		for j, workload := range part.Workloads {
			if workload.Doubts.Has(policy.GuessedNamespace) || workload.Namespace.Is("") {
				moved := *workload
				moved.Namespace, moved.Doubts = namespace, policy.Doubts{policy.Existence(why)}
				part.Workloads[j] = &moved
			}
		}
		unit.Parts = append([]*Part{&part}, u.Parts[1:]...)
		units[i] = &unit
	}
	return units
}

// destination returns the namespace to which the folders that may be dir are deployed,
// and why that is not certain. It is unknown if they disagree, or if nothing of the path is known.
// If none may be dir, there is no reason.
func destination(folders []input.Folder, dir string) (namespace policy.Value, why *policy.Doubt) {
	for _, folder := range folders {
		switch {
		case !strings.HasPrefix(dir+"/", folder.UnknownPath.Text):
		case why == nil && !folder.Namespace.Is("") && folder.UnknownPath.Text != "":
			namespace, why = folder.Namespace, folder.UnknownPath.Unknown
		case why == nil || !folder.Namespace.IsKnown() || !namespace.Is(folder.Namespace.Text):
			why = folder.UnknownPath.Unknown
			namespace = policy.Value{Unknown: why}
		}
	}
	return namespace, why
}
