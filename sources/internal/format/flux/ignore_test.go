package flux

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

func ignoring(root, inner string) *sourceIgnore {
	files := fstest.MapFS{".sourceignore": {Data: []byte(root)}, "apps/.sourceignore": {Data: []byte(inner)}}
	return &sourceIgnore{tree: &filetext.Tree{FS: files}, found: &input.Result{}, read: map[string][]pattern{}}
}

func TestSourceIgnore(t *testing.T) {
	for _, c := range []struct {
		root, inner string
		want        bool
	}{
		{"", "", false},
		{"apps/old/", "", true},
		{"old\r\n", "", true},
		{"/old", "", false},
		{"", "/old", true},
		{"", "apps", false},
		{"#old", "", false},
		{"*.yaml", "", true},
		{"pod.yaml/", "", false},
		{"apps/*.yaml", "", false},
		{"apps/**/*.yaml", "", true},
		{"{old,new}", "", false},
		{"/*\n!/apps/", "", false},
		{"/*\n!/apps/\n/apps/old", "", true},
		{"*.yaml", "!pod.yaml", false},
	} {
		if got := ignoring(c.root, c.inner).reason("apps/old/pod.yaml") != nil; got != c.want {
			t.Errorf("%q and %q: ignored is %v", c.root, c.inner, got)
		}
	}
	for _, text := range []string{strings.Repeat("a\n", ignorePatterns.Max+1), strings.Repeat("a", limits.PatternLength.Max+1)} {
		s := ignoring(text, "")
		if s.reason("apps/pod.yaml") != nil || len(s.found.Problems) != 1 {
			t.Errorf("past a limit: %v", s.found.Problems)
		}
	}
}

func FuzzSourceIgnore(f *testing.F) {
	f.Add("!\n/\n[\n\\\n**/**/a{\n")
	f.Fuzz(func(t *testing.T, text string) {
		if ignoring(text, "!*").reason("apps/old/pod.yaml") != nil {
			t.Error("the innermost pattern does not decide")
		}
	})
}
