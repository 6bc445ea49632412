package kustomize

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// pathFree are the fields that hold no path, and so are passed on as they are.
var pathFree = []string{
	"kind", "namePrefix", "nameSuffix", "namespace", "commonLabels", "labels", "commonAnnotations",
	"images", "imageTags", "vars", "generatorOptions",
}

// rewrite adds a kustomization and all that it refers to, and returns its made-up
// name. It goes in the order in which Kustomize works, so that later layers win.
func (s *scope) rewrite(k *doctree.Node) string {
	s.namespace = cmp.Or(field(k, "namespace"), s.namespace)
	s.prefetch(entries(k, "resources", "bases", "components"))
	resources, _ := s.includeAll(entries(k, "resources", "bases")) // a resource that is left out changes none of the others
	resources = append(resources, s.inflateCharts(k)...)
	members := append(fields(k, pathFree...), newList("resources", resources))
	s.leaveOutGenerators(k)
	s.objects += len(entries(k, "configMapGenerator", "secretGenerator"))
	members = append(members,
		newList("configurations", s.schemas(entries(k, "configurations"))),
		newList("crds", s.schemas(entries(k, "crds"))),
		s.openAPI(fields(field(k, "openapi"), "path")),
		newList("configMapGenerator", s.configMapGenerators(entries(k, "configMapGenerator"))),
		newList("secretGenerator", secretGenerators(entries(k, "secretGenerator"))),
	)
	components, why := s.includeAll(entries(k, "components"))
	s.doubt = cmp.Or(s.doubt, why)
	members = append(members, newList("components", components), newList("patches", s.patches(entries(k, "patchesStrategicMerge", "patches"))))
	own := &layer{settings: k}
	mark := s.addLayer(own)
	transformers := s.patchTransformers(entries(k, "patchesJson6902"))
	if s.partial {
		transformers = append(transformers, s.patchTransformers(replicaPatches(entries(k, "replicas")))...)
	} else {
		members = append(members, field(k, "replicas"))
	}
	own.replacements = s.replacements(entries(k, "replacements"))
	transformers = append(transformers, replacementTransformers(own.replacements)...)
	transformers = append(transformers, s.transformers(entries(k, "transformers"))...)
	own.doubt = s.doubt
	// A mark costs as much as any other transformer, so it is left only where it tells something.
	own.reachesAll = len(s.above) == 1
	if !own.reachesAll && !own.isIdle() {
		transformers = append(transformers, marker(mark))
	}

	name := s.newName(k.Span)
	// The list is written even if it is empty, since the library refuses a kustomization with no fields.
	configs := &doctree.Node{Kind: doctree.List, Key: "transformers"}
	if len(transformers) > 0 {
		configs.Children = []*doctree.Node{s.addConfigs(transformers, k.Span)}
	}
	members = append(members, configs)
	s.write(name+"/kustomization.yaml", newMap(members...).AppendJSON(nil), "")
	return name
}

// includeAll returns the made-up names of the entries, and the reason if any had to be left out.
func (s *scope) includeAll(written []*doctree.Node) (names []*doctree.Node, leftOut *policy.Doubt) {
	for _, entry := range written {
		if name, why := s.include(entry); why == nil {
			names = append(names, newText("", name))
		} else {
			s.partial, leftOut = true, cmp.Or(leftOut, why)
		}
	}
	return names, leftOut
}

// include adds a file of objects or another kustomization.
func (s *scope) include(written *doctree.Node) (string, *policy.Doubt) {
	name, info, why := s.resolve(written, remote.Resource)
	if why != nil {
		return "", why
	}
	if info.IsDir() {
		inner, k, why := s.enter(name, written)
		if why != nil {
			return "", why
		}
		return inner.rewrite(k), nil
	}
	t, why := s.readFile(name, written, s.parseResources)
	if why != nil {
		return "", why
	}
	objects := objectsIn(t.documents)
	s.objects += len(objects)
	for _, object := range objects {
		if object.Scalar("kind") == "ConfigMap" {
			s.configMaps[object.Scalar("metadata", "name")] = true
		}
	}
	return s.addFile(t.at, t.data, s.addLayer(&layer{objects: byIdentity(objects), isBase: true})), nil
}

// leaveOutGenerators reports what only another program could generate.
func (s *scope) leaveOutGenerators(k *doctree.Node) {
	for _, chart := range entries(k, "helmChartInflationGenerator") {
		s.leaveOutChart(chart)
	}
	for _, entry := range entries(k, "generators") {
		configs, why := s.configs(entry)
		s.partial = s.partial || why != nil || len(configs) > 0
		for _, config := range configs {
			// A ConfigMap or a Secret moves no pod. If a replacement reads it, the build fails and says so.
			if !isBuiltin(config, "ConfigMapGenerator", "SecretGenerator") {
				s.plugin(config)
			}
		}
	}
}

// schemas adds the files that tell Kustomize where the fields of other kinds are.
func (s *scope) schemas(written []*doctree.Node) []*doctree.Node {
	var names []*doctree.Node
	for _, entry := range written {
		if t, why := s.read(entry); why == nil {
			names = append(names, newText("", s.addFile(t.at, t.data, "")))
		} else {
			s.doubt = cmp.Or(s.doubt, why)
		}
	}
	return names
}

func (s *scope) openAPI(written []*doctree.Node) *doctree.Node {
	names := s.schemas(written)
	if len(names) == 0 {
		return nil
	}
	s.request.HasSchema = true
	return newMap(names[0].Keyed("path")).Keyed("openapi")
}

// configMapGenerators keeps the data, since replacements may read it. A missing file, such as a .env
// that git ignores, is left out in silence: the build fails only if a replacement needs one of its keys.
func (s *scope) configMapGenerators(written []*doctree.Node) []*doctree.Node {
	var generators []*doctree.Node
	for _, generator := range written {
		name, behavior := field(generator, "name").Scalar(), field(generator, "behavior").Scalar()
		if s.partial && !s.configMaps[name] && (behavior == "merge" || behavior == "replace") {
			continue
		}
		s.configMaps[name] = true
		var files, envs []*doctree.Node
		for _, entry := range entries(generator, "files") {
			key, relative, named := strings.Cut(entry.Text, "=")
			if !named {
				key, relative = path.Base(entry.Text), entry.Text
			}
			if madeUp := s.dataFile(entry, relative); madeUp != "" {
				files = append(files, newText("", key+"="+madeUp))
			}
		}
		for _, entry := range entries(generator, "envs", "env") {
			if madeUp := s.dataFile(entry, entry.Text); madeUp != "" {
				envs = append(envs, newText("", madeUp))
			}
		}
		kept := fields(generator, "name", "namespace", "behavior", "options", "literals")
		generators = append(generators, newMap(append(kept, newList("files", files), newList("envs", envs))...))
	}
	return generators
}

func (s *scope) dataFile(entry *doctree.Node, relative string) string {
	name := path.Join(s.dir, relative)
	if info, err := fs.Stat(s.tree.FS, name); err != nil || !info.Mode().IsRegular() || !s.hasRoomFor(info, entry) {
		return ""
	}
	data, err := s.tree.Bytes(name)
	if err != nil {
		return ""
	}
	s.references++
	s.result.Claims = append(s.result.Claims, name)
	return s.addFile(entry.Span, data, "")
}

// secretGenerators makes the Secrets without their data, which is never read.
func secretGenerators(written []*doctree.Node) []*doctree.Node {
	var generators []*doctree.Node
	for _, generator := range written {
		if !slices.Contains([]string{"merge", "replace"}, field(generator, "behavior").Scalar()) {
			generators = append(generators, newMap(fields(generator, "name", "namespace", "options")...))
		}
	}
	return generators
}
