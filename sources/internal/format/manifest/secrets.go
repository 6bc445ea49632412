package manifest

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var namesSecret = lazy.Regexp(`(?i)(passw|secret|token|credential|api.?key)[\w.-]*$`)

// secretFields are the fields of a container in which any value may be a secret, whatever it is called.
var secretFields = []string{"env", "args", "command"}

// hideSecrets takes the snippet from each problem and doubt about an object whose line may hold a secret.
func hideSecrets(root *doctree.Node, result *input.Result) {
	for i := range result.Problems {
		result.Problems[i].Origin = withoutSecret(root, result.Problems[i].Origin)
	}
	for _, doubt := range result.Unresolved {
		doubt.Origin = withoutSecret(root, doubt.Origin)
	}
}

func withoutSecret(root *doctree.Node, origin policy.Locator) policy.Locator {
	at := policy.Locate(origin)
	if !hasSecretOn(root, at, false) {
		return origin
	}
	at.Snippet = ""
	return at
}

// hasSecretOn reports whether a value below parent may be a secret, and is on the line of at.
func hasSecretOn(parent *doctree.Node, at policy.Location, inSecretField bool) bool {
	return slices.ContainsFunc(parent.Children, func(n *doctree.Node) bool {
		name := n.Key
		if name == "value" { // as of an HTTP header: {name: X-Api-Key, value: ...}
			name = parent.Scalar("name")
		}
		isSecretField := inSecretField || slices.Contains(secretFields, n.Key)
		if isSecretField || n.Text != "" && namesSecret().MatchString(name) {
			if own := n.Locate(); own.File == at.File && own.Line == at.Line {
				return true
			}
		}
		return hasSecretOn(n, at, isSecretField)
	})
}
