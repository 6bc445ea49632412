package doctree

import (
	"strings"
	"testing"
)

func TestChildName(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, c := range []struct {
		parent           Node
		name, step, want string
	}{
		{Node{Kind: Map}, "a", "b", "a.b"},
		{Node{Kind: List, Sensitive: true}, "a", "0", "a[0]"},
		{Node{Kind: Map, Sensitive: true}, "a", "secret", "a"},
		{Node{Kind: Map}, "a", long, "a"},
		{Node{Kind: List}, long, "0", long[:300]},
	} {
		if got := c.parent.ChildName(c.name, c.step); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
