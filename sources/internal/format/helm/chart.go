package helm

import (
	"cmp"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A chartDir is a chart's directory in the tree.
type chartDir struct {
	tree *filetext.Tree
	dir  string
	// metadata is Chart.yaml, or nil if that is malformed.
	metadata *doctree.Node
	// subcharts returns those in charts/, by name.
	subcharts func() map[string]chartDir
	// askedAt is set for a fetched chart, and stands for every place in it.
	askedAt filetext.Span
}

func openChart(tree *filetext.Tree, dir string) chartDir {
	return chartDir{
		tree: tree, dir: dir, metadata: yamljson.FirstDocument(tree, path.Join(dir, "Chart.yaml")),
		subcharts: sync.OnceValue(func() map[string]chartDir { return readSubcharts(tree, path.Join(dir, "charts")) }),
	}
}

func (c chartDir) name() string { return c.metadata.Scalar("name") }

// askedBy returns the chart as it is when a line asks for it.
func (c chartDir) askedBy(at filetext.Span) chartDir {
	if remote.IsFetched(c.dir) {
		c.askedAt = at.Fetched()
	}
	return c
}

// title names the chart in a message.
func (c chartDir) title() string {
	if remote.IsFetched(c.dir) {
		return failure.OneLine(cmp.Or(c.name(), remote.Shown(c.dir)))
	}
	return c.dir
}

// span returns the place that stands for the whole chart.
func (c chartDir) span() filetext.Span {
	if c.askedAt.Source != nil {
		return c.askedAt
	}
	if name := c.metadata.Get("name"); name != nil {
		return name.Span
	}
	if source, err := c.tree.Source(path.Join(c.dir, "Chart.yaml")); err == nil {
		return source.At(1, 0)
	}
	return filetext.NewSource(c.dir, nil).At(1, 0)
}

func (c chartDir) dependencies() []*doctree.Node {
	if listed := c.metadata.Get("dependencies"); listed != nil {
		return listed.Items()
	}
	return yamljson.FirstDocument(c.tree, path.Join(c.dir, "requirements.yaml")).Get("dependencies").Items()
}

// vendored returns the subchart of the given name in charts/. One that is packed
// is found too, but has no metadata.
func (c chartDir) vendored(name string) (chartDir, bool) {
	subchart, found := c.subcharts()[name]
	return subchart, found
}

var archiveName = lazy.Regexp(`^(.+?)-v?\d+\.\d+.*\.tgz$`)

func readSubcharts(tree *filetext.Tree, dir string) map[string]chartDir {
	subcharts := map[string]chartDir{}
	entries, _ := fs.ReadDir(tree.FS, dir)
	for _, entry := range entries {
		subchart := openChart(tree, path.Join(dir, entry.Name()))
		if packed := archiveName().FindStringSubmatch(entry.Name()); packed != nil {
			subcharts[packed[1]] = subchart
		} else if subchart.metadata != nil {
			subcharts[subchart.name()] = subchart
		}
	}
	return subcharts
}

// linked returns the chart that a dependency names by a file:// path.
func (c chartDir) linked(dependency *doctree.Node) (chartDir, bool) {
	relative, found := strings.CutPrefix(dependency.Scalar("repository"), "file://")
	if !found || path.IsAbs(relative) {
		return chartDir{}, false
	}
	subchart := openChart(c.tree, path.Join(c.dir, relative)).askedBy(c.askedAt)
	return subchart, subchart.metadata != nil
}

// AddLinked adds to dirs the charts that the one in dir depends on by a file://
// path, directly or through others.
func AddLinked(tree *filetext.Tree, dir string, dirs map[string]bool) {
	chart := openChart(tree, dir)
	for _, dependency := range chart.dependencies() {
		if subchart, found := chart.linked(dependency); found && !dirs[subchart.dir] && len(dirs) <= chartFiles.Max {
			dirs[subchart.dir] = true
			AddLinked(tree, subchart.dir, dirs)
		}
	}
}

// template finds the file that Helm calls name, such as
// "shop/charts/cache/templates/pod.yaml". If it is in an archive or is not
// there, the source is nil, and the span is the nearest place.
func (c chartDir) template(name string) (*filetext.Source, filetext.Span) {
	_, name, _ = strings.Cut(name, "/")
	if !fs.ValidPath(name) || c.askedAt.Source != nil {
		return nil, c.span()
	}
	rest, inSubchart := strings.CutPrefix(name, "charts/")
	if !inSubchart {
		source, err := c.tree.Source(path.Join(c.dir, name))
		if err != nil {
			return nil, c.span()
		}
		c.tree.Protect(source.File, "it is a Helm template")
		return source, source.At(1, 0)
	}
	subName, _, _ := strings.Cut(rest, "/")
	at := c.span()
	for _, dependency := range c.dependencies() {
		if dependency.Scalar("alias") == subName || dependency.Scalar("name") == subName {
			if subchart, found := c.linked(dependency); found {
				return subchart.template(rest)
			}
			subName, at = dependency.Scalar("name"), dependency.Span
			if c.tree.CanFetch() {
				at = at.Fetched()
			}
			break
		}
	}
	if subchart, _ := c.vendored(subName); subchart.metadata != nil {
		return subchart.template(rest)
	}
	return nil, at
}
