package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

var builder = child.Job[request, reply]{Name: "kustomize", Do: buildRequest}

func init() { builder.Serve() }

// A request is a made-up file system, and the directory in it to build.
type request struct {
	Files []file
	Root  string
	// HasSchema is set if the build replaces the library's global OpenAPI schema.
	HasSchema bool
}

// A file is one file of a request.
type file struct {
	Name string
	Data []byte
	// Mark is an annotation to add to each object in the file. Its value is the object's [identity].
	Mark string
}

// pointsIntoSchema reports whether f is a JSON patch or a configuration that may name a field in the schema of a custom resource.
func (f file) pointsIntoSchema() bool {
	return f.Mark == "" && bytes.Contains(f.Data, []byte(yamljson.SchemaKey))
}

// A reply holds the built objects as JSON, one a line, or else the library's error.
type reply struct {
	Objects []byte
	// Failure may quote a secret, and is shown only through [safeReason].
	Failure string
}

// buildRequest does what "kustomize build" does, in the child process.
func buildRequest(r request) (reply, error) {
	objects, err := runLibrary(r)
	if err != nil {
		return reply{Failure: err.Error()}, nil
	}
	var output []byte
	for _, object := range objects {
		line, err := toJSON(object)
		if err != nil {
			return reply{Failure: err.Error()}, nil
		}
		output = append(append(output, line...), '\n')
		if len(output) > child.Output.Max {
			return reply{}, child.Output
		}
	}
	return reply{Objects: output}, nil
}

// toJSON gives what the library's MarshalJSON does. That writes YAML and parses it again, which is needed only for an odd scalar.
func toJSON(object *resource.Resource) ([]byte, error) {
	var fields map[string]any
	if hasOddScalar(object.YNode()) || object.YNode().Decode(&fields) != nil {
		return object.MarshalJSON()
	}
	return json.Marshal(fields)
}

// hasOddScalar looks for one whose type may change when it is written, as a number in quotes does after a replacement.
func hasOddScalar(n *yaml.Node) bool {
	if n.Kind == yaml.ScalarNode && n.Tag != yaml.NodeTagString {
		return n.Value == "" || n.Style != 0 && n.Tag != ""
	}
	return slices.ContainsFunc(n.Content, hasOddScalar)
}

// markedTexts holds results of [file.marked], since most overlays share their bases. A child builds one overlay at a time.
var markedTexts struct {
	byFile map[[2]string][]byte
	size   int
}

func markedOnce(f file) []byte {
	const mostBytes = 16 << 20
	if f.Mark == "" {
		return f.Data
	}
	key := [2]string{f.Mark, string(f.Data)}
	if text, found := markedTexts.byFile[key]; found {
		return text
	}
	if markedTexts.byFile == nil || markedTexts.size > mostBytes {
		markedTexts.byFile, markedTexts.size = map[[2]string][]byte{}, 0
	}
	markedTexts.byFile[key] = f.marked()
	markedTexts.size += len(f.Data)
	return markedTexts.byFile[key]
}

func runLibrary(r request) ([]*resource.Resource, error) {
	if r.HasSchema {
		defer openapi.ResetOpenAPI()
	}
	files := filesys.MakeFsInMemory()
	for _, f := range r.Files {
		if err := files.WriteFile(filepath.FromSlash("/"+f.Name), markedOnce(f)); err != nil {
			return nil, err
		}
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(files, filepath.FromSlash("/"+r.Root))
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// marked returns a file's text with the marks. One that the library refuses is left for the build to report.
func (f file) marked() []byte {
	objects, err := f.objects()
	if err != nil {
		return f.Data
	}
	text, err := kio.StringAll(objects)
	if err != nil {
		return f.Data
	}
	return []byte(text)
}

// objects reads and marks a file with the library's own parser, to which an unquoted "yes" is a string.
func (f file) objects() ([]*yaml.RNode, error) {
	objects, err := provider.NewDefaultDepProvider().GetResourceFactory().RNodesFromBytes(f.Data)
	for _, object := range objects {
		err = cmp.Or(err, object.PipeE(yaml.SetAnnotation(f.Mark, identity(object.GetKind(), object.GetNamespace(), object.GetName()))))
	}
	return objects, err
}
