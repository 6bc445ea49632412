package manifest

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/randfill"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

var filledTypes = []reflect.Type{
	reflect.TypeFor[object[appsv1.StatefulSetSpec]](), reflect.TypeFor[object[batchv1.CronJobSpec]](),
	reflect.TypeFor[object[corev1.PodSpec]](), reflect.TypeFor[corev1.PersistentVolume](),
}

// fillsAlike reports whether fill took a tree, and fails if the decoder reads it otherwise.
func fillsAlike(t *testing.T, kind reflect.Type, root *doctree.Node) bool {
	got, want, text := reflect.New(kind), reflect.New(kind), root.AppendJSON(nil)
	if !fill(got.Elem(), root) {
		return false
	}
	if err := json.Unmarshal(text, want.Interface(), decodeOptions); err != nil || !reflect.DeepEqual(got.Interface(), want.Interface()) {
		t.Fatalf("%s: %v\n got %+v\nwant %+v", text, err, got, want)
	}
	return true
}

func FuzzFill(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("f", []byte(text)))
		for _, root := range documents {
			for _, kind := range filledTypes {
				fillsAlike(t, kind, doctree.Placeholders(root))
			}
		}
	})
}

// Random objects are all taken. With one value swapped for another, they are read as the decoder reads them, or declined.
func TestFillAgreesOnRandomObjects(t *testing.T) {
	parse := func(text []byte) *doctree.Node {
		documents, err := yamljson.ParseJSON(filetext.NewSource("f", text))
		if err != nil {
			t.Fatal(err)
		}
		return documents[0]
	}
	others := parse([]byte(`[null, true, "true", 1, -1, 1.5, 3000000000, "1", "x", "1e9999", [], [null], {}, {"a": null}]`)).Children
	random, declined := rand.New(rand.NewPCG(1, 2)), 0
	for seed := range 200 {
		kind := filledTypes[seed%len(filledTypes)]
		object := reflect.New(kind).Interface()
		randfill.NewWithSeed(int64(seed)).NilChance(0.5).NumElements(0, 1).SkipFieldsWithPattern(regexp.MustCompile("FieldsV1")).Fill(object)
		text, err := json.Marshal(object, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			t.Fatal(err)
		}
		root := parse(text)
		if !fillsAlike(t, kind, root) {
			t.Fatalf("%s was declined", text)
		}
		var nodes []*doctree.Node
		root.Walk(func(n *doctree.Node) { nodes = append(nodes, n) })
		for range 10 {
			n := nodes[random.IntN(len(nodes))]
			was := *n
			if *n = *others[random.IntN(len(others))].Keyed(n.Key); !fillsAlike(t, kind, root) {
				declined++
			}
			*n = was
		}
	}
	if declined < 500 || declined > 1800 {
		t.Errorf("%d of 2000 changed objects were declined", declined)
	}
}
