package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fargatelint/fargatelint/policy"
)

// mostNodes is as many boxes as can still be read.
const mostNodes = 24

type graph struct {
	ids   map[string]string
	lines []string
}

// node declares a box once, and returns its id. shape wraps the quoted label.
func (g *graph) node(shape, label string) string {
	if g.ids[label] == "" {
		g.ids[label] = fmt.Sprintf("n%d", len(g.ids))
		g.lines = append(g.lines, g.ids[label]+fmt.Sprintf(shape, `"`+mermaidText(label)+`"`))
	}
	return g.ids[label]
}

func (g *graph) edge(from, arrow, place string) {
	if line := from + " " + arrow + " " + g.node("([%s])", place); !slices.Contains(g.lines, line) {
		g.lines = append(g.lines, line)
	}
}

// mermaidText writes all punctuation but the plainest as Mermaid's character codes.
func mermaidText(text string) string {
	var out strings.Builder
	for _, c := range Printable(text) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" /-.", c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}

// writeMermaid draws where the workloads run, and where those that move ran.
// If that is too much it draws only the moves, and if they are too, nothing.
func writeMermaid(w *Writer, r *Report) {
	for _, whole := range []bool{true, false} {
		if g := r.graph(whole); len(g.ids) > 0 && len(g.ids) <= mostNodes {
			fold(w, "Diagram", func() { w.Printf("```mermaid\nflowchart LR\n  %s\n```\n\n", strings.Join(g.lines, "\n  ")) })
			return
		}
	}
}

func (r *Report) graph(whole bool) *graph {
	g := &graph{ids: map[string]string{}}
	in := func(cluster *policy.Cluster, label string) string {
		if id := r.clusterColumn(cluster); id != "" {
			return label + " in " + id
		}
		return label
	}
	moved := map[string]bool{}
	for _, m := range r.moves() {
		if len(g.ids) > mostNodes {
			return g
		}
		from := g.node("[%s]", in(m.cluster, m.subject))
		moved[from] = true
		g.edge(from, "-. before .->", in(m.cluster, m.before))
		g.edge(from, "== after ==>", in(m.cluster, m.after))
	}
	for row := range r.rows() {
		if !whole || len(g.ids) > mostNodes {
			break
		}
		if row.Class == policy.Unmatched || row.Finished() {
			continue
		}
		if from := g.node("[%s]", in(row.Cluster, row.OwnerSubject())); !moved[from] {
			g.edge(from, "-->", in(row.Cluster, destination(row.Workload, row.Placement, row.Cluster)))
		}
	}
	return g
}
