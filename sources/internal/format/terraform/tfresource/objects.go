package tfresource

import (
	"regexp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// addTypedObject reads a resource such as kubernetes_deployment_v1.
func (b *builder) addTypedObject(resource input.Resource, row *kinds.Kind) {
	if resource.Body == nil || !Keeps(resource.Type, resource.Body.Get("metadata")) {
		return
	}
	object := fromBlocks.value(resource.Body, row.Type).
		With(doctree.NewString(row.APIVersion, resource.Body.Span), "apiVersion").
		With(doctree.NewString(row.Name, resource.Body.Span), "kind")
	if data := object.Get("data"); resource.Type == kinds.ConfigMapData && data.Is(doctree.Map) && data.Unknown == nil {
		part := *data
		part.Unknown = &policy.Doubt{
			Kind: policy.AfterApply, Ref: resource.Address,
			Cause: resource.Address + " writes only some keys of the ConfigMap", Origin: data,
		}
		object = object.With(&part, "data")
	}
	b.Documents = append(b.Documents, input.Document{Root: b.parseMapRoles(object), Context: b.context(resource)})
}

// addAccountRole reads annotations that may give a role to a service account, which something else makes.
func (b *builder) addAccountRole(resource input.Resource) {
	body := resource.Body
	annotations, metadata := body.Get("annotations"), body.Get("metadata", "0")
	if body.Scalar("kind") != "ServiceAccount" || !metadata.Is(doctree.Map) || annotations.Get(policy.RoleAnnotation).Value().Is("") {
		return
	}
	resource.Body = body.With(metadata.With(annotations, "annotations"), "metadata")
	b.addTypedObject(resource, kinds.InKubernetes("v1", "ServiceAccount"))
}

func (b *builder) addManifest(resource input.Resource) {
	object := b.Expect(resource.Body.Get("manifest"), "manifest", doctree.Map)
	// The provider converts scalars to the types of the cluster's schema.
	if row := kinds.InKubernetes(object.Scalar("apiVersion"), object.Scalar("kind")); row != nil && row.Type != nil && row.APIVersion == object.Scalar("apiVersion") {
		object = fromManifest.value(object, row.Type)
	}
	context := b.context(resource)
	context.ConvertsScalars = true
	b.addObject(object, context)
}

func (b *builder) addKubectlManifest(resource input.Resource) {
	context := b.context(resource)
	if namespace := b.Text(resource.Body.Get("override_namespace"), "override_namespace"); !namespace.Is("") {
		context.Namespace, context.OverrideNamespace = namespace, true
	}
	text := b.Expect(resource.Body.Get("yaml_body"), "yaml_body", doctree.String, doctree.Map)
	if text.Is(doctree.Unknown) && !mayBeWorkload(topLevel(text.Text)) {
		return
	}
	b.addObject(b.Expect(b.unpacker.Unpack(&b.Result, text, "yaml_body"), "yaml_body", doctree.Map), context)
}

// addObject hands an object on, or reports it if not even its kind is known.
func (b *builder) addObject(object *doctree.Node, context input.Context) {
	kind := object.Get("kind")
	switch {
	case object.Is(doctree.Null):
	case !kind.Is(doctree.Unknown):
		b.Documents = append(b.Documents, input.Document{Root: kinds.WithoutSecretType(b.parseMapRoles(object)), Context: context})
	case kind.Unknown != policy.Malformed && mayBeWorkload(object.Scalar("apiVersion"), ""):
		b.Unresolved = append(b.Unresolved, kind.Unknown)
	}
}

// typeLine matches a whole line, since the last one of a prefix may go on.
var typeLine = regexp.MustCompile(`(?m)^( *)["']?(apiVersion|kind)["']?: *["']?([\w./-]+)["']?[ \t\r]*(?:#.*)?\n`)

// topLevel returns the apiVersion and kind that the start of a YAML text shows.
func topLevel(prefix string) (apiVersion, kind string) {
	indent := 0
	for line := range strings.Lines(prefix) {
		if code := strings.TrimSpace(line); code != "" && code != "---" && code[0] != '#' {
			indent = len(line) - len(strings.TrimLeft(line, " "))
			break
		}
	}
	found := map[string]string{}
	for _, match := range typeLine.FindAllStringSubmatch(prefix, -1) {
		if len(match[1]) == indent && found[match[2]] == "" {
			found[match[2]] = match[3]
		}
	}
	return found["apiVersion"], found["kind"]
}

// mayBeWorkload takes "" for what is not known.
func mayBeWorkload(apiVersion, kind string) bool {
	return kind == "List" || operators.MayBe(apiVersion, kind) || len(kinds.Where(func(k *kinds.Kind) bool {
		return k.Role == kinds.Workload && (apiVersion == "" || k.InGroup(apiVersion)) && (kind == "" || k.Name == kind)
	})) > 0
}
