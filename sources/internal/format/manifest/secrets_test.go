package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

func TestMalformedValuesShowNoSecret(t *testing.T) {
	const object = "apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n      containers:\n      - name: c\n        %s\n"
	for field, isShown := range map[string]bool{
		"env:\n        - name: DB\n          value: 31337":             false,
		"env:\n        - DB=31337":                                     false,
		"env: {DB: 31337}":                                             false,
		"args:\n        - --pin\n        - 31337":                      false,
		"command: login 31337":                                         false,
		"lifecycle: {preStop: {exec: {command: [login, 31337]}}}":      false,
		"resources: {limits: {cpu: 31337x}}\n        args: [--secret]": true,
	} {
		for apiVersion, kind := range map[string]string{"apps/v1": "Deployment", "example.com/v1": "Simulation"} {
			result := readYAML(filetext.NewSource("f", fmt.Appendf(nil, object, apiVersion, kind, field)))
			var shown []string
			for _, problem := range result.Problems {
				shown = append(shown, problem.Message+problem.Fix+policy.Locate(problem.Origin).Snippet)
			}
			for _, doubt := range result.Unresolved {
				shown = append(shown, doubt.Cause+doubt.Remedy+policy.Locate(doubt.Origin).Snippet)
			}
			if len(shown) != 1 || strings.Contains(shown[0], "31337") != isShown {
				t.Errorf("%s with %q: got %q", kind, field, shown)
			}
		}
	}
}
