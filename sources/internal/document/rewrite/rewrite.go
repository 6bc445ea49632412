// Package rewrite turns a repair into the least edits to the YAML, JSON or HCL that spells its object.
package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// The reasons to refuse that all syntaxes share.
var (
	errNotSpelled = errors.New("it is not written out there, but made by a module, an add-on, an expression or another tool")
	errComputed   = errors.New("the field is computed, or has another type than Kubernetes gives it")
)

// A file is parsed once, for all its repairs.
type file struct {
	name    string
	source  *filetext.Source
	text    string
	newline string

	// One of these is set.
	yaml *yamlText
	hcl  *hclsyntax.Body

	// edits are those of the repair at hand.
	edits []edit
}

// An edit replaces text[start:end], which lies within one line.
type edit struct {
	start, end int
	text       string
}

// Patches returns a patch for each repair.
func Patches(tree *filetext.Tree, repairs []*policy.Repair) []policy.Patch {
	files := opener{tree: tree}
	patches := make([]policy.Patch, len(repairs))
	for i, repair := range repairs {
		at := policy.Locate(repair.Object.Source)
		f, err := files.open(at.File)
		if err == nil {
			patches[i], err = f.patch(at, repair)
		}
		if err != nil {
			patches[i] = policy.Patch{At: at, Refusal: err.Error()}
		}
	}
	return patches
}

// An opener parses each file once.
type opener struct {
	tree  *filetext.Tree
	files map[string]func() (*file, error)
}

func (o *opener) open(name string) (*file, error) {
	if o.files == nil {
		o.files = map[string]func() (*file, error){}
	}
	if o.files[name] == nil {
		o.files[name] = sync.OnceValues(func() (*file, error) { return open(o.tree, name) })
	}
	return o.files[name]()
}

// generated matches the comment that Helm puts on each document, and those with which other generators start a file.
var generated = lazy.Regexp(`\A(?:\s*(?:#|//|---).*\n)*?\s*(?:#|//).*(?i:do not (?:edit|modify)|generated (?:by|from)|@generated|auto-?generated)`)

func isRendered(name, text string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "# Source: ") && strings.Contains(line, "/templates/") {
			return true
		}
	}
	return strings.HasSuffix(name, ".k8s.yaml") && path.Base(path.Dir(name)) == "dist" || generated().MatchString(text[:min(len(text), 2048)])
}

func open(tree *filetext.Tree, name string) (*file, error) {
	isHCL := slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(name))
	protection := tree.Protection(name)
	if isHCL {
		protection = cmp.Or(protection, tree.Protection(path.Dir(name)))
	}
	if protection != "" {
		return nil, errors.New(protection)
	}
	draft, err := NewDraft(tree, name)
	if err != nil {
		return nil, err
	}
	source, decoded := draft.source, filetext.DecodeBytes(draft.Saved)
	f := &file{name: name, source: source, text: string(source.Text), newline: "\n"}
	switch {
	case !bytes.Equal(draft.Bytes(), draft.Saved):
		return nil, errors.New("it is not valid UTF-16")
	case isRendered(name, f.text):
		return nil, errors.New("it is generated, so change what it is made from")
	case strings.ContainsAny(f.text, "\u0085\u2028\u2029"):
		return nil, errors.New("it has Unicode line separators, which programs count differently")
	}
	if i := bytes.IndexAny(decoded, "\r\n"); i >= 0 && decoded[i] == '\r' {
		f.newline = "\r"
		if bytes.HasPrefix(decoded[i:], []byte("\r\n")) {
			f.newline = "\r\n"
		}
	}
	if isHCL {
		return f, f.parseHCL()
	}
	f.yaml, err = f.parseYAML(1, len(f.text))
	return f, err
}

func (f *file) patch(at policy.Location, repair *policy.Repair) (policy.Patch, error) {
	f.edits = nil
	if !isSpellable(repair.Set) {
		return policy.Patch{}, errors.New("the name or label has characters that Kubernetes refuses")
	}
	apply := f.repairHCL
	if f.yaml != nil {
		apply = f.yaml.repair
	}
	if err := apply(at, repair); err != nil {
		return policy.Patch{}, err
	}
	if len(f.edits) == 0 {
		return policy.Patch{}, errors.New("it is set there already, and something else overrides it")
	}
	patch := policy.Patch{At: at}
	for _, e := range f.edits {
		line := f.lineOf(e.start)
		before := f.text[f.source.LineStart(line):e.end]
		if strings.Contains(f.text[e.start:e.end], "\n") || strings.ContainsRune(before, utf8.RuneError) {
			return policy.Patch{}, errors.New("the value is on several lines, or its line is not valid Unicode")
		}
		end := utf8.RuneCountInString(before) + 1
		patch.Edits = append(patch.Edits, policy.Edit{
			Line: line, Column: end - utf8.RuneCountInString(f.text[e.start:e.end]), EndColumn: end, Text: strings.ReplaceAll(e.text, "\n", f.newline),
		})
	}
	return patch, nil
}

func (f *file) replace(start, end int, text string) {
	if f.text[start:end] != text {
		f.edits = append(f.edits, edit{start, end, text})
	}
}

func (f *file) insert(at int, text string) { f.replace(at, at, text) }

// putInQuotes keeps the value itself out of the edits, which reports print.
func (f *file) putInQuotes(start, end int) {
	f.insert(start, `"`)
	f.insert(end, `"`)
}

// insertBelow adds lines after the one that holds an offset.
func (f *file) insertBelow(at int, indent string, lines []string) {
	text := strings.Join(indented(indent, lines), "\n")
	if line := f.lineOf(at); line < f.lineOf(len(f.text)) {
		f.insert(f.source.LineStart(line+1), text+"\n")
	} else {
		f.insert(len(f.text), "\n"+text)
	}
}

func (f *file) lineOf(offset int) int { return f.source.LineOf(offset) }

func (f *file) offset(line, column int) int {
	offset := f.source.LineStart(line)
	for ; column > 1 && offset < len(f.text); column-- {
		_, width := utf8.DecodeRuneInString(f.text[offset:])
		offset += width
	}
	return offset
}

// before returns the part of a line that comes before an offset.
func (f *file) before(offset int) string { return f.text[f.source.LineStart(f.lineOf(offset)):offset] }

// indentAt returns the blanks with which the line of an offset starts.
func (f *file) indentAt(offset int) string {
	before := f.before(offset)
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

func (f *file) startsLine(offset int) bool { return f.before(offset) == f.indentAt(offset) }

func indented(indent string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = indent + line
	}
	return out
}

// A brackets is a collection whose entries are set apart by commas: JSON, flow YAML, or an HCL object, tuple or call.
type brackets struct {
	// open is the offset just past the opening bracket.
	open int
	// lastStart and lastEnd bound the last entry, and are 0 if there is none.
	lastStart, lastEnd int
	// optionalCommas is set if the end of a line sets entries apart too.
	optionalCommas bool
}

// addEntries appends to a collection, each entry on a line of its own if the last one is.
// spell returns the lines of each entry; it is given "" as the indentation if there is to be one line.
func (f *file) addEntries(b brackets, spell func(step string) [][]string) {
	if b.lastEnd == 0 || !f.startsLine(b.lastStart) {
		entries := strings.Join(slices.Concat(spell("")...), ", ")
		if b.lastEnd == 0 {
			f.insert(b.open, entries)
		} else {
			f.insert(b.lastEnd, ", "+entries)
		}
		return
	}
	indent := f.indentAt(b.lastStart)
	rest, _, _ := strings.Cut(f.text[b.lastEnd:], "\n")
	rest, hasComma := strings.CutPrefix(strings.TrimSpace(rest), ",")
	needsCommas := hasComma || !b.optionalCommas
	entries := spell(cmp.Or(strings.TrimPrefix(indent, f.indentAt(b.open)), "  "))
	for i, entry := range entries {
		if hasComma || needsCommas && i < len(entries)-1 {
			entry[len(entry)-1] += ","
		}
	}
	lines := slices.Concat(entries...)
	rest = strings.TrimSpace(rest)
	endsLine := rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "//")
	if !endsLine || needsCommas && !hasComma && strings.HasPrefix(strings.TrimSpace(f.text[b.lastEnd:]), ",") {
		f.insert(b.lastEnd, ", "+strings.Join(slices.Concat(spell("")...), ", "))
		return
	}
	if needsCommas && !hasComma {
		f.insert(b.lastEnd, ",")
	}
	f.insertBelow(b.lastEnd, indent, lines)
}
