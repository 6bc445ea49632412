package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

var (
	chartSize  = limits.Limit{Name: "chart size", Max: 100 << 20, Unit: "bytes"}
	chartFiles = limits.Limit{Name: "chart files", Max: 20_000, Unit: "files"}
)

// A collector gathers a chart's files as Helm's loader would from a disk.
type collector struct {
	files []*archive.BufferedFile
	// dirs are the chart and those that it links to.
	dirs        []string
	size, count int
	absent      []absentDependency
	problems    []policy.Problem
	// warnings are about dependencies that were fetched all the same.
	warnings []*policy.Doubt
	// err is why it stopped, if it did.
	err error
}

// collected gathers the files once for all the releases of a chart. The caller must not change them.
func (c chartDir) collected() *collector {
	type key struct {
		dir     string
		askedAt filetext.Span
	}
	found, view := filetext.Once(c.tree, key{c.dir, c.askedAt}, func(view *filetext.Tree) *collector {
		chart, found := openChart(view, c.dir), &collector{}
		chart.askedAt = c.askedAt
		found.err = found.chart(chart, "", nil)
		return found
	})
	c.tree.DependOnView(view)
	return found
}

// chart adds a chart under prefix, and what "helm dependency build" would copy
// into it. above holds the charts that led here.
func (l *collector) chart(c chartDir, prefix string, above []string) error {
	if slices.Contains(above, c.dir) {
		return fmt.Errorf("the chart in %s depends on itself", c.title())
	}
	l.dirs = append(l.dirs, c.dir)
	rules := ignore.Empty()
	if source, err := c.tree.Source(path.Join(c.dir, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(source.Text)); err != nil {
			return fmt.Errorf("%s: %w", source.File, err)
		}
	}
	rules.AddDefaults()
	if err := l.directory(c, rules, ".", prefix); err != nil {
		return err
	}
	added := map[string]bool{}
	for _, dependency := range c.dependencies() {
		subchart, found := c.linked(dependency)
		if !found || added[subchart.dir] {
			continue
		}
		added[subchart.dir] = true
		if _, found := c.vendored(subchart.name()); found {
			l.dirs = append(l.dirs, subchart.dir)
		} else if err := l.chart(subchart, fmt.Sprintf("%scharts/linked-%d/", prefix, len(added)), append(above, c.dir)); err != nil {
			return err
		}
	}
	return l.fetchDependencies(c, prefix, append(above, c.dir))
}

func (l *collector) directory(c chartDir, rules *ignore.Rules, dir, prefix string) error {
	entries, err := fs.ReadDir(c.tree.FS, path.Join(c.dir, dir))
	for _, entry := range entries {
		if l.count++; l.count > chartFiles.Max {
			return chartFiles
		}
		name := path.Join(dir, entry.Name())
		info, err := fs.Stat(c.tree.FS, path.Join(c.dir, name)) // Helm follows links
		switch {
		case slices.Contains([]string{".git", ".terraform", "node_modules"}, entry.Name()):
			continue
		case err != nil:
		case rules.Ignore(name, info):
		case info.IsDir():
			err = l.directory(c, rules, name, prefix)
		case info.Mode().IsRegular():
			err = l.file(c.tree, path.Join(c.dir, name), prefix+name)
		default:
			err = fmt.Errorf("%s is not a regular file", path.Join(c.dir, name))
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (l *collector) file(tree *filetext.Tree, name, nameInChart string) error {
	data, err := readChartFile(tree, name, nameInChart)
	l.size += len(data)
	if l.size > chartSize.Max || errors.Is(err, limits.FileSize) {
		return chartSize
	}
	l.files = append(l.files, &archive.BufferedFile{Name: nameInChart, Data: data})
	return err
}

// readChartFile decodes the files that Helm parses, and leaves the others as they are.
func readChartFile(tree *filetext.Tree, name, nameInChart string) ([]byte, error) {
	base := path.Base(name)
	if !strings.Contains("/"+nameInChart, "/templates/") && base != "values.yaml" && base != "Chart.yaml" {
		return tree.Bytes(name)
	}
	source, err := tree.Source(name)
	if err != nil {
		return nil, err
	}
	return source.Text, nil
}
