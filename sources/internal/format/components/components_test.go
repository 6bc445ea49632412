package components

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// A mistyped key or condition would otherwise be passed over, or fail only with some user's values.
func TestDescriptionsAreWellFormed(t *testing.T) {
	workloadKeys := append([]string{
		"prefix", "values", "when", "kind", "name", "nameLength", "namespace", "part", "replicas", "autoscaling", "ttl",
		"objectLabels", "objectAnnotations", "labels", "annotations", "needsRole", "service",
		"apiVersion", "spec", "podSpec", "claim", "claimTemplates",
	}, podFields...)
	for _, name := range names(t) {
		description := find(name)
		hasOnly := func(n *doctree.Node, keys ...string) {
			for _, member := range n.Items() {
				if !slices.Contains(keys, member.Key) {
					t.Errorf("%s has the key %s", name, member.Key)
				}
			}
		}
		hasOnly(description, "publishers", "versions", "except", "subcharts", "addon", "values", "only", "unmodelled", "common", "workloads")
		hasOnly(description.Get("addon"), "namespace", "fixed", "serviceAccount", "chart", "numberedAsChart")
		for _, workload := range append(slices.Clone(description.Get("workloads").Items()), description.Get("common")) {
			hasOnly(workload, workloadKeys...)
		}
		e := &evaluation{installation: &installation{description: description}}
		if description.Get("versions") != nil {
			e.version, _ = chooseVersion(description, policy.Value{})
		}
		for _, entry := range description.Get("only").Items() {
			e.isVersion(entry.Text)
		}
		description.Walk(func(n *doctree.Node) {
			if n.Key == "if" || n.Key == "when" {
				e.test(n.Text) // it panics at a term that it does not know
			}
		})
	}
}

func TestManualListsEachDescription(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/components.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names(t) {
		description := find(name)
		var publishers []string
		for _, url := range description.Get("publishers").Items() {
			publishers = append(publishers, "`"+url.Text+"`")
		}
		row := "| `" + name + "` | " + strings.Join(publishers, ", ") + " | "
		if publishers != nil {
			row += description.Scalar("versions", "0") + " to " + description.Scalar("versions", "1")
		}
		row += " | "
		if description.Get("addon") != nil {
			row += "Yes"
		}
		row = strings.Join(strings.Fields(row+" |"), " ")
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/components.md lacks the row\n%s", row)
		}
	}
}

func TestSettings(t *testing.T) {
	text := func(s string) *doctree.Node { return doctree.NewString(s, filetext.Span{}) }
	for _, c := range []struct {
		name, value string
		asString    bool
		want        string
	}{
		{name: `a.x\.y`, value: "true", want: `{"a":{"b":1,"x.y":true},"l":[{"k":1},2]}`},
		{name: "a.b", value: "7", asString: true, want: `{"a":{"b":"7"},"l":[{"k":1},2]}`},
		{name: "a.b", value: "null,c=2", want: `{"a":{"b":null},"c":2,"l":[{"k":1},2]}`},
		{name: "l[0].j", value: "x", want: `{"a":{"b":1},"l":[{"k":1,"j":"x"},2]}`},
		{name: "l[2]", value: "x", want: `{"a":{"b":1},"l":[{"k":1},2,"x"]}`},
		{name: "l", value: "{x,y}", want: `{"a":{"b":1},"l":["x","y"]}`},
		{name: "a", value: "x,hush"},
		{name: "l[60000]", value: "x"},
	} {
		values, open := userValues(input.Release{
			GivenValues: input.GivenValues{
				Values: []*doctree.Node{readertest.Parse(t, "{a: {b: 1}, l: [{k: 1}, 2]}")},
				Set:    []input.Setting{{Name: policy.Known(c.name), Value: text(c.value), AsString: c.asString}},
			},
		})
		if c.want == "" {
			if open == nil || strings.Contains(open.Cause, "hush") {
				t.Errorf("%s=%s: the unknown is %v", c.name, c.value, open)
			}
			continue
		}
		slices.SortFunc(values.Children, func(a, b *doctree.Node) int { return strings.Compare(a.Key, b.Key) })
		if got := string(values.AppendJSON(nil)); got != c.want {
			t.Errorf("%s=%s gives %s, want %s", c.name, c.value, got, c.want)
		}
	}
}

// Whatever a value that a description reads is set to, nothing panics, and a secret is not printed.
func TestOddValues(t *testing.T) {
	why := &policy.Doubt{Cause: "unknown"}
	secret := func(text string) *doctree.Node {
		return readertest.Parse(t, text).Rewrite(func(n *doctree.Node) { n.Sensitive = true })
	}
	odd := []*doctree.Node{
		{}, {Kind: doctree.Unknown, Unknown: why}, {Kind: doctree.Unknown, Unknown: why, Uncertain: why},
		secret("hush"), secret("[hush, null]"), secret("{hush: hush}"), secret("3"),
	}
	for _, name := range names(t) {
		description := find(name)
		if description.Get("publishers") == nil {
			continue
		}
		paths := map[string]bool{"nameOverride": true, "fullnameOverride": true}
		for _, workload := range description.Get("workloads").Items() {
			e := evaluation{prefix: workload.Scalar("prefix")}
			for _, part := range []*doctree.Node{workload, description.Get("common")} {
				part.Walk(func(n *doctree.Node) {
					if reference, found := strings.CutPrefix(n.Text, "$("); found {
						reference, _, _ = strings.Cut(reference, ")")
						paths[e.valueName(reference)] = true
					}
				})
			}
			paths[strings.TrimSuffix(e.valueName(".x"), ".x")] = true
		}
		for path := range paths {
			for _, value := range odd {
				result, _ := Chart(input.Release{Remote: input.Remote{Address: "a/" + name}, GivenValues: input.GivenValues{Values: []*doctree.Node{(*doctree.Node)(nil).With(value, strings.Split(path, ".")...)}}})
				for _, document := range result.Documents {
					found, _ := manifest.Read(document)
					printed := strings.Join(readertest.Describe(input.Result{Problems: found.Problems, Unresolved: found.Unresolved}), "")
					for _, w := range found.Workloads {
						printed += w.Subject() + w.Pod.Labels.String() + w.Pod.ServiceAccount.String()
					}
					if strings.Contains(printed, "hush") {
						t.Fatalf("%s with %s: a secret is in %s", name, path, printed)
					}
				}
			}
		}
	}
}
