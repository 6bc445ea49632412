package manifest

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var namesSecret = lazy.Regexp(`(?i)(passw|secret|token|credential|api.?key)[\w.-]*$`)

// hideSecrets takes the snippet from a problem whose line holds a value that is named like a secret, as a diff leaves that line out.
func hideSecrets(root *doctree.Node, problems []policy.Problem) {
	for i := range problems {
		at := policy.Locate(problems[i].Origin)
		root.Walk(func(parent *doctree.Node) {
			for _, n := range parent.Children {
				name := n.Key
				if name == "value" { // as of an environment variable
					name = parent.Scalar("name")
				}
				if n.Text != "" && namesSecret().MatchString(name) && n.Locate().Line == at.Line {
					at.Snippet = ""
					problems[i].Origin = at
				}
			}
		})
	}
}
