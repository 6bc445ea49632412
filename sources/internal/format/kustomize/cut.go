package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	typedyaml "sigs.k8s.io/yaml"
)

// pieceMark is the annotation that holds the number of an object's piece.
const pieceMark = markPrefix + "piece"

// A cutter makes the graph of a request. Anything that it cannot read, or that may
// rename an object in a way that it does not follow, leaves the request whole.
type cutter struct {
	*graph
	files map[string]file
	// images pairs each entry of "images" with its kustomization.
	images [][2]*piece
	// computesImages is set if an object may get an image that no piece spells.
	computesImages bool
}

// cut returns nil if a request has to be built whole.
func cut(r request) *graph {
	c := &cutter{graph: &graph{root: r.Root, names: map[string]*piece{}, deleted: map[string]bool{}}, files: map[string]file{}}
	for _, f := range r.Files {
		c.files["../"+f.Name] = f
	}
	all := &resourceSet{}
	c.kustomization("../"+r.Root, all)
	if c.whole {
		return nil
	}
	if c.computesImages {
		for _, pair := range c.images {
			pair[0].need(pair[1])
		}
	}
	c.linkImages()
	c.linkNamespaces(all.objects)
	return c.graph
}

func (c *cutter) check(err error) { c.whole = c.whole || err != nil }

// A kustomizationFile is being written anew, with a piece for each entry of its lists.
type kustomizationFile struct {
	*cutter
	set *resourceSet
	// head holds the fields that are for every object, and needs the entries that are.
	head *piece
	// list is the line that starts the list that is being written.
	list *piece
}

func (k *kustomizationFile) parse(text []byte) *yaml.RNode {
	parsed, err := yaml.Parse(string(text))
	k.check(err)
	return parsed
}

func addEntry[T any](k *kustomizationFile, list string, value T) *piece {
	if start := list + ":\n"; k.list == nil || string(k.list.text) != start {
		k.list = k.add(k.head.file, []byte(start), nil, nil, k.head)
	}
	text, err := json.Marshal(value)
	k.check(err)
	return k.add(k.head.file, fmt.Appendf(nil, "- %s\n", text), k.parse(text), k.set, k.list)
}

// kustomization adds one, in the order in which Kustomize works, and returns its head.
func (c *cutter) kustomization(dir string, set *resourceSet) *piece {
	f := c.files[dir+"/kustomization.yaml"]
	var spec types.Kustomization
	c.check(spec.Unmarshal(f.Data))
	spec.FixKustomization()
	c.whole = c.whole || len(spec.Configurations)+len(spec.Crds)+len(spec.OpenAPI) > 0
	k := &kustomizationFile{cutter: c, set: set}
	k.addHead(f.Name, spec)
	if c.whole {
		return k.head
	}
	for _, name := range spec.Resources {
		k.resource(name)
	}
	for _, generator := range spec.ConfigMapGenerator {
		k.generator("ConfigMap", generator.GeneratorArgs)
	}
	for _, generator := range spec.SecretGenerator {
		k.generator("Secret", generator.GeneratorArgs)
	}
	for _, name := range spec.Components {
		entry := addEntry(k, "components", name)
		k.head.need(entry)
		k.include(entry, name, set)
	}
	for _, patch := range spec.Patches {
		k.patch(addEntry(k, "patches", patch), patch)
	}
	k.rename(spec)
	for _, replicas := range spec.Replicas {
		c.tie(addEntry(k, "replicas", replicas), replicas.Name)
	}
	for i, image := range spec.Images {
		k.image(image, i == 0)
	}
	for _, name := range spec.Transformers {
		k.transformers(name)
	}
	for _, variable := range spec.Vars { //nolint:staticcheck // deprecated, and still built
		entry := addEntry(k, "vars", variable)
		entry.need(c.name(variable.ObjRef.Name))
		c.pieces[0].need(entry) // a var of any base is replaced everywhere
	}
	return k.head
}

func (k *kustomizationFile) addHead(name string, spec types.Kustomization) {
	for _, labels := range spec.Labels {
		k.checkFields(labels.FieldSpecs)
	}
	spec.Resources, spec.ConfigMapGenerator, spec.SecretGenerator, spec.Components, spec.Patches = nil, nil, nil, nil, nil
	spec.Replicas, spec.Images, spec.Transformers, spec.Vars = nil, nil, nil, nil //nolint:staticcheck // vars are still built
	object, err := json.Marshal(spec)
	k.check(err)
	var members map[string]json.RawMessage
	k.check(json.Unmarshal(object, &members))
	var text []byte
	for _, key := range slices.Sorted(maps.Keys(members)) {
		text = fmt.Appendf(text, "%s: %s\n", key, members[key])
	}
	k.head = k.add(name, text, k.parse(object), k.set)
}

func (c *cutter) include(entry *piece, dir string, set *resourceSet) {
	head := c.kustomization(dir, set)
	head.need(entry)
	entry.need(head)
}

func (k *kustomizationFile) resource(name string) {
	entry := addEntry(k, "resources", name)
	f, isFile := k.files[name]
	if !isFile {
		inner := &resourceSet{outer: k.set}
		k.include(entry, name, inner)
		k.set.objects = append(k.set.objects, inner.objects...)
		return
	}
	for _, object := range k.documents(f, entry) {
		p := k.add(f.Name, nil, object, k.set, entry)
		k.check(object.PipeE(yaml.SetAnnotation(pieceMark, strconv.Itoa(p.number))))
		p.text = k.document(object)
		k.object(p, resid.NewResIdWithNamespace(resid.GvkFromNode(object), object.GetName(), object.GetNamespace()))
	}
}

// documents returns the objects of a file that an entry names, and adds the file with none of them.
func (c *cutter) documents(f file, entry *piece) []*yaml.RNode {
	entry.need(c.add(f.Name, nil, nil, nil))
	objects, err := f.objects()
	c.check(err)
	return objects
}

func (c *cutter) document(object *yaml.RNode) []byte {
	text, err := kio.StringAll([]*yaml.RNode{object})
	c.check(err)
	return []byte(documentStart + text)
}

func (k *kustomizationFile) object(p *piece, id resid.ResId) {
	p.isObject = true
	namespace := id.EffectiveNamespace()
	m := &member{piece: p, kind: id.Kind, written: namespace, namespace: namespace, isClusterScoped: id.IsClusterScoped()}
	k.call(m, id.Name)
	k.set.objects = append(k.set.objects, m)
}

func (k *kustomizationFile) generator(kind string, args types.GeneratorArgs) {
	entry := addEntry(k, strings.ToLower(kind[:1])+kind[1:]+"Generator", args)
	for _, source := range slices.Concat(args.FileSources, args.EnvSources) {
		f := k.files[source[strings.LastIndex(source, "=")+1:]]
		entry.need(k.add(f.Name, f.Data, nil, nil))
	}
	if behavior := types.NewGenerationBehavior(args.Behavior); behavior == types.BehaviorMerge || behavior == types.BehaviorReplace {
		k.tie(entry, args.Name) // the object keeps its place and its annotations
		return
	}
	mark := &types.GeneratorOptions{Annotations: map[string]string{pieceMark: strconv.Itoa(entry.number)}}
	args.Options = types.MergeGlobalOptionsIntoLocal(args.Options, mark)
	text, err := json.Marshal(args)
	k.check(err)
	entry.text = fmt.Appendf(nil, "- %s\n", text)
	k.object(entry, resid.NewResIdWithNamespace(resid.NewGvk("", "v1", kind), args.Name, args.Namespace))
}

// rename follows "namespace", "namePrefix" and "nameSuffix".
func (k *kustomizationFile) rename(spec types.Kustomization) {
	for _, m := range k.set.objects {
		m.namespace = cmp.Or(spec.Namespace, m.namespace)
		if m.kind == "Namespace" {
			if spec.Namespace != "" {
				k.call(m, spec.Namespace)
			}
			continue
		}
		if spec.NamePrefix != "" {
			k.call(m, spec.NamePrefix+m.names[len(m.names)-1])
		}
		if spec.NameSuffix != "" {
			k.call(m, m.names[len(m.names)-1]+spec.NameSuffix)
		}
	}
}

func (k *kustomizationFile) image(image types.Image, isFirst bool) {
	entry := addEntry(k, "images", image)
	k.images = append(k.images, [2]*piece{k.head, entry})
	// Any entry at all turns a null list of containers into an empty one.
	match := plainImage().FindStringSubmatch(image.Name)
	if isFirst || match == nil {
		k.head.need(entry)
		return
	}
	if k.set.images == nil {
		k.set.images = map[string][]*piece{}
	}
	k.set.images[match[1]] = append(k.set.images[match[1]], entry)
}

// literal returns the one text that a selector's pattern matches, or "".
func literal(pattern string) string {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return ""
	}
	if text, complete := compiled.LiteralPrefix(); complete {
		return text
	}
	return ""
}

// target has an entry built with the objects that a selector may match.
func (k *kustomizationFile) target(entry *piece, selector *types.Selector) {
	if name := literal(selector.Name); name != "" {
		k.name(name).need(entry)
	} else {
		k.head.need(entry)
	}
}

func (k *kustomizationFile) patch(entry *piece, patch types.Patch) {
	k.whole = k.whole || patch.Options != nil && (patch.Options.AllowNameChange || patch.Options.AllowKindChange)
	f := k.files[patch.Path]
	if patch.Target != nil {
		k.target(entry, patch.Target)
	}
	if f.Mark == "" {
		k.operations(f.Data)
		entry.need(k.add(f.Name, f.Data, k.parse(f.Data), k.set))
		return
	}
	for _, object := range k.documents(f, entry) {
		p := k.add(f.Name, k.document(object), object, k.set, entry)
		subject := object.GetName()
		if patch.Target == nil {
			k.tie(p, subject)
		} else {
			entry.need(p)
			subject = cmp.Or(literal(patch.Target.Name), literal(patch.Target.Kind))
		}
		if object.Field("$patch") != nil {
			k.deleted[subject] = true
		}
	}
}

func (c *cutter) operations(text []byte) {
	var operations []struct{ Op, Path, From string }
	c.check(json.Unmarshal(text, &operations))
	for _, operation := range operations {
		if operation.Op != "test" {
			c.checkPath(strings.Split(operation.Path, "/")[1:])
		}
		if operation.Op == "move" {
			c.checkPath(strings.Split(operation.From, "/")[1:])
		}
		c.computesImages = c.computesImages || operation.From != "" && strings.Contains(operation.Path, "image")
	}
}

// checkPath leaves the request whole if setting a field may change which object it is.
func (c *cutter) checkPath(steps []string) {
	steps = strings.Fields(strings.Join(steps, " "))
	switch strings.Join(steps[:min(len(steps), 2)], ".") {
	case "", "apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace":
		c.whole = true
	}
}

func (c *cutter) checkFields(specs []types.FieldSpec) {
	for _, spec := range specs {
		c.checkPath(strings.Split(spec.Path, "/"))
	}
}

// transformers adds a file that [plan.addConfigs] wrote.
func (k *kustomizationFile) transformers(name string) {
	entry, f := addEntry(k, "transformers", name), k.files[name]
	k.head.need(entry)
	for _, text := range bytes.Split(f.Data, []byte("\n"+documentStart))[1:] {
		var config struct {
			Kind string
			types.Patch
			Replacements []types.Replacement
			FieldSpecs   []types.FieldSpec
		}
		k.check(typedyaml.Unmarshal(text, &config))
		p := k.add(f.Name, fmt.Appendf(nil, "%s%s\n", documentStart, text), k.parse(text), k.set, entry)
		switch config.Kind {
		case "PatchTransformer":
			k.patch(p, config.Patch)
		case "ReplacementTransformer":
			for _, replacement := range config.Replacements {
				k.replacement(p, replacement)
			}
		case "AnnotationsTransformer", "LabelTransformer":
			k.checkFields(config.FieldSpecs)
			k.head.need(p)
		default:
			k.whole = true
		}
	}
}

func (k *kustomizationFile) replacement(config *piece, replacement types.Replacement) {
	if source := replacement.Source; source != nil {
		k.whole = k.whole || source.Name == ""
		config.need(k.name(source.Name))
	}
	for _, target := range replacement.Targets {
		if target == nil || target.Select == nil || len(target.FieldPaths) == 0 { // the default is the name
			k.whole = true
			return
		}
		k.target(config, target.Select)
		for _, path := range target.FieldPaths {
			steps := utils.SmarterPathSplitter(path, ".")
			k.checkPath(steps)
			k.whole = k.whole || len(steps) == 2 && steps[1] == "annotations"
			k.computesImages = k.computesImages || strings.Contains(path, "image")
		}
	}
}
