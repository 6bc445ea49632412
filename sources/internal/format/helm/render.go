// Package helm renders charts with Helm's own loader and engine, and points
// what comes out at the templates.
//
// The engine runs in a child process: engine.go, standins.go, functions.go, calls.go,
// uses.go and needs.go are that side. It knows no unknowns, so a release that has some is rendered
// with several stand-ins for each, and whatever differs is unknown.
package helm

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// Render returns the manifests of a release as documents. For a chart that is
// not in the tree it returns one workload, of which only the namespace is known.
func Render(ctx context.Context, tree *filetext.Tree, release input.Release) input.Result {
	release.AssumedNamespace = cmp.Or(release.AssumedNamespace, "default")
	if !IsChart(tree, release.Chart) {
		return absent(release)
	}
	chart := openChart(tree, release.Chart).askedBy(release.At)
	isDeclared := release.At.Source != nil
	release.At = cmp.Or(release.At, chart.span())
	x := &exploration{chart: chart, values: newEncoder(false, chart.title(), release.At)}
	var result input.Result
	release.Values = append(ReadValueFiles(tree, release, &result), release.Values...)
	files, err := x.collect(release.NoDefaults, &result)
	if chart.metadata.Scalar("type") == "library" {
		return result
	}
	if err != nil {
		x.fail(err, release, &result)
		return result
	}
	x = x.withValues(files, release)

	limited, cancel := child.WithTimeLimit(ctx)
	defer cancel()
	open := x.values.anything
	if open == nil {
		err := x.start(limited)
		// A declared release has all its values, so one that it lacks is a fault.
		if err != nil && !isDeclared {
			x, err = x.supplyValues(limited, release, err)
			release.Uncertain = cmp.Or(release.Uncertain, x.lacksValues(release))
		}
		if err != nil {
			x.fail(err, release, &result)
			return result
		}
		x.attachTracer(ctx, release)
		open = x.vary(limited)
	}
	if open != nil {
		workload := Opaque(release, cmp.Or(x.chart.name(), x.first.Chart), open)
		workload.Pod.UnknownSettings = []*policy.Doubt{open}
		result.Workloads = append(result.Workloads, workload)
		return result
	}
	if !x.combine(limited) {
		result.Unchecked = append(result.Unchecked, untriedCombinations(cmp.Or(release.Origin, x.chart.title()), release.At))
	}
	x.report(release, &result)
	return result
}

// withValues returns a new exploration of the same chart, whose files are in a request, with the values of a release.
func (x *exploration) withValues(files request, release input.Release) *exploration {
	files = request{Files: files.Files, Archive: files.Archive}
	next := &exploration{chart: x.chart, absent: x.absent, values: newEncoder(false, x.chart.title(), release.At)}
	next.request = next.values.encode(files, release)
	next.masked = newEncoder(true, x.chart.title(), release.At).encode(files, release)
	return next
}

// IsChart reports whether a name in the tree is a chart's directory or archive.
func IsChart(tree *filetext.Tree, name string) bool {
	if name == "" {
		return false
	}
	info, err := fs.Stat(tree.FS, name)
	if err == nil && info.IsDir() {
		info, err = fs.Stat(tree.FS, path.Join(name, "Chart.yaml"))
	}
	return err == nil && info.Mode().IsRegular()
}

func absent(release input.Release) input.Result {
	name := remote.Redact(cmp.Or(release.RemoteChart, remote.Shown(release.Chart)))
	why := &policy.Doubt{
		Kind: policy.Remote, Ref: "chart " + name,
		Cause: "the chart " + name + " is not in the repository", Remedy: cmp.Or(release.Remedy, PipeRemedy), Origin: release.At,
	}
	if release.RemoteChart == "" {
		why.Remedy = "correct its path, or " + PipeRemedy
		return input.Result{Unresolved: []*policy.Doubt{why}}
	}
	return input.Result{Workloads: []*policy.Workload{Opaque(release, path.Base(name), cmp.Or(release.NotFetched, why))}}
}

// Opaque returns the one workload that stands for a release that cannot be rendered.
func Opaque(release input.Release, chartName string, why *policy.Doubt) *policy.Workload {
	if release.Name.Is("") {
		release.Name = policy.Known(chartName)
	}
	if other := release.TemplateNamespace; !other.Is("") && (!other.IsKnown() || !release.Namespace.Is(other.Text)) {
		release.Namespace = policy.Value{Unknown: why} // the templates choose between the two
	}
	workload := release.Opaque("HelmRelease", release.Name, why, release.At)
	if release.Namespace.Is("") {
		workload.Namespace = policy.Known(release.AssumedNamespace)
		workload.Doubts = workload.Doubts.With(policy.AssumedNamespace(release.AssumedNamespace))
	}
	return workload
}

// collect returns a request that holds the chart, and claims what went into it.
func (x *exploration) collect(noDefaults bool, result *input.Result) (request, error) {
	c := x.chart
	result.Claims = append(result.Claims, c.dir)
	if info, err := fs.Stat(c.tree.FS, c.dir); err == nil && !info.IsDir() {
		packed, err := c.tree.Bytes(c.dir)
		return request{Archive: packed}, err
	}
	found := c.collected()
	result.Claims = append(result.Claims, found.dirs[1:]...)
	x.absent, result.Problems = found.absent, append(result.Problems, found.problems...)
	result.Unresolved = append(result.Unresolved, found.warnings...)
	return request{Files: slices.DeleteFunc(slices.Clone(found.files), func(file *archive.BufferedFile) bool {
		return noDefaults && file.Name == "values.yaml"
	})}, found.err
}

func (x *exploration) report(release input.Release, result *input.Result) {
	result.Releases = x.describedDependencies(release)
	result.Unresolved = append(result.Unresolved, x.missing(result.Releases)...)
	for _, name := range slices.Sorted(maps.Keys(x.documents)) {
		for _, root := range x.documents[name] {
			if root.Scalar("kind") == "" {
				result.Unresolved = append(result.Unresolved, cmp.Or(root.Get("kind").FirstUnknown(), &policy.Doubt{
					Kind: policy.NotRendered, Ref: name,
					Cause: name + " renders an object that has no kind", Remedy: valuesRemedy, Origin: root.Span,
				}))
				continue
			}
			document := input.Document{Root: kinds.WithoutSecretType(root), Context: release.Context}
			document.Uncertain = cmp.Or(document.Uncertain, x.uncertain[root], hookOf(root).Value().Unknown)
			if release.Namespace.Is("") && release.TemplateNamespace.Is("") {
				forgetNamespace(root, release.AssumedNamespace)
			}
			result.Documents = append(result.Documents, document)
		}
	}
	result.Documents = Created(release, result.Documents)
}

// forgetNamespace removes a namespace that the template only took from the
// assumed one, so that findings can still say that it was assumed.
func forgetNamespace(root *doctree.Node, assumed string) {
	namespace := root.Get("metadata", "namespace")
	if !namespace.Value().Is(assumed) {
		return
	}
	line := string(namespace.Span.Source.Line(int(namespace.Span.Line)))
	if strings.Contains(line, assumed) && !strings.Contains(line, "{{") {
		return
	}
	metadata := root.Get("metadata")
	metadata.Children = slices.DeleteFunc(metadata.Children, func(member *doctree.Node) bool { return member == namespace })
}
