package helm

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A stretch is the lines from one document marker to the next, and the template
// that its "# Source:" comment names.
type stretch struct {
	firstLine int
	template  string
}

// MapSources points the documents of "helm template" output at the templates
// that their "# Source:" comments name, and returns the charts so matched.
// A document stays where it is unless exactly one of chartDirs has its template.
func MapSources(tree *filetext.Tree, chartDirs func() []string, source *filetext.Source, docs []*doctree.Node) (claims []string) {
	if !bytes.Contains(source.Text, []byte("# Source: ")) || len(chartDirs()) == 0 {
		return nil
	}
	charts := map[string][]chartDir{}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(chartDirs()))) {
		c := openChart(tree, dir)
		charts[c.name()] = append(charts[c.name()], c)
	}
	stretches := findStretches(source)
	outlines := map[string]*outline{}
	for _, doc := range docs {
		name := templateOf(doc, stretches)
		if name == "" || doc.Span.Source != source {
			continue
		}
		if _, seen := outlines[name]; !seen {
			outlines[name] = nil
			chartName, _, _ := strings.Cut(name, "/")
			if c, found := onlyChartWith(charts[chartName], name); found {
				outlines[name] = newOutline(c.template(name))
				claims = append(claims, c.dir)
				for _, dependency := range c.dependencies() {
					if subchart, found := c.linked(dependency); found {
						claims = append(claims, subchart.dir)
					}
				}
			}
		}
		if outlines[name] != nil {
			outlines[name].place(doc)
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// Installed removes from docs those that "helm template" prints and an install does not create, such as tests.
func Installed(source *filetext.Source, docs []*doctree.Node) (kept []*doctree.Node, removed bool) {
	stretches := findStretches(source)
	kept = slices.DeleteFunc(docs, func(doc *doctree.Node) bool {
		installed, _ := isInstalled(doc, input.Hooks{})
		return templateOf(doc, stretches) != "" && !installed
	})
	return kept, len(kept) < len(docs)
}

// templateOf returns what a document's "# Source:" comment names, or "".
func templateOf(doc *doctree.Node, stretches []stretch) string {
	after := sort.Search(len(stretches), func(i int) bool { return stretches[i].firstLine > int(doc.Span.Line) })
	if after == 0 {
		return ""
	}
	return stretches[after-1].template
}

func onlyChartWith(charts []chartDir, template string) (chartDir, bool) {
	charts = slices.DeleteFunc(slices.Clone(charts), func(c chartDir) bool {
		source, at := c.template(template)
		isDependency := at != c.span()
		return source == nil && !isDependency
	})
	if len(charts) != 1 {
		return chartDir{}, false
	}
	return charts[0], true
}

func findStretches(source *filetext.Source) []stretch {
	number := source.LinesBefore
	stretches := []stretch{{firstLine: number + 1}}
	for line := range bytes.Lines(source.Text) {
		number++
		if bytes.HasPrefix(line, []byte("---")) {
			stretches = append(stretches, stretch{firstLine: number})
		} else if name, found := bytes.CutPrefix(line, []byte("# Source: ")); found && stretches[len(stretches)-1].template == "" {
			stretches[len(stretches)-1].template = string(bytes.TrimSpace(name))
		}
	}
	return stretches
}
