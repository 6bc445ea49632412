package yamljson_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

func sameJSON(t *testing.T, got, want []byte) {
	t.Helper()
	var gotValue, wantValue any
	if json.Unmarshal(want, &wantValue) != nil {
		return // a number past float64
	}
	if err := json.Unmarshal(got, &gotValue); err != nil {
		t.Fatalf("%s: %v", got, err)
	}
	if diff := cmp.Diff(wantValue, gotValue); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// locateAll checks that every node has a place within the source.
func locateAll(t *testing.T, source *filetext.Source, documents []*doctree.Node) {
	lines := strings.Count(string(source.Text), "\n") + 2
	for _, document := range documents {
		doctree.Placeholders(document).Walk(func(n *doctree.Node) {
			if at := n.Locate(); at.Line < 1 || at.Line > lines || at.EndColumn <= at.Column {
				t.Errorf("%q is at %+v", n.Key, at)
			}
		})
	}
}

// ownMeaning is where we differ on purpose: tags, several documents, keys that
// are numbers with a point, and line breaks that no editor shows.
var ownMeaning = regexp.MustCompile(`!|(?m)^(---|\.\.\.|%)|[.eE][\w+-]*\s*[:,}]|\?|[\r\x{85}\x{2028}\x{2029}\x{feff}]`)

// FuzzYAML holds our reading to the one that kubectl has.
func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"a: [y, N, yes, No, on, OFF, true, 'yes', \"on\", yEs]",
		"a: [1, -1, 0x1f, 0o17, 017, 0b11, 1_000, 1.10 , 1e3 , .5 , 1.0 , 12345678901234567890, 1:30]",
		"a: [~, null, Null, '', 2026-01-02, 2026-01-02T03:04:05Z, <<]",
		"on: 1\n5: x\nn: {}\n",
		"a: 1\na: 2\n",
		"b: &b {x: 1, z: 1}\nc: &c {x: 2, w: 2}\nd: {z: 0, <<: [*b, *c], w: 3}\n",
		"a: |\n  yes\n  # no comment\nb: >-\n  1\n",
		"k: &k v\n*k : x\n",
		"a: ${X}-b\n${K}: é\n",
		"a: [",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := filetext.NewSource("f", []byte(text))
		documents, errs := yamljson.ParseYAML(source)
		if ownMeaning.MatchString(text) || !utf8.ValidString(text) {
			return
		}
		locateAll(t, source, documents)
		if want, err := yaml.YAMLToJSON([]byte(text)); err == nil && len(errs) == 0 {
			sameJSON(t, append(documents, nil)[0].AppendJSON(nil), want)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a": [1, 2.50, true, null, "é\u00e9"], "a": {"": {}}}`, "{\n \"a\": 1\n}\n{}", `{"a": `, `[1,]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := filetext.NewSource("f", []byte(text))
		documents, err := yamljson.ParseJSON(source)
		locateAll(t, source, documents)
		if json.Valid(source.Text) && strings.Count(text, "[")+strings.Count(text, "{") < limits.Nesting.Max {
			if err != nil {
				t.Fatal(err)
			}
			sameJSON(t, documents[0].AppendJSON(nil), source.Text)
		}
	})
}

func FuzzIgnoreComments(f *testing.F) {
	for _, seed := range []string{"# fargatelint:ignore a,b why\nk:\n- x\n", "k = 1 // fargatelint:ignore a", "\n\n  # fargatelint:ignore a", `k: "x # fargatelint:ignore a"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var tree filetext.Tree
		tree.Keep("f", []byte(text))
		for _, ignore := range tree.Ignores() {
			if at := ignore.Origin.Locate(); ignore.Rule == "" || ignore.FirstLine < at.Line || ignore.LastLine < ignore.FirstLine {
				t.Errorf("%+v at %s", ignore, at)
			}
		}
	})
}

func TestPlaces(t *testing.T) {
	yamlDocuments, _ := yamljson.ParseYAML(filetext.NewSource("f", []byte("x: 1\n---\né: {a: 'b', c: d} # e\n")))
	jsonDocuments, _ := yamljson.ParseJSON(filetext.NewSource("f", []byte("{}\n\n{\"é\": {\"a\": \"b\", \"c\": 12}}")))
	for _, c := range []struct {
		document *doctree.Node
		key      string
		want     string
	}{{yamlDocuments[1], "a", "a: 'b'"}, {yamlDocuments[1], "c", "c: d"}, {jsonDocuments[1], "a", `"a": "b"`}, {jsonDocuments[1], "c", `"c": 12`}} {
		at := c.document.Locate("é", c.key, "missing")
		if got := string([]rune(at.Snippet)[at.Column-1 : at.EndColumn-1]); got != c.want || at.Line != 3 {
			t.Errorf("got %q on line %d, want %q on line 3", got, at.Line, c.want)
		}
	}
}

func TestSyntaxErrorsShowNoSecret(t *testing.T) {
	const alias = "malformed YAML: a value that starts with * is an alias, and no anchor has its name; quote it if it is text"
	const mapping = "malformed YAML: mapping values are not allowed in this context"
	for _, c := range []struct {
		text, message string
		line          int
		snippet       string
	}{
		{"a: b\n---\n# key: *hush\nstringData:\n  key: *hush\n", alias, 5, ""},
		{"args: [a,\n  *hush]\n", alias, 2, ""},
		{"env:\n- name: DB\n  value: hush: x\n", mapping, 3, ""},
		{"command:\n- run\n- a: hush: x\n", mapping, 3, ""},
		{"dbPassword: hush: x\n", mapping, 1, ""},
		{"replicas: 1: x\nenv: []\n", mapping, 1, "replicas: 1: x"},
		{"env: []\n---\nreplicas: 1: x\n", mapping, 3, "replicas: 1: x"},
		{"{\"env\": [\n hush]}", "malformed JSON: invalid character at start of value", 2, ""},
		{`{"env": trush}`, "malformed JSON: invalid character", 1, ""},
		{`{"env": "\uhush"}`, "malformed JSON: invalid escape sequence in string", 1, ""},
		{`{"a": 1 "b": 2}`, "malformed JSON: invalid character after object value (expecting ',' or '}')", 1, `{"a": 1 "b": 2}`},
	} {
		source, isJSON := filetext.NewSource("f", []byte(c.text)), c.text[0] == '{'
		var errs []*yamljson.SyntaxError
		if !isJSON {
			_, errs = yamljson.ParseYAML(source)
		} else if _, err := yamljson.ParseJSON(source); err != nil {
			errs = append(errs, err)
		}
		if len(errs) != 1 {
			t.Fatalf("%q: got %v", c.text, errs)
		}
		if at := errs[0].Span.Locate(); errs[0].Error() != c.message || at.Line != c.line || at.Snippet != c.snippet || errs[0].IsJSON != isJSON {
			t.Errorf("%q: got %q on line %d, with the snippet %q", c.text, errs[0], at.Line, at.Snippet)
		}
	}
}
