package leftover

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// IsValuesFile reports whether a file is named like Helm's values: values-live.yaml, or helm-values/api.yaml.
func IsValuesFile(name string) bool {
	stem, isYAML := strings.CutSuffix(name, ".yaml")
	if !isYAML {
		stem, isYAML = strings.CutSuffix(name, ".yml")
	}
	words := slices.Concat(envname.Words(path.Base(stem)), envname.Words(path.Base(path.Dir(stem))))
	return isYAML && slices.Contains(words, "values")
}

// UnusedValues is the doubt of a values file with which no chart was rendered.
func UnusedValues(name string) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unused, Ref: name,
		Cause:  name + " holds values with which no chart was rendered",
		Remedy: "give it to its chart under charts in .fargatelint.yaml or with --values, or pipe in what helm template gives",
		Origin: startOf(name, 1),
	}
}

// UnusedComponent is the doubt of a Kustomize component that no overlay includes.
func UnusedComponent(file string) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unused, Ref: path.Dir(file),
		Cause:  path.Dir(file) + " is a Kustomize component that no overlay includes",
		Remedy: "name the path of an overlay that includes it",
		Origin: startOf(file, 1),
	}
}
