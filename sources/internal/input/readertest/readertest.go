// Package readertest helps to test readers: it parses documents, and writes a
// result as lines that are easy to compare.
package readertest

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// A Case is a YAML or JSON text and its result as [Describe] writes it. An
// empty Want means that the reader must not take the document.
type Case struct {
	Name, Text, Want string
	Prior            bool
}

// Parse returns the first document of text, as if from the file infra/input.
func Parse(t testing.TB, text string) *doctree.Node {
	t.Helper()
	documents, errs := yamljson.ParseYAML(filetext.NewSource("infra/input", []byte(text)))
	if len(errs) > 0 || len(documents) == 0 {
		t.Fatalf("the test's input does not parse: %v", errs)
	}
	return documents[0]
}

// Run checks each case, and that those the reader takes hold one of its markers.
func Run(t *testing.T, read input.Reader, markers []string, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			result, taken := read(input.Document{Tree: &filetext.Tree{FS: fstest.MapFS{}}, Root: Parse(t, c.Text), Context: input.Context{Prior: c.Prior}})
			if taken != (c.Want != "") {
				t.Fatalf("taken = %v", taken)
			}
			marked := markers == nil
			for _, marker := range markers {
				marked = marked || strings.Contains(c.Text, marker)
			}
			if taken && !marked {
				t.Error("the text holds no marker, so discovery would skip it")
			}
			Check(t, result, c.Want)
		})
	}
}

// Check compares a result with want, whose indentation does not count. Nothing
// that could be printed may hold "hush", which marks the secrets of tests.
func Check(t testing.TB, result input.Result, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if diff := cmp.Diff(lines, Describe(result)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for _, cluster := range result.Clusters {
		for _, profile := range cluster.Profiles {
			printed := fmt.Sprint(profile.Address, policy.Locate(profile.Origin).Snippet, policy.Locate(profile.Name.Origin).Snippet)
			for _, selector := range profile.Selectors {
				printed += selector.Locate().Snippet
			}
			if strings.Contains(printed, "hush") {
				t.Errorf("a secret can be printed: %s", printed)
			}
		}
	}
}

// Fuzz checks that a reader neither panics nor gives an unknown or a problem
// that does not explain itself. The cases are its seeds.
func Fuzz(f *testing.F, read input.Reader, cases []Case) {
	for _, c := range cases {
		f.Add(c.Text, c.Prior)
	}
	f.Fuzz(func(t *testing.T, text string, prior bool) {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("infra/input", []byte(text)))
		for _, document := range documents {
			result, _ := read(input.Document{Tree: &filetext.Tree{FS: fstest.MapFS{}}, Root: document, Context: input.Context{Prior: prior}})
			Describe(result)
			unknowns := result.Unresolved
			for _, cluster := range result.Clusters {
				unknowns = append(unknowns, cluster.MoreProfiles...)
				for _, profile := range cluster.Profiles {
					unknowns = append(unknowns, profile.Unknowns()...)
				}
			}
			for _, why := range unknowns {
				if why.Cause == "" || why.Remedy == "" {
					t.Errorf("an unknown lacks a cause or a remedy: %+v", why)
				}
			}
			for _, problem := range result.Problems {
				if problem.Message == "" || problem.Fix == "" {
					t.Errorf("a problem lacks a message or a fix: %+v", problem)
				}
			}
		}
	})
}

// Describe writes a result, with the workloads of its documents.
func Describe(result input.Result) []string {
	var lines []string
	say := func(format string, args ...any) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	}
	for _, cluster := range result.Clusters {
		name := cluster.Name.String() + when(!cluster.Name.IsKnown() && cluster.Ref != "", "@"+cluster.Ref)
		if len(cluster.Profiles) == 0 || cluster.Creates {
			say("cluster %s %s", name, when(cluster.Creates, "(created)"))
		}
		for _, profile := range cluster.Profiles {
			var selectors []string
			for _, selector := range profile.Selectors {
				selectors = append(selectors, selector.String()+when(selector.Uncertain != nil, " (maybe)"))
			}
			say("profile %s/%s: %s %s %s", name, profile.Name, strings.Join(selectors, " | "),
				when(profile.Uncertain != nil, "(may not exist)"), when(profile.Replaced, "(replaced)"))
			for _, why := range profile.Unknowns() {
				say("because %s", why.Cause)
			}
		}
		for _, why := range cluster.MoreProfiles {
			say("more, because %s", why.Cause)
		}
	}
	for _, object := range result.Objects {
		if object.Kind == kinds.PodIdentity && object.Uncertain == nil {
			say("identity %s/%s", object.Data.Scalar("namespace"), object.Data.Scalar("service_account"))
		}
	}
	for _, document := range result.Documents {
		found, _ := manifest.Read(document)
		for _, workload := range found.Workloads {
			labels := workload.Pod.Labels
			// The generated labels of controllers are not what these tests are about.
			labels.Items = nil
			for _, label := range workload.Pod.Labels.Items {
				if !strings.HasSuffix(label.Key.Text, "-hash") {
					labels.Items = append(labels.Items, label)
				}
			}
			say("workload %s %s %s", workload.Subject(), labels, when(workload.Doubts.Has(policy.MayNotExist), "(may not exist)"))
		}
		result.Add(input.Result{Problems: found.Problems, Unresolved: found.Unresolved})
	}
	for _, release := range result.Releases {
		say("%s: namespace=%s local=%s remote=%s", release.Origin, release.Namespace, release.Chart, release.RemoteChart)
		for _, values := range release.Values {
			say("values %s", printable(values))
		}
		for _, setting := range release.Set {
			say("set %s=%s %s", setting.Name, printable(setting.Value), when(setting.AsString, "(string)"))
		}
	}
	for _, why := range result.Unresolved {
		say("unresolved, because %s", why.Cause)
	}
	for _, problem := range result.Problems {
		say("problem on line %d: %s", policy.Locate(problem.Origin).Line, problem.Message)
	}
	return lines
}

func printable(n *doctree.Node) string {
	if n.Sensitive || n.Is(doctree.Unknown) {
		return n.Value().String()
	}
	return string(n.AppendJSON(nil))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
