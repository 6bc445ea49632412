package pulumi

import (
	"fmt"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

func TestGeneratedNames(t *testing.T) {
	const native, marked, given = "aws-native:eks:FargateProfile", "__defaults: [fargateProfileName], ", "__defaults: [], "
	configured := func(setting string) string { return "config: {'pulumi:autonaming': '" + setting + "'}\n" }
	plain, pattern := "config: {'aws:region': us-east-1}\n", configured(`{"pattern": "${stack}-${name}-${alphanum(4)}"}`)
	var table []readertest.Case
	add := func(title, config, op, kind, marks, name, want string) {
		after := state(kind, "apps", "inputs: {"+marks+"clusterName: c, fargateProfileName: "+name+", selectors: [{namespace: a}]}")
		before := "null"
		if op != "create" {
			before = after
		}
		table = append(table, readertest.Case{Name: title, Text: config + "steps:\n" + step(op, "apps", before, after), Want: fmt.Sprintf("profile c/%s", want)})
	}
	add("native", "", "create", native, "", "apps-1a2b3c4", "apps-(unknown): a")
	add("native, given", plain, "create", native, "", "apps-v2", "apps-v2: a")
	add("native, unchanged", "", "same", native, "", "apps-1a2b3c4", "apps-1a2b3c4: a")
	add("native, replaced under its name", "", "replace", native, "", "apps-1a2b3c4", "apps-1a2b3c4: a (replaced)")
	add("native, by a pattern", pattern, "create", native, "", "prod-apps-xkqz", "prod-apps-(unknown): a")
	add("native, not by the pattern", pattern, "create", native, "", "apps-blue", "apps-blue: a")
	add("native, configuration not shown", "", "create", native, "", "prod-apps-x7q2", "(unknown): a")
	add("native, plain words", "", "create", native, "", "apps-blue", "apps-blue: a")
	add("bridged, given", "", "create", profileType, given, "apps-1a2b3c4", "apps-1a2b3c4: a")
	add("bridged, configuration not shown", "", "create", profileType, marked, "x7q2-apps", "(unknown): a")
	add("bridged, verbatim", "", "create", profileType, marked, "apps", "apps: a")
	add("a pattern with nothing random", configured(`{"pattern": "${project}-${name}"}`), "create", profileType, marked, "infra-apps", "infra-apps: a")
	add("a provider's mode", configured(`{"providers": {"aws-native": {"mode": "disabled"}}}`), "create", native, "", "apps-1a2b3c4", "apps-1a2b3c4: a")
	add("a type's pattern", configured(`{"mode": "verbatim", "providers": {"aws-native": {"resources": {"`+native+`": {"pattern": "fp-${config.team}${num(2)}"}}}}}`),
		"create", native, "", "fp-shop42", "fp-(unknown): a")
	readertest.Run(t, Read, nil, table)
}
