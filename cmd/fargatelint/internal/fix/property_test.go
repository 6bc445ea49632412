package fix_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/fix"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// An object is decoded JSON.
type object = map[string]any

func set(in object, value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		if in[key] == nil {
			in[key] = object{}
		}
		in = in[key].(object)
	}
	in[path[len(path)-1]] = value
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// workload returns an object with a finding, and a function that makes it what the fix must give.
func workload(t *rapid.T, name string) (object, func()) {
	spec := object{"containers": []any{object{"name": "main", "args": oneOf(t, []any{"run\n\n"}, []any{"--password", "hunter2"})}}}
	if oneOf(t, false, true) {
		spec["automountServiceAccountToken"] = true
	}
	pod := object{"spec": spec}
	root := object{"apiVersion": "apps/v1", "kind": "Deployment", "spec": object{"template": pod}}
	for _, key := range []string{"labels", "annotations"} {
		if value := oneOf[any](t, "absent", nil, object{}, object{"a": "é😀 # }"}, object{"a": "b", "z": "two\nlines\n"}); value != "absent" {
			set(pod, value, "metadata", key)
		}
	}
	namespace, repair := "shop", func() { set(pod, "alpha", "metadata", "labels", policy.ProfileLabel) }
	switch oneOf(t, "conflict", "refused", "daemon") {
	case "refused":
		spec["hostNetwork"] = true
		repair = func() { set(pod, "ec2", "metadata", "annotations", policy.ComputeType) }
	case "daemon":
		root["kind"], namespace, spec["tolerations"] = "DaemonSet", "agents", []any{object{"operator": "Exists"}}
		path := []string{"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"}
		exclusion := object{"key": policy.ComputeType, "operator": "NotIn", "values": []any{"fargate"}}
		var terms []any
		for range oneOf(t, 0, 1, 2) {
			terms = append(terms, object{"matchExpressions": []any{object{"key": "kubernetes.io/os", "operator": "Exists"}}})
			set(spec, terms, path...)
		}
		repair = func() {
			if terms == nil {
				set(spec, []any{object{"matchExpressions": []any{exclusion}}}, path...)
			}
			for _, term := range terms {
				set(term.(object), append(term.(object)["matchExpressions"].([]any), exclusion), "matchExpressions")
			}
		}
	}
	root["metadata"] = object{"name": name, "namespace": namespace}
	return root, repair
}

// A writer spells values in ways that people do.
type writer struct {
	*rapid.T
	syntax, step string
}

func (w writer) endOfLine() string {
	if w.syntax == "json" {
		return "\n"
	}
	return oneOf(w.T, "\n", "\n", "\n", "  # é ] }\n", "\n\n", "\n# below\n", "\n# 👩\u200d💻 ❤\ufe0f\n")
}

func (w writer) keys(value object) []string {
	return rapid.Permutation(slices.Sorted(maps.Keys(value))).Draw(w.T, "keys")
}

// inBrackets is JSON, flow YAML or an HCL expression.
func (w writer) inBrackets(value any, indent string, mayBreak bool) string {
	var entries []string
	brackets, breaks := "[]", mayBreak && oneOf(w.T, true, true, false)
	switch value := value.(type) {
	case object:
		brackets = "{}"
		for _, key := range w.keys(value) {
			spelled := map[string]string{"json": `"` + key + `": `, "yaml": key + ": ", "tf": key + " = "}[w.syntax]
			entries = append(entries, spelled+w.inBrackets(value[key], indent+w.step, breaks))
		}
	case []any:
		for _, item := range value {
			entries = append(entries, w.inBrackets(item, indent+w.step, breaks))
		}
	default:
		text, _ := json.Marshal(value)
		return string(text)
	}
	if !breaks || len(entries) == 0 {
		padding := oneOf(w.T, "", " ")
		return brackets[:1] + padding + strings.Join(entries, ", ") + padding + brackets[1:]
	}
	text := brackets[:1] + w.endOfLine()
	for i, entry := range entries {
		isOptional := w.syntax == "tf" && brackets == "{}" || i == len(entries)-1
		if !isOptional || w.syntax != "json" && oneOf(w.T, false, true) {
			entry += ","
		}
		text += indent + w.step + entry + w.endOfLine()
	}
	return text + indent + brackets[1:]
}

// inBlocks is the lines of a YAML map.
func (w writer) inBlocks(value object, indent string) (text string) {
	for _, key := range w.keys(value) {
		text += indent + key + ":"
		fields, _ := value[key].(object)
		items, _ := value[key].([]any)
		lines, _ := value[key].(string)
		switch isFlow := oneOf(w.T, false, false, false, true); {
		case !isFlow && value[key] == nil:
			text += w.endOfLine()
		case !isFlow && strings.HasSuffix(lines, "\n"):
			text += " |+\n"
			for line := range strings.Lines(lines) {
				text += indent + w.step + line
			}
		case !isFlow && len(fields) > 0:
			text += w.endOfLine() + w.inBlocks(fields, indent+w.step)
		case !isFlow && len(items) > 0 && key != "args":
			text += w.endOfLine()
			dash := indent + oneOf(w.T, "", w.step)
			for _, item := range items {
				text += dash + "- " + strings.TrimLeft(w.inBlocks(item.(object), dash+"  "), " ")
			}
		default:
			text += " " + w.inBrackets(value[key], indent+w.step, true) + w.endOfLine()
		}
	}
	return text
}

// meaning returns each document as JSON, with the expressions of a node selector term in any order.
func meaning(t *rapid.T, text string) (documents []object) {
	for document := range strings.SplitSeq(text, "---\n") {
		var decoded object
		if err := yaml.Unmarshal([]byte(document), &decoded); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		sortExpressions(decoded)
		documents = append(documents, decoded)
	}
	return documents
}

func sortExpressions(value any) {
	fields, _ := value.(object)
	items, _ := value.([]any)
	for _, child := range append(slices.Collect(maps.Values(fields)), items...) {
		sortExpressions(child)
	}
	expressions, _ := fields["matchExpressions"].([]any)
	slices.SortFunc(expressions, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func run(t *rapid.T, dir string) *fix.Outcome {
	var profiles []*policy.Profile
	for _, name := range []string{"alpha", "beta"} {
		profiles = append(profiles, &policy.Profile{Name: policy.Known(name), Selectors: []policy.Selector{{Namespace: policy.Known("shop")}}})
	}
	result, err := engine.Run(t.Context(), engine.Request{Sources: sources.Options{Dir: dir, Root: dir, Profiles: profiles}})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := fix.Run(t.Context(), result, fix.Options{Root: dir, Paths: []string{"."}, Unsafe: true})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// isWithin reports whether whole is part with things put in.
func isWithin(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

// TestAnySpelling wants a fix to give the right object, to keep all that was written, to
// leave no error, to agree with its diff, and to change nothing the second time.
func TestAnySpelling(outer *testing.T) {
	for _, syntax := range []string{"yaml", "json", "tf"} {
		outer.Run(syntax, func(outer *testing.T) {
			rapid.Check(outer, func(t *rapid.T) {
				w := writer{t, syntax, oneOf(t, "  ", "    ")}
				var documents, wanted []string
				for i := range map[bool]int{true: 1, false: oneOf(t, 1, 2)}[syntax == "json"] {
					root, repair := workload(t, fmt.Sprint("w", i))
					switch syntax {
					case "yaml":
						documents = append(documents, w.inBlocks(root, ""))
					case "json":
						documents = append(documents, w.inBrackets(root, "", true)+"\n")
					default:
						documents = append(documents, fmt.Sprintf("resource \"kubernetes_manifest\" \"w%d\" {\n  manifest = %s\n}\n", i, w.inBrackets(root, "  ", true)))
					}
					repair()
					text, _ := json.Marshal(root)
					wanted = append(wanted, string(text))
				}
				before := strings.Join(documents, map[string]string{"yaml": "---\n"}[syntax])
				if !strings.Contains(before, "|+") && oneOf(t, false, true) {
					before = strings.TrimRight(before, "\n")
				}
				newline := oneOf(t, "\n", "\r\n")
				saveAs := oneOf[encoding.Encoding](t, unicode.UTF8, unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM))
				saved, _ := saveAs.NewEncoder().Bytes([]byte(strings.ReplaceAll(before, "\n", newline)))
				dir, name := outer.TempDir(), oneOf(t, "app.", "my app.", `é "#1".`)+syntax
				write := func(text []byte) {
					if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
						t.Fatal(err)
					}
				}
				write(saved)

				outcome := run(t, dir)
				if len(outcome.Made) != len(documents) || slices.ContainsFunc(outcome.Findings, func(f rules.Finding) bool { return f.Severity == rules.Error }) {
					t.Fatalf("%d fixes, and %+v remains of\n%s", len(outcome.Made), outcome.Findings, before)
				}
				fixed := outcome.Files[name].Bytes()
				decoded, _ := saveAs.NewDecoder().Bytes(fixed)
				after := strings.ReplaceAll(string(decoded), newline, "\n")
				if again, _ := saveAs.NewEncoder().Bytes([]byte(strings.ReplaceAll(after, "\n", newline))); !bytes.Equal(again, fixed) {
					t.Fatalf("the encoding or a line ending changed: %q", fixed)
				}
				if !isWithin(strings.NewReplacer(" null", "", "null", "").Replace(before), after) {
					t.Fatalf("something is lost of\n%s\nin\n%s", before, after)
				}
				if syntax != "tf" {
					if diff := cmp.Diff(meaning(t, strings.Join(wanted, "---\n")), meaning(t, after)); diff != "" || syntax == "json" && !json.Valid(decoded) {
						t.Fatalf("%s\nof\n%s\nfrom\n%s", diff, after, before)
					}
				}
				var diff strings.Builder
				printer := report.NewWriter(&diff, report.Text)
				leftOut := report.WriteDiff(printer, outcome.Files)
				if err := printer.Flush(); err != nil {
					t.Fatal(err)
				}
				isUTF16 := saveAs != unicode.UTF8 && saveAs != unicode.UTF8BOM
				if strings.Contains(diff.String(), "hunter2") || isUTF16 && len(leftOut) == 0 || !isUTF16 && len(leftOut) > 0 && !strings.Contains(before, "hunter2") {
					t.Fatalf("the diff leaves out %q, and shows\n%s", leftOut, &diff)
				}
				if _, err := exec.LookPath("git"); err == nil && len(leftOut) == 0 {
					apply := exec.Command("git", "apply", "-")
					apply.Dir, apply.Stdin = dir, strings.NewReader(diff.String())
					output, err := apply.CombinedOutput()
					if patched, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(patched, fixed) {
						t.Fatalf("the diff gives %s\n%s\nand not\n%s", output, patched, fixed)
					}
				}
				if write(fixed); len(run(t, dir).Files) > 0 {
					t.Fatalf("a second run changes\n%s", after)
				}
			})
		})
	}
}
