package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/fargatelint/fargatelint/policy/rules"
)

const repository = "../.."

var update = flag.Bool("update", false, "rewrite the expected output in scripts and in the manual")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fargatelint": main}) }

// TestScripts runs the scripts under testdata/scripts, by area.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	areas, err := os.ReadDir(filepath.Join(root, "testdata", "scripts"))
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:                filepath.Join(root, "testdata", "scripts", area.Name()),
				RequireUniqueNames: true,
				UpdateScripts:      *update,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"status": status, "findings": findings, "resave": resave, "replace": replace, "eks": serveEKS,
					"keeps": keeps, "shape": shape, "serve": serveFiles,
				},
				Setup: func(env *testscript.Env) error {
					noAWS := httptest.NewServer(http.NotFoundHandler())
					env.Defer(noAWS.Close)
					env.Vars = append(env.Vars,
						"FIXTURES="+filepath.Join(root, "testdata", "fixtures"), "EXAMPLES="+filepath.Join(root, "examples"), "ACTION="+filepath.Join(root, "action.yml"),
						"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL="+noAWS.URL,
						"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
						// Otherwise git repacks in the background while a script goes on.
						"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
						"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
					return nil
				},
			})
		})
	}
}

// status is the script command "status N PROGRAM ARG...": exec, with the exit status that it must have.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	if got := exitStatus(ts, args[1], args[2:]); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

func exitStatus(ts *testscript.TestScript, program string, args []string) string {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return strconv.Itoa(exit.ExitCode())
	}
	ts.Check(err)
	return "0"
}

// findings is the script command "findings [-status=N] [-no-workload] ARG...". It runs check, and
// prints a line "SEVERITY RULE SUBJECT FILE:LINE MESSAGE" for each finding.
//
// The absence of a finding means nothing if the run read nothing. So, unless the script says
// otherwise, a workload must have been read, and the status must be 3 with an error and 0 without.
func findings(ts *testscript.TestScript, negated bool, args []string) {
	if negated {
		ts.Fatalf("usage: findings [-status=N] [-no-workload] ARG...")
	}
	wantStatus, wantsWorkload := "", true
	if len(args) > 0 && strings.HasPrefix(args[0], "-status=") {
		wantStatus, args = strings.TrimPrefix(args[0], "-status="), args[1:]
	}
	if len(args) > 0 && args[0] == "-no-workload" {
		wantsWorkload, args = false, args[1:]
	}
	got := exitStatus(ts, "fargatelint", append([]string{"check", "--format", "json"}, args...))
	var report struct {
		Summary  struct{ Errors, Workloads int }
		Findings []struct {
			Severity, Rule, Subject, Message, Fingerprint string
			Location                                      struct {
				File string
				Line int
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	if wantStatus == "" {
		wantStatus = strconv.Itoa(3 * min(report.Summary.Errors, 1))
	}
	if got != wantStatus {
		ts.Fatalf("exit status %s, want %s", got, wantStatus)
	}
	if wantsWorkload != (report.Summary.Workloads > 0) {
		ts.Fatalf("%d workloads were read", report.Summary.Workloads)
	}
	out, seen := ts.Stdout(), map[string]bool{}
	for _, f := range report.Findings {
		if seen[f.Fingerprint] {
			ts.Fatalf("two findings have the fingerprint %s", f.Fingerprint)
		}
		seen[f.Fingerprint] = true
		fmt.Fprintf(out, "%s %s %s %s:%d %s\n", f.Severity, f.Rule, cmp.Or(f.Subject, "-"), f.Location.File, f.Location.Line, f.Message)
	}
}

// replace is the script command "replace FILE OLD NEW", for the first OLD. \n is a new line.
func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	lines := strings.NewReplacer(`\n`, "\n")
	before, after, found := strings.Cut(ts.ReadFile(args[0]), lines.Replace(args[1]))
	if !found {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+lines.Replace(args[2])+after), 0o666))
}

// resave is the script command "resave FILE utf-8|utf-16le|utf-16be|unmarked-utf-16". It saves a
// file as Windows does, with CRLF and, but for the last form, a byte-order mark.
func resave(ts *testscript.TestScript, negated bool, args []string) {
	encodings := map[string]encoding.Encoding{
		"utf-8":           unicode.UTF8BOM,
		"utf-16le":        unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf-16be":        unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"unmarked-utf-16": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	}
	if negated || len(args) != 2 || encodings[args[1]] == nil {
		ts.Fatalf("usage: resave FILE utf-8|utf-16le|utf-16be|unmarked-utf-16")
	}
	text, err := encodings[args[1]].NewEncoder().String(strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// TestEveryRuleHasAScript wants a case where the rule fires, and a near one where it must not.
func TestEveryRuleHasAScript(t *testing.T) {
	for _, rule := range rules.All() {
		script, err := os.ReadFile(filepath.Join(repository, "testdata", "scripts", "rules", rule.ID+".txtar"))
		if err != nil {
			t.Error(err)
			continue
		}
		for what, pattern := range map[string]string{"fires": `(?m)^stdout .*\^(error|warning|notice) `, "must not fire": `(?m)^! stdout .*`} {
			if !regexp.MustCompile(pattern + rule.ID).Match(script) {
				t.Errorf("%s has no case where it %s", rule.ID, what)
			}
		}
	}
}
