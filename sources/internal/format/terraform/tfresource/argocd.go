package tfresource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Argo CD's provider spells an Application in snake_case, with a list of blocks for each object and each list.
var (
	// argoObjects are the blocks that appear at most once.
	argoObjects = []string{
		"automated", "cluster_decision_resource", "clusters", "destination", "git", "helm", "jsonnet", "kustomize", "list", "managed_namespace_metadata", "matrix",
		"merge", "metadata", "plugin", "pull_request", "scm_provider", "selector", "spec", "sync_policy", "target", "template",
	}
	// argoLists holds the field that each of the other blocks is an item of.
	argoLists = map[string]string{
		"file": "files", "file_parameter": "fileParameters", "generator": "generators", "match_expressions": "matchExpressions",
		"parameter": "parameters", "patches": "patches", "source": "sources",
	}
	// argoNames holds the fields that are not the camelCase of their arguments.
	argoNames = map[string]string{"repo_url": "repoURL"}
)

// addArgoCD hands an argocd_application or argocd_application_set on as the object that the provider makes.
func (b *builder) addArgoCD(resource input.Resource, kind string) {
	if resource.Body == nil {
		return
	}
	object := argoBlock(resource.Body).
		With(doctree.NewString("argoproj.io/v1alpha1", resource.Body.Span), "apiVersion").
		With(doctree.NewString(kind, resource.Body.Span), "kind")
	// A dynamic block over an unknown may or may not give a source or a parameter.
	context := b.context(resource)
	object.Walk(func(n *doctree.Node) {
		if n.Is(doctree.Map) {
			context.Uncertain = cmp.Or(context.Uncertain, n.Uncertain)
		}
	})
	b.Documents = append(b.Documents, input.Document{Root: object, Context: context})
}

// argoBlock converts the members of one block.
func argoBlock(block *doctree.Node) *doctree.Node {
	if !block.Is(doctree.Map) {
		return block
	}
	out := *block
	out.Children = nil
	for _, member := range block.Children {
		isUnset := member.Is(doctree.Null) || member.Is(doctree.String) && member.Text == "" || member.Is(doctree.List) && len(member.Children) == 0
		if isUnset && member.Unknown == nil {
			continue // plans and states write these for what is not set
		}
		if converted := argoMember(member); converted != nil {
			out.Children = append(out.Children, converted)
		}
	}
	return &out
}

func argoMember(member *doctree.Node) *doctree.Node {
	name, list := cmp.Or(argoNames[member.Key], camelCase(member.Key)), argoLists[member.Key]
	isObject := slices.Contains(argoObjects, member.Key)
	if member.Is(doctree.Map) && (isObject || list != "" || member.Key == "directory") {
		// The JSON syntax may write one block without a list.
		member = &doctree.Node{Kind: doctree.List, Key: member.Key, Children: []*doctree.Node{member.Keyed("")}, Span: member.Span}
	}
	if member.Key == "directory" {
		// A source has one. A git generator has many, each with a path.
		isObject = member.Get("0", "path") == nil
		list = "directories"
	}
	switch {
	case isObject && member.Is(doctree.List):
		if only := onlyBlock(member); only != nil {
			return argoBlock(only).Keyed(name)
		}
		return nil
	case isObject || list == "":
		return member.Keyed(name)
	}
	items := member.Keyed(list)
	items.Children = nil
	for _, item := range member.Children {
		items.Children = append(items.Children, argoBlock(item))
	}
	return items
}

func camelCase(snake string) string {
	words := strings.Split(snake, "_")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}
