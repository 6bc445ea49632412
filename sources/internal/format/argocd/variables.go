package argocd

import (
	"maps"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// buildVariables returns those of Argo CD's build environment that the Application settles, without their prefix.
func (a *application) buildVariables(spec *doctree.Node) map[string]policy.Value {
	variables := map[string]policy.Value{"NAMESPACE": value(spec, "destination", "namespace"), "PROJECT_NAME": value(spec, "project")}
	// Outside Argo CD's own namespace, whichever that is, the name starts with that of the Application.
	if a.home.Is("") || a.home.Is("argocd") {
		variables["NAME"] = a.name
	}
	return variables
}

var buildVariable = lazy.Regexp(`\$\$|\$ARGOCD_APP_\w+|\$\{ARGOCD_APP_\w+\}`)

// withBuildVariables returns a source with those variables filled in, in the fields where Argo CD does that.
func (a *application) withBuildVariables(source *doctree.Node) *doctree.Node {
	variables := maps.Clone(a.build)
	variables["SOURCE_PATH"], variables["SOURCE_TARGET_REVISION"] = value(source, "path"), value(source, "targetRevision")
	fields := [][]string{{"helm", "parameters"}, {"helm", "valueFiles"}, {"kustomize", "commonLabels"}}
	if source.Scalar("kustomize", "commonAnnotationsEnvsubst") == "true" {
		fields = append(fields, []string{"kustomize", "commonAnnotations"})
	}
	fill := func(n *doctree.Node) {
		n.Text = buildVariable().ReplaceAllStringFunc(n.Text, func(use string) string {
			known := variables[strings.TrimPrefix(strings.Trim(use, "${}"), "ARGOCD_APP_")]
			if !known.IsKnown() || known.Text == "" || known.Sensitive || len(known.Text) > maxParameter {
				return use
			}
			return known.Text
		})
	}
	for _, field := range fields {
		if written := source.Get(field...); len(written.Items()) > 0 {
			source = source.With(written.Rewrite(fill), field...)
		}
	}
	return source
}
