// Package plainfolder reads a folder that has no kustomization, as Argo CD and Flux deploy one.
package plainfolder

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// Read returns the objects that need no building, and the files and directories that are
// left for Kustomize. kustomizationIn gives the kustomization file of a directory, or "".
func Read(tree *filetext.Tree, folder input.Folder, kustomizationIn func(dir string) string) (result input.Result, toBuild []*doctree.Node) {
	if folder.Ignores == nil {
		folder.Ignores = func(string) *policy.Doubt { return nil }
	}
	deploy := func(name string, documents []*doctree.Node, context input.Context) {
		result.Claims = append(result.Claims, name)
		for _, document := range documents {
			result.Documents = append(result.Documents, input.Document{Root: document, Context: context})
		}
	}
	values := 0
	_ = fs.WalkDir(tree.FS, folder.Path, func(name string, entry fs.DirEntry, err error) error {
		relative := doctree.NewString(strings.TrimPrefix(name, folder.Path+"/"), folder.At)
		switch {
		case values > limits.DocumentValues.Max:
			result.Problems, toBuild = append(result.Problems, limits.DocumentValues.Problem(folder.At)), nil
			return fs.SkipAll
		case err != nil || name == folder.Path:
			// What cannot be read is not claimed, so discovery reports it.
		case entry.IsDir() && (!folder.Recurse || isSkipped(tree, name)):
			return fs.SkipDir
		case entry.IsDir() && kustomizationIn(name) != "":
			if folder.Ignores(kustomizationIn(name)) == nil {
				toBuild = append(toBuild, relative)
			}
			return fs.SkipDir
		case !entry.IsDir() && (folder.Selects == nil || folder.Selects(relative.Text)):
			if folder.EvaluatesJsonnet && path.Ext(name) == ".jsonnet" {
				tree.DependOn(name)
				result.Unchecked = append(result.Unchecked, jsonnet(name))
			}
			documents, isMalformed := objectsIn(tree, name)
			if isMalformed && folder.Ignores(name) == nil {
				result.Unparsed = append(result.Unparsed, name)
			}
			values += doctree.CountValues(documents...)
			if len(documents) == 0 {
				break
			}
			switch why := folder.Ignores(name); {
			case why != nil && slices.ContainsFunc(documents, hasPods):
				// They run only if something else applies the file.
				deploy(name, documents, input.Context{Uncertain: why})
			case why != nil:
				// It may hold profiles, so it is left to be read by itself.
			case folder.Kustomization != nil:
				toBuild = append(toBuild, relative)
			default:
				deploy(name, documents, folder.Context)
			}
		}
		return nil
	})
	return result, toBuild
}

func jsonnet(name string) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unsupported, Ref: name,
		Cause:  "Argo CD evaluates " + name + ", and Jsonnet is not read",
		Remedy: "pipe in what it gives: argocd app manifests NAME | fargatelint check . -",
		Origin: policy.Location{File: name, Line: 1, Column: 1, EndColumn: 2},
	}
}

func isSkipped(tree *filetext.Tree, dir string) bool {
	_, err := fs.Stat(tree.FS, path.Join(dir, "Chart.yaml"))
	return err == nil || strings.HasPrefix(path.Base(dir), ".") || path.Base(dir) == "node_modules"
}

func hasPods(document *doctree.Node) (found bool) {
	document.Walk(func(n *doctree.Node) { found = found || n.Key == "containers" })
	return found || operators.Find(document.Scalar("apiVersion"), document.Scalar("kind")) != nil
}

// objectsIn returns the objects of a file, or nothing if it holds anything else.
func objectsIn(tree *filetext.Tree, name string) (objects []*doctree.Node, isMalformed bool) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
		return nil, false
	}
	if info, err := fs.Stat(tree.FS, name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	source, err := tree.Source(name)
	if err != nil {
		return nil, false
	}
	documents, errs := yamljson.ParseYAML(source)
	if len(errs) > 0 || slices.ContainsFunc(documents, func(n *doctree.Node) bool { return n.Scalar("apiVersion") == "" || n.Scalar("kind") == "" }) {
		return nil, len(errs) > 0
	}
	return documents, false
}
