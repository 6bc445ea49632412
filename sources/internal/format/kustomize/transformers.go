package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// patches returns the entries of "patches" for those of any field that lists patches.
func (s *scope) patches(written []*doctree.Node) []*doctree.Node {
	var patches []*doctree.Node
	for _, entry := range written {
		t, why := s.readPatch(entry)
		if why != nil {
			s.doubt = cmp.Or(s.doubt, why)
			continue
		}
		add := func(data []byte, mark string, target *doctree.Node) {
			patches = append(patches, newMap(newText("path", s.addFile(t.at, data, mark)), target, field(entry, "options")))
		}
		switch target := field(entry, "target"); {
		case len(t.documents) == 0:
		case t.documents[0].Is(doctree.List):
			add(markOperations(t.documents[0], s.addLayer(&layer{operations: t.documents[0].Children})), "", target)
		case s.partial && target == nil:
			// A patch with a target may match nothing, while one without must match.
			mark := s.addLayer(&layer{objects: byIdentity(objectsIn(t.documents))})
			for _, object := range objectsIn(t.documents) {
				add(object.AppendJSON(nil), mark, targetOf(object))
			}
		default:
			add(t.data, s.addLayer(&layer{objects: byIdentity(objectsIn(t.documents))}), target)
		}
	}
	return patches
}

func (s *scope) readPatch(entry *doctree.Node) (text, *policy.Doubt) {
	if inline := cmp.Or(field(entry, "patch"), field(entry, "jsonOp")); inline != nil {
		if inline.Is(doctree.List) { // Flux's patchesJson6902
			return text{documents: []*doctree.Node{inline}, at: inline.Span}, nil
		}
		return s.readInline(inline)
	}
	if isInline(entry) {
		return s.readInline(entry)
	}
	return s.read(cmp.Or(field(entry, "path"), entry))
}

func targetOf(patch *doctree.Node) *doctree.Node {
	return newMap(
		newText("kind", regexp.QuoteMeta(patch.Scalar("kind"))),
		newText("name", regexp.QuoteMeta(patch.Scalar("metadata", "name"))),
		newText("namespace", regexp.QuoteMeta(patch.Scalar("metadata", "namespace"))),
	).Keyed("target")
}

// markOperations returns a JSON patch that also leaves its mark.
func markOperations(operations *doctree.Node, mark string) []byte {
	const annotations = "/metadata/annotations"
	marking := newMap(newText("op", "add"), newText("path", annotations+"/"+strings.ReplaceAll(mark, "/", "~1")), newText("value", "-"))
	at := 0
	for i, operation := range operations.Children {
		if operation.Scalar("path") == annotations && operation.Get("value").Is(doctree.Map) {
			at = i + 1 // or the mark would be overwritten
		}
	}
	return newList("", slices.Insert(slices.Clone(operations.Children), at, marking)).AppendJSON(nil)
}

// replicaPatches turns "replicas", which must match, into patches, which need not.
func replicaPatches(replicas []*doctree.Node) []*doctree.Node {
	var patches []*doctree.Node
	for _, entry := range replicas {
		if count := field(entry, "count"); count != nil {
			operation := newMap(newText("op", "add"), newText("path", "/spec/replicas"), count.Keyed("value"))
			target := newMap(
				newText("kind", "Deployment|ReplicaSet|ReplicationController|StatefulSet"),
				newText("name", regexp.QuoteMeta(field(entry, "name").Scalar())),
			)
			patches = append(patches, newMap(newList("patch", []*doctree.Node{operation}), target.Keyed("target")))
		}
	}
	return patches
}

func (s *scope) patchTransformers(written []*doctree.Node) []*doctree.Node {
	var configs []*doctree.Node
	for _, patch := range s.patches(written) {
		configs = append(configs, builtin("PatchTransformer", patch.Children...))
	}
	return configs
}

// replacements returns the entries of "replacements" with those of files in their place.
func (s *scope) replacements(written []*doctree.Node) []*doctree.Node {
	var replacements []*doctree.Node
	for _, entry := range written {
		listed := []*doctree.Node{entry}
		if name := field(entry, "path"); name != nil {
			t, why := s.read(name)
			s.doubt, listed = cmp.Or(s.doubt, why), t.documents
			if len(listed) > 0 && listed[0].Is(doctree.List) {
				listed = listed[0].Children
			}
		}
		for _, replacement := range listed {
			replacements = append(replacements, newMap(fields(replacement, "source", "sourceValue", "targets")...))
		}
	}
	return replacements
}

// replacementTransformers returns the transformer that makes the replacements, or none if there are none.
func replacementTransformers(replacements []*doctree.Node) []*doctree.Node {
	if len(replacements) == 0 {
		return nil
	}
	return []*doctree.Node{builtin("ReplacementTransformer", newList("replacements", replacements))}
}

// configs returns the configurations that an entry of "generators" or "transformers" stands for.
func (s *scope) configs(entry *doctree.Node) ([]*doctree.Node, *policy.Doubt) {
	if isInline(entry) {
		t, why := s.readInline(entry)
		return objectsIn(t.documents), why
	}
	name, info, why := s.resolve(entry, remote.Resource)
	if why != nil {
		return nil, why
	}
	if !info.IsDir() {
		t, why := s.readFile(name, entry, yamljson.Shared)
		return objectsIn(t.documents), why
	}
	inner, k, why := s.enter(name, entry)
	if why != nil {
		return nil, why
	}
	if len(fields(k, "apiVersion", "kind", "metadata", "resources")) < len(k.Children) {
		return nil, s.unresolved(policy.NotEvaluated, entry, "the plugin configurations in "+remote.Shown(name), "are themselves kustomized")
	}
	var configs []*doctree.Node
	for _, resource := range entries(k, "resources") {
		more, moreWhy := inner.configs(resource)
		configs, why = append(configs, more...), cmp.Or(why, moreWhy)
	}
	return configs, why
}

// transformers returns the configurations of the built-in transformers, made safe.
func (s *scope) transformers(written []*doctree.Node) []*doctree.Node {
	var safe []*doctree.Node
	for _, entry := range written {
		configs, why := s.configs(entry)
		s.doubt = cmp.Or(s.doubt, why)
		for _, config := range configs {
			safe = append(safe, s.transformer(config)...)
		}
	}
	return safe
}

func (s *scope) transformer(config *doctree.Node) []*doctree.Node {
	switch {
	case isBuiltin(config, "PatchTransformer", "PatchJson6902Transformer"):
		return s.patchTransformers([]*doctree.Node{config})
	case isBuiltin(config, "PatchStrategicMergeTransformer"):
		return s.patchTransformers(entries(config, "paths", "patches"))
	case isBuiltin(config, "ReplacementTransformer"):
		replacements := s.replacements(entries(config, "replacements"))
		mark := s.addLayer(&layer{replacements: replacements})
		return append(replacementTransformers(replacements), marker(mark))
	case isBuiltin(config, "AnnotationsTransformer", "LabelTransformer", "NamespaceTransformer", "PrefixTransformer", "SuffixTransformer",
		"PrefixSuffixTransformer", "ImageTagTransformer", "ReplicaCountTransformer", "HashTransformer"):
		// None of these reads a file.
		return []*doctree.Node{config, marker(s.addLayer(&layer{settings: asSettings(config)}))}
	}
	s.doubt = cmp.Or(s.doubt, s.plugin(config))
	return nil
}

// asSettings returns the fields of a kustomization that would do what a transformer does.
func asSettings(config *doctree.Node) *doctree.Node {
	settings := newMap(config.Get("metadata", "namespace"), newList("replicas", entries(config, "replica")))
	for from, to := range map[string]string{"labels": "commonLabels", "annotations": "commonAnnotations"} {
		if pairs := field(config, from); pairs != nil {
			settings = settings.With(pairs, to)
		}
	}
	return settings
}

func (s *scope) plugin(config *doctree.Node) *policy.Doubt {
	why := s.unresolved(policy.Unsupported, config, "the Kustomize plugin "+config.Get("kind").Value().String(), "is not run")
	why.Remedy = s.pipeRemedy("--enable-alpha-plugins ")
	return why
}

func isBuiltin(config *doctree.Node, kinds ...string) bool {
	return config.Scalar("apiVersion") == "builtin" && slices.Contains(kinds, config.Scalar("kind"))
}

func builtin(kind string, members ...*doctree.Node) *doctree.Node {
	return newMap(append([]*doctree.Node{newText("apiVersion", "builtin"), newText("kind", kind)}, members...)...)
}

// marker returns a transformer that marks every object.
func marker(mark string) *doctree.Node {
	everywhere := newMap(newText("path", "metadata/annotations"), &doctree.Node{Kind: doctree.Bool, Key: "create", Text: "true"})
	return builtin("AnnotationsTransformer", newMap(newText(mark, "-")).Keyed("annotations"), newList("fieldSpecs", []*doctree.Node{everywhere}))
}

// addConfigs adds a file of transformers, each under a name of its own.
func (p *plan) addConfigs(configs []*doctree.Node, at filetext.Span) *doctree.Node {
	var data []byte
	for i, config := range configs {
		data = config.With(newText("", strconv.Itoa(i)), "metadata", "name").AppendJSON(append(data, "\n---\n"...))
	}
	return newText("", p.addFile(at, data, ""))
}
