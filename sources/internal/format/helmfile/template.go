package helmfile

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

// A text is some lines of a file.
type text struct {
	*filetext.Source
	linesBefore int
	lines       []string
}

func (t text) String() string { return strings.Join(t.lines, "") }

// A fault says why a text gave no document. It is a problem only if the text is YAML as it stands.
type fault struct {
	problem *policy.Problem
	kind    policy.DoubtKind
	reason  string
	at      filetext.Span
}

func (s *state) report(f *fault) {
	switch {
	case f.problem != nil:
		s.found.Problems = append(s.found.Problems, *f.problem)
	case s.steps <= evaluation.Max: // or else the limit has been reported
		s.leaveUnchecked(f.kind, f.reason, f.at)
	}
}

// nameOfHole returns what the first hole in a text stands for.
func (s *state) nameOfHole(text string) string {
	return strings.TrimSuffix(holes.Value(text, s.doubts).Unknown.ID().Ref, " of helmfile")
}

// render returns the document that a template gives.
func (s *state) render(t text, data *doctree.Node) (*doctree.Node, *fault) {
	output, fault := s.execute(t.String(), data, t.At(t.linesBefore+1, 0))
	if fault != nil {
		return nil, fault
	}
	return s.parse(t, output)
}

// execute runs a template that starts at a place. The child process has no files, so it asks for each that it reads.
func (s *state) execute(template string, data *doctree.Node, at filetext.Span) (string, *fault) {
	if !strings.Contains(template, "{{") {
		return template, nil
	}
	s.tree.Protect(at.Source.File, "it is a template")
	ctx, cancel := child.WithTimeLimit(context.Background())
	defer cancel()
	asked := request{Text: template, Data: data.AppendJSON(nil), Files: map[string]file{}, FirstHole: len(s.doubts)}
	for s.spend(at) {
		got, err := renderer.Run(ctx, asked)
		if limit, isPast := errors.AsType[limits.Limit](err); isPast {
			s.stop(limit, at)
		}
		if got.Wants != "" {
			asked.Files[got.Wants] = s.file(got.Wants)
			continue
		}
		for _, name := range got.Holes {
			s.hole(name, at)
		}
		at.Line += int32(max(got.FailedAt-1, 0))
		switch {
		case got.TurnsOn != "":
			return "", &fault{kind: policy.Unset, reason: "what it gives depends on " + s.nameOfHole(got.TurnsOn), at: at}
		case err != nil || got.FailedAt > 0:
			return "", &fault{kind: policy.NotRendered, reason: "its template fails in the environment " + s.environment, at: at}
		}
		return got.Text, nil
	}
	return "", &fault{}
}

func (s *state) file(written string) file {
	name := path.Join(s.dir, written)
	info, err := fs.Stat(s.tree.FS, name)
	if err != nil || path.IsAbs(written) {
		return file{}
	}
	if info.IsDir() {
		return file{Exists: true, IsDir: true}
	}
	source, err := s.tree.Source(name)
	if err != nil {
		return file{}
	}
	return file{Text: string(source.Text), Exists: true}
}

// parse returns the first document in the output of a text, with places in that text.
func (s *state) parse(t text, output string) (*doctree.Node, *fault) {
	isAsWritten := output == t.String()
	lines := t.align(output)
	place := func(in filetext.Span) filetext.Span {
		if isAsWritten {
			in.Source, in.Line = t.Source, in.Line+int32(t.linesBefore)
			return in
		}
		return t.At(lines[min(max(int(in.Line), 1), len(lines))-1], 0)
	}
	documents, errs := yamljson.ParseYAML(t.At(1, 0).Holds([]byte(output)))
	if len(errs) > 0 {
		errs[0].Span = place(errs[0].Span)
		if isAsWritten && !strings.Contains(output, "{{") {
			return nil, &fault{problem: new(errs[0].Problem())}
		}
		return nil, &fault{kind: policy.NotRendered, reason: "its template gives no YAML in the environment " + s.environment, at: errs[0].Span}
	}
	if len(documents) == 0 {
		return nil, nil
	}
	document := documents[0].Rewrite(func(n *doctree.Node) {
		n.Span = place(n.Span)
		if strings.Contains(n.Text, "ref+") && strings.Contains(n.Text, "://") {
			n.Text = s.hole("a secret store", n.Span)
		}
	})
	return document, nil
}

// align returns a line of the text for each line of its output: the next one with the same key, or else the one before.
func (t text) align(output string) []int {
	keyOf := func(line string) string {
		key, _, _ := strings.Cut(line, ":")
		return strings.TrimSpace(key)
	}
	byKey := map[string][]int{}
	for i, line := range t.lines {
		byKey[keyOf(line)] = append(byKey[keyOf(line)], t.linesBefore+i+1)
	}
	var aligned []int
	last := t.linesBefore
	for line := range strings.Lines(output) {
		if candidates := byKey[keyOf(line)]; len(candidates) > 0 && keyOf(line) != "" {
			next, _ := slices.BinarySearch(candidates, last+1)
			last = candidates[min(next, len(candidates)-1)] // a loop goes back
		}
		aligned = append(aligned, max(last, t.linesBefore+1))
	}
	return append(aligned, max(last, t.linesBefore+1))
}
