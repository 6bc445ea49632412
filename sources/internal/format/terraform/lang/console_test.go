//go:build integration

package lang

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// console returns what OpenTofu makes of each expression, in the terms of asJSON.
func console(t *testing.T, expressions []string) []string {
	t.Helper()
	var script, stderr strings.Builder
	for _, text := range expressions {
		fmt.Fprintf(&script, "try(base64encode(jsonencode(%s)), \"\")\n", text)
	}
	command := exec.CommandContext(t.Context(), "tofu", "console", "-no-color", "-state", t.TempDir()+"/none")
	command.Dir, command.Stdin, command.Stderr = "testdata", strings.NewReader(script.String()), &stderr
	command.Env = append(command.Environ(), "CHECKPOINT_DISABLE=1")
	out, err := command.Output()
	results := strings.Fields(string(out))
	if err != nil || len(results) != len(expressions) {
		t.Fatalf("tofu console gave %d results for %d expressions: %v\n%s", len(results), len(expressions), err, &stderr)
	}
	for i, result := range results {
		text, err := base64.StdEncoding.DecodeString(strings.Trim(result, `"`))
		if err != nil {
			t.Fatalf("%s: %s", expressions[i], result)
		}
		results[i] = cmp.Or(string(text), "error")
	}
	return results
}

func TestTableAgreesWithConsole(t *testing.T) {
	rows := table(t)
	var expressions []string
	for _, row := range rows {
		expressions = append(expressions, row[0])
	}
	for i, want := range console(t, expressions) {
		if got := asJSON(t, expressions[i]); got != want || rows[i][1] != want {
			t.Errorf("%s = %s, the table has %s, and OpenTofu says %s", expressions[i], got, rows[i][1], want)
		}
	}
}

func TestRandomExpressionsAgreeWithConsole(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	expressions := randomExpressions(5, 20000)
	for i, text := range expressions {
		expressions[i] = withInputs(r, text)
	}
	counts := map[string]int{}
	for i, want := range console(t, expressions) {
		switch got := asJSON(t, expressions[i]); {
		case got == "unknown", got == "error" && want == got:
			counts[got]++
		case got == want:
			counts["same value"]++
		default:
			t.Errorf("%s = %s, but OpenTofu says %s", expressions[i], got, want)
		}
	}
	if t.Log(counts); counts["unknown"] > len(expressions)/100 {
		t.Error("too many expressions are left unknown")
	}
}
