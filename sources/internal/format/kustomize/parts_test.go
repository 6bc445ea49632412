package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

func planOf(t *testing.T, archive string) (*plan, *doctree.Node) {
	t.Helper()
	p := &plan{tree: treeOf(archive), top: "prod", configMaps: map[string]bool{}}
	k, why := p.load("prod", &doctree.Node{})
	if why != nil {
		t.Fatalf("%s\n%s", trouble(p.result), archive)
	}
	p.request.Root = strings.TrimPrefix((&scope{plan: p, dir: "prod", above: []string{"prod"}}).rewrite(k), "../")
	return p, k
}

// compareParts builds an overlay whole and in parts. It returns the objects or the reason, and whether the parts gave them.
func compareParts(t *testing.T, archive string, size int) (outcome string, inParts bool) {
	t.Helper()
	p, k := planOf(t, archive)
	describe := func(output []byte, err error) string {
		if err == nil {
			return string(output)
		}
		p.fail(err, k)
		why := p.result.Unresolved[len(p.result.Unresolved)-1]
		if strings.Contains(why.Cause, "updating name reference") {
			return "does not build: updating name reference" // the library takes the objects in no fixed order
		}
		return fmt.Sprint(why.Origin.Locate().File, ": ", why.Cause)
	}
	want := describe(buildWhole(p.request))
	g := cut(p.request)
	if g == nil {
		return want, false
	}
	output, err := g.build(g.parts(size))
	if errors.Is(err, errWhole) {
		return want, false
	}
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(describe(output, err), "\n")); diff != "" {
		t.Fatalf("-whole +in parts:\n%s\n%s", diff, archive)
	}
	return want, true
}

// Each of these has objects that depend on each other in one way. Parts of one object show whether we know it.
func TestWhatTiesObjectsTogether(t *testing.T) {
	const (
		prod    = "-- prod/kustomization.yaml --\nresources: [a.yaml]\n"
		objects = "\n-- prod/a.yaml --\n"
		pod     = "---\n{apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {serviceAccountName: sa, initContainers: null, containers: [{name: c, image: 'r.io/one:1'}]}}\n"
		account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: sa}}\n"
		other   = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: x-y, annotations: {a: x-z, b: two}}}\n"
		binding = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: sa, namespace: shop}]}\n"
		inShop  = "---\n{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: shop}}\n"
		patch   = "patches: [{target: {name: %s}, patch: '[%s]'}]"
		replace = "replacements: [{source: {name: x-y, fieldPath: metadata.annotations.%s}, targets: [{select: {name: pod}, fieldPaths: [%s], options: {%s}}]}]"
	)
	f := fmt.Sprintf
	for name, c := range map[string]struct {
		files, want string
		inParts     bool
	}{
		"reference":          {prod + "namePrefix: p-" + objects + pod + account, `"serviceAccountName":"p-sa"`, true},
		"patched reference":  {prod + "namePrefix: p-\n" + f(patch, "pod", "{op: add, path: /spec/serviceAccountName, value: x-y}") + objects + pod + other, `"serviceAccountName":"p-x-y"`, true},
		"composed reference": {prod + "namePrefix: p-\n" + f(replace, "a, options: {delimiter: '-'}", "spec.serviceAccountName", "delimiter: '-', index: -1") + objects + strings.Replace(pod, "Name: sa", "Name: w", 1) + other + strings.Replace(account, "name: sa", "name: x-w", 1), `"serviceAccountName":"p-x-w"`, true},
		"image from a file":  {prod + "images: [{name: z}, {name: two, newTag: '2'}]\ncomponents: [c]\n-- prod/c/kustomization.yaml --\nkind: Component\nconfigMapGenerator: [{name: x-y, literals: [b=two]}]\n" + strings.Replace(f(replace, "b", "spec.containers.0.image", ""), "metadata.annotations", "data", 1) + objects + pod, `"image":"two:2"`, true},
		"images in turn":     {prod + "images: [{name: z}, {name: r.io/one, newName: two}, {name: two, newTag: '2'}, {name: 't.*', newName: three}]" + objects + pod + account, `"image":"three:2"`, true},
		"image for no one":   {prod + "images: [{name: z, newTag: '2'}]" + objects + pod + account, `"initContainers":[]`, true},
		"var":                {prod + "namePrefix: p-\nvars: [{name: V, objref: {apiVersion: v1, kind: Pod, name: pod}, fieldref: {fieldPath: spec.serviceAccountName}}]" + objects + strings.Replace(other, "two", "$(V)", 1) + pod + account, `"b":"p-sa"`, true},
		"subject moved":      {prod + "namespace: shop\nnamePrefix: p-" + objects + binding + account, `"name":"p-sa","namespace":"shop"}]`, true},
		"subject not moved":  {prod + "namespace: shop\nnamePrefix: p-\npatches: [{patch: '{$patch: delete, apiVersion: v1, kind: Service, metadata: {name: s1, namespace: shop}}'}]" + objects + binding + account + f(inShop, "s1") + f(inShop, "s2"), `"name":"sa","namespace":"shop"}]`, true},
		"same id":            {prod + objects + account + pod + account, "already registered id", true},
		"same namespace":     {prod + "namespace: shop" + objects + "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: b}}", "ID conflict", true},
		"no target":          {prod + "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: gone}}'}]" + objects + pod + account, "no resource matches", true},
		"first fault":        {prod + "replicas: [{name: pod, count: 1}]\n" + f(patch, "sa", "{op: remove, path: /spec}") + objects + pod + account, "nonexistent", true},
		"renamed":            {prod + "namePrefix: p-\n" + f(patch, "x-y", "{op: replace, path: /metadata/name, value: sa}") + objects + pod + other, `"serviceAccountName":"p-sa"`, false},
		"replaced":           {prod + "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: pod, annotations: {$patch: replace}}}'}]" + objects + pod + account, `"name":"pod"`, false},
		"our mark":           {prod + f(patch, "pod", "{op: copy, from: /kind, path: /metadata/annotations/"+strings.Replace(pieceMark, "/", "~1", 1)+"}") + objects + pod + account, `"name":"pod"`, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got, inParts := compareParts(t, c.files, 1); !strings.Contains(got, c.want) || inParts != c.inParts {
				t.Errorf("in parts: %v, got %s\nwant %s", inParts, got, c.want)
			}
		})
	}
}

func TestPartsStaySmall(t *testing.T) {
	const apps = 200
	var objects, patches, images, replicas strings.Builder
	for i := range apps {
		// Each app spells the name of the next, and all share one ConfigMap.
		fmt.Fprintf(&objects, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: a%d}, spec: {template: {spec: {containers: "+
			"[{name: c, image: r.io/a%[1]d, args: [a%d], envFrom: [{configMapRef: {name: shared}}]}]}}}}\n", i, i+1)
		fmt.Fprintf(&patches, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: a%d}, spec: {paused: true}}\n", i)
		fmt.Fprintf(&images, "{name: r.io/a%d, newTag: v2},", i)
		fmt.Fprintf(&replicas, "{name: a%d, count: 2},", i)
	}
	archive := fmt.Sprintf("-- prod/kustomization.yaml --\n{resources: [a.yaml], namePrefix: p-, configMapGenerator: [{name: shared}], patches: [{path: p.yaml}], "+
		"images: [%s], replicas: [%s]}\n-- prod/a.yaml --\n%s-- prod/p.yaml --\n%s", &images, &replicas, &objects, &patches)
	p, _ := planOf(t, archive)
	g := cut(p.request)
	parts := g.parts(partSize)
	for _, part := range parts {
		if _, all := g.around(part); len(all) > len(g.pieces)/5 {
			t.Errorf("a part has %d of the %d pieces", len(all), len(g.pieces))
		}
	}
	if !g.saves(parts) {
		t.Error("the parts are not used")
	}
	expect(t, built(t, archive, apps+1).Documents[apps-1].Root, map[string]string{
		"metadata.name":               "p-a199 prod/a.yaml:400",
		"spec.paused":                 "true prod/p.yaml:400",
		"spec.replicas":               "2 prod/kustomization.yaml:1",
		"pod.spec.containers.0.image": "r.io/a199:v2 prod/a.yaml:400",
	})
}

func TestPartsEqualTheWhole(t *testing.T) {
	const seeds = 30
	var sound, faulty int
	for seed := range uint64(seeds) {
		r := &randomOverlay{Rand: rand.New(rand.NewPCG(seed, 0))}
		r.kustomization("prod", 2, nil)
		switch outcome, inParts := compareParts(t, r.archive.String(), 1+r.IntN(6)); {
		case inParts && strings.Contains(outcome, "does not build"):
			faulty++
		case inParts:
			sound++
		}
	}
	if sound < seeds/3 || faulty < seeds/10 {
		t.Errorf("of %d overlays, only %d built and %d failed in parts", seeds, sound, faulty)
	}
}

// A randomOverlay takes its words from so few that they often meet.
type randomOverlay struct {
	*rand.Rand
	archive strings.Builder
	files   int
}

// A randomObject is how a kustomization may refer to one.
type randomObject struct{ apiVersion, kind, name, namespace string }

func (r *randomOverlay) pick(words ...string) string { return words[r.IntN(len(words))] }

func (r *randomOverlay) name() string {
	return r.pick("", "", "", "", "p-", "q-") + r.pick(strings.Fields("a b c d e f g h i j k l shop")...) + r.pick("", "", "", "", "", "-s")
}

// fill gives each of $N, $S and $I a random name, namespace and image.
func (r *randomOverlay) fill(text string) string {
	for strings.Contains(text, "$N") || strings.Contains(text, "$S") || strings.Contains(text, "$I") {
		text = strings.Replace(text, "$N", r.name(), 1)
		text = strings.Replace(text, "$S", r.pick("default", "shop", "ops"), 1)
		text = strings.Replace(text, "$I", r.pick("one", "two", "r.io/one", "r.io/x/three", "r.io:5000/four"), 1)
	}
	return text
}

func (r *randomOverlay) file(text string) string {
	r.files++
	fmt.Fprintf(&r.archive, "-- f%d.yaml --\n%s\n", r.files, r.fill(text))
	return fmt.Sprintf("../f%d.yaml", r.files)
}

func (o randomObject) with(metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: '%s', %s}, %s}", o.apiVersion, o.kind, o.name, o.namespace, metadata, rest)
}

func (r *randomOverlay) object() (randomObject, string) {
	const workload = "spec: {template: {spec: {serviceAccountName: $N, containers: [{name: c, image: '$I:1', args: [$(V)], envFrom: [{configMapRef: {name: $N}}, {secretRef: {name: $N}}]}], " +
		"volumes: [{name: v, persistentVolumeClaim: {claimName: $N}}]}}}"
	parts := strings.SplitN(r.pick(
		"apps/v1 Deployment "+workload, "apps/v1 Deployment "+workload, "apps/v1 StatefulSet "+workload,
		"v1 ServiceAccount imagePullSecrets: [{name: $N}]", "v1 ServiceAccount ", "v1 Service ", "v1 ConfigMap data: {k: $N}", "v1 Secret ",
		"v1 PersistentVolumeClaim spec: {storageClassName: $N}", "storage.k8s.io/v1 StorageClass ", "example.com/v1 Thing spec: {a: $N}",
		"networking.k8s.io/v1 Ingress spec: {defaultBackend: {service: {name: $N}}}",
		"rbac.authorization.k8s.io/v1 Role rules: [{resourceNames: [$N, $N]}]",
		"rbac.authorization.k8s.io/v1 "+r.pick("RoleBinding", "ClusterRoleBinding")+" subjects: [{kind: ServiceAccount, name: $N, namespace: $S}, {kind: ServiceAccount, name: $N, namespace: $S}]",
		r.pick("v1 Namespace ", "apiextensions.k8s.io/v1 CustomResourceDefinition ", "v1 Service "),
	), " ", 3)
	o := randomObject{parts[0], parts[1], r.name(), r.fill(r.pick("", "", "$S"))}
	local := r.pick("annotations: {config.kubernetes.io/local-config: 'true'}", "", "", "", "", "", "", "", "", "")
	return o, o.with("labels: {app: $N}, "+local, parts[2])
}

// kustomization writes one, or a component for the given objects, and returns the objects that it has.
func (r *randomOverlay) kustomization(dir string, depth int, objects []randomObject) []randomObject {
	fields := map[string][]string{}
	add := func(list, format string, args ...any) {
		fields[list] = append(fields[list], r.fill(fmt.Sprintf(format, args...)))
	}
	text := ""
	if objects != nil {
		text = "kind: Component\n"
	}
	for i := range 1 + r.IntN(3) {
		if inner := fmt.Sprint(dir, i); depth > 0 && r.IntN(2) == 0 {
			objects = append(objects, r.kustomization(inner, depth-1, nil)...)
			add("resources", "../%s", inner)
			continue
		}
		var documents []string
		for range 1 + r.IntN(5) {
			o, document := r.object()
			objects, documents = append(objects, o), append(documents, document)
		}
		add("resources", "%s", r.file(strings.Join(documents, "\n---\n")))
	}
	for range r.IntN(3) {
		o := randomObject{"v1", "ConfigMap", r.name(), ""}
		add("configMapGenerator", "{name: %s, envs: [%s]}", o.name, r.file("k=$N"))
		objects = append(objects, o)
	}
	if depth > 0 && r.IntN(4) == 0 {
		objects = r.kustomization(dir+"c", 0, slices.Clone(objects))
		add("components", "../%sc", dir)
	}
	for range r.IntN(7) {
		o := objects[r.IntN(len(objects))]
		if r.IntN(25) == 0 {
			o.name = r.name()
		}
		target := r.pick("{name: "+o.name+"}", "{name: $N}", "{kind: "+o.kind+"}", "{name: '[a-d].*'}", "{labelSelector: app=$N}")
		switch choice := r.IntN(14); {
		case choice < 2:
			add("patches", "{path: %s}", r.file(o.with("labels: {app: $N}", "")+"\n---\n"+objects[0].with("", "extra: $N")))
		case choice == 2:
			add("patches", "{path: %s, target: %s}", r.file(o.with("", r.pick("$patch: delete", "spec: {template: {spec: {serviceAccountName: $N, containers: [{name: d, image: '$I'}]}}}"))), target)
		case choice == 3:
			add(r.pick("patches", "patchesJson6902"), "{path: %s, target: %s}", r.file("[{op: add, path: "+r.pick("/metadata/labels", "/data", "/spec")+", value: {k: $N}}]"), target)
		case choice == 4:
			add("secretGenerator", "{name: $N}")
		case choice == 5:
			add("replacements", "{source: {kind: %s, name: %s}, targets: [{select: %s, fieldPaths: [%s], options: {create: true}}]}",
				o.kind, o.name, target, r.pick("metadata.labels.app", "spec.template.spec.serviceAccountName", "data.k"))
		case choice == 6:
			add("vars", "{name: %s, objref: {apiVersion: %s, kind: %s, name: %s}}", r.pick("V", "W", "X"), o.apiVersion, o.kind, o.name)
		case choice == 7 && r.IntN(4) == 0:
			add("patches", "{path: %s, target: {name: %s}}", r.file("[{op: add, path: /metadata/"+r.pick("name", "namespace")+", value: $N}]"), o.name)
		case o.kind == "Deployment":
			add("replicas", "{name: %s, count: %d}", o.name, choice)
		case o.kind == "ConfigMap":
			add("configMapGenerator", "{name: %s, namespace: '%s', behavior: %s, literals: [m=$N]}", o.name, o.namespace, r.pick("merge", "replace"))
		default:
			add("images", "{name: '%s', %s}", r.pick("$I", "$I", "$I", ".*one"), r.pick("newName: '$I'", "newTag: $N"))
		}
	}
	for _, setting := range []string{"namespace: $S", "namePrefix: " + r.pick("p-", "q-"), "nameSuffix: -s", "commonLabels: {app: $N}",
		"commonAnnotations: {nginx.ingress.kubernetes.io/auth-secret: $N}"} {
		if r.IntN(3) == 0 {
			text += r.fill(setting) + "\n"
		}
	}
	for _, list := range slices.Sorted(maps.Keys(fields)) {
		text += list + ": [" + strings.Join(fields[list], ", ") + "]\n"
	}
	fmt.Fprintf(&r.archive, "-- %s/kustomization.yaml --\n%s", dir, text)
	return objects
}
