package helm

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var separator = lazy.Regexp(`(?m)^---\s*`)

// separated returns a template's output as YAML with the documents that Helm finds in it. Helm cuts at
// every line that starts with ---, whatever follows on it, and trims the start of each piece.
func separated(output string) string {
	return separator().ReplaceAllLiteralString(strings.TrimLeftFunc(output, unicode.IsSpace), "---\n")
}

// releaseHooks are those that Helm runs in the life of a release.
var releaseHooks = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete",
}

func hookOf(object *doctree.Node) *doctree.Node {
	return object.Get("metadata", "annotations", "helm.sh/hook")
}

// isInstalled reports whether Helm may create an object. runsTest is that of an [input.Release].
func isInstalled(object *doctree.Node, runsTest func(name string) bool) bool {
	hooks := hookOf(object)
	if !hooks.Is(doctree.String) {
		return true
	}
	runs := false
	for hook := range strings.SplitSeq(strings.ToLower(hooks.Text), ",") {
		switch hook = strings.TrimSpace(hook); {
		case hook == "test" || hook == "test-success":
			runs = runs || runsTest != nil && runsTest(object.Scalar("metadata", "name"))
		case slices.Contains(releaseHooks, hook):
			runs = true
		default:
			return false // Helm skips an object that has any hook which it does not know
		}
	}
	return runs
}
