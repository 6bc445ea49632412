package read

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// Values are Helm's --values, --set and --set-string, parsed.
type Values struct {
	Problems  []policy.Problem
	documents []*doctree.Node
	set       []input.Setting
}

// ApplyTo lays the values over those of a release.
func (v Values) ApplyTo(release *input.Release) {
	release.Values, release.Set = slices.Concat(release.Values, v.documents), slices.Concat(release.Set, v.set)
}

// ParseValues reads values files, by their names in the tree, and the arguments of the two flags.
func (f *Files) ParseValues(files, set, setString []string) (Values, error) {
	var values Values
	for _, name := range files {
		source, err := f.Tree.Source(name)
		if err != nil && f.WorkingTree != nil && f.WorkingTree.Tree.IsUntracked(name) {
			source, err = f.WorkingTree.Tree.Source(name)
		}
		if err != nil && f.WorkingTree != nil {
			continue // the change adds it
		} else if err != nil {
			return values, failure.Failf(failure.ErrMissing, "%s", failure.Unreadable(name, err).Cause)
		}
		documents, errs := yamljson.ParseYAML(source)
		var faults input.Result
		for _, document := range documents {
			values.documents = append(values.documents, faults.Expect(document, "a values file", doctree.Map))
		}
		values.Problems = append(values.Problems, faults.Problems...)
		for _, err := range errs {
			values.Problems = append(values.Problems, err.Problem())
		}
	}
	for i, flag := range slices.Concat(set, setString) {
		settings, err := helm.ParseSet(flag, i >= len(set))
		if err != nil {
			return values, failure.Failf(failure.ErrUsage, "--set: %v", err)
		}
		values.set = append(values.set, settings...)
	}
	return values, nil
}
