package pipeline

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Makefiles reads the recipes of Makefiles.
var Makefiles = format(isMakefile, (*reader).readMakefile)

func isMakefile(name string) bool {
	return slices.Contains([]string{"Makefile", "makefile", "GNUmakefile"}, path.Base(name)) || path.Ext(name) == ".mk"
}

// A makefile is the variables and recipes of one.
type makefile struct {
	*reader
	// variables holds texts that have yet to be expanded. One that is not here is unknown.
	variables map[string]string
	// assigned holds each name that has been given a value, known or not.
	assigned   map[string]bool
	exported   []string
	recipes    []recipe
	isOneShell bool
}

type recipe struct {
	targets string
	lines   []makeLine
}

// A makeLine is a line with those that continue it.
type makeLine struct {
	text   string
	number int
}

var (
	makeAssignment = lazy.Regexp(`(?s)^(?:([^=#]*[^=#:]):\s+)?\s*((?:(?:export|override)\s+)*)([\w.-]+)\s*([?+!]?|:{1,3})=\s*(.*)`)
	makeRule       = lazy.Regexp(`^([^#=:]+):`)
	continuation   = lazy.Regexp(`\s*\\\n\s*`)
	// otherTarget is the name of a recipe for a developer's own cluster.
	otherTarget = lazy.Regexp(`(?i)(?:^|[^a-z])(?:kind|local|minikube|e2e)(?:$|[^a-z])`)
)

func (r *reader) readMakefile() {
	m := makefile{reader: r, variables: map[string]string{}, assigned: map[string]bool{}}
	dir := shell.Around(r.source.File)
	if path.Ext(r.source.File) != ".mk" { // that is included, and runs wherever its Makefile does
		dir = dir[:1]
		m.variables["CURDIR"], m.variables["PWD"] = shell.Absolute(dir[0]), shell.Absolute(dir[0])
	}
	m.parse()
	// One session serves all recipes, since one of them often adds the Helm repositories for the rest.
	session := r.session("", false)
	for _, recipe := range m.recipes {
		scripts := m.scripts(recipe)
		var text strings.Builder
		for _, script := range scripts {
			text.WriteString(script.Text + "\n")
		}
		if otherTarget().MatchString(recipe.targets) || r.session(text.String(), false) == nil {
			continue
		}
		session.ForgetContext()
		for _, script := range scripts {
			sh := shell.New(&r.File, dir, session.Visit)
			for _, name := range m.exported {
				sh.Set(name, m.expand("$("+name+")", script.At(1), 0))
			}
			r.run(sh, script)
		}
	}
}

func makeLines(text string) (lines []makeLine) {
	first, start, end, number := 1, 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		end += len(line)
		if !strings.HasSuffix(line, "\\\n") || end == len(text) {
			lines = append(lines, makeLine{strings.TrimSuffix(text[start:end], "\n"), first})
			first, start = number+1, end
		}
	}
	return lines
}

func (m *makefile) parse() {
	conditions, isInDefine := 0, false
	for _, line := range makeLines(string(m.source.Text)) {
		text, _, _ := strings.Cut(continuation().ReplaceAllString(line.text, " "), "#")
		words := append(strings.Fields(text), "")
		switch {
		case isInDefine || words[0] == "define":
			isInDefine = words[0] != "endef"
		case strings.HasPrefix(line.text, "\t") && len(m.recipes) > 0:
			last := &m.recipes[len(m.recipes)-1]
			last.lines = append(last.lines, line)
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, words[0]):
			conditions++
		case words[0] == "endif":
			conditions--
		case makeAssignment().MatchString(text):
			m.assign(makeAssignment().FindStringSubmatch(text), conditions > 0, line.number)
		case words[0] == "export":
			m.exported = append(m.exported, words[1:len(words)-1]...)
		case words[0] == ".ONESHELL:":
			m.isOneShell = true
		case makeRule().MatchString(text):
			m.recipes = append(m.recipes, recipe{targets: strings.TrimSpace(makeRule().FindStringSubmatch(text)[1])})
		}
	}
}

// assign takes a match of [makeAssignment]. A variable that is set on a condition, or for one target, is unknown everywhere.
func (m *makefile) assign(match []string, isConditional bool, line int) {
	target, keywords, name, operator, value := match[1], match[2], match[3], match[4], strings.TrimSpace(match[5])
	if strings.Contains(keywords, "export") {
		m.exported = append(m.exported, name)
	}
	before, isKnown := m.variables[name]
	wasAssigned := m.assigned[name]
	m.assigned[name] = true
	switch {
	case operator == "?" && wasAssigned:
	case target != "" || isConditional || operator == "!" || wasAssigned && !isKnown || filetext.IsSecret(name, value):
		delete(m.variables, name)
	case operator == "+" && m.Spend(len(before)/64):
		m.variables[name] = strings.TrimSpace(before + " " + value)
	case strings.HasPrefix(operator, ":"):
		m.variables[name] = strings.ReplaceAll(m.expand(value, m.source.At(line, 0), 0), "$", "$$")
	default:
		m.variables[name] = value
	}
}

// scripts returns what each shell of a recipe is given.
func (m *makefile) scripts(r recipe) (scripts []shell.Script) {
	delete(m.variables, "@")
	if !strings.ContainsAny(r.targets, " %") {
		m.variables["@"] = r.targets
	}
	for _, line := range r.lines {
		if !m.isOneShell || len(scripts) == 0 {
			scripts = append(scripts, shell.Script{Source: m.source})
		}
		script := &scripts[len(scripts)-1]
		text := strings.TrimLeft(m.expand(line.text, m.source.At(line.number, 0), 0), " \t@-+")
		script.Text += text + "\n"
		for i := range strings.Count(text, "\n") + 1 {
			script.Lines = append(script.Lines, line.number+i)
		}
	}
	return scripts
}

// deepestVariable ends the expansion of a variable that refers to itself.
const deepestVariable = 16

// expand fills in the variables of a text. A function, such as $(shell ...), becomes a hole.
func (m *makefile) expand(text string, at filetext.Span, depth int) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || after == "" || !m.Spend(1+len(before)/64) {
			m.Spend(len(before) / 64)
			return out.String()
		}
		var name string
		name, text = cutReference(after)
		value, isKnown := m.variables[name]
		switch {
		case name == "$":
			out.WriteString("$")
		case isKnown && depth < deepestVariable:
			out.WriteString(m.expand(value, at, depth+1))
		case strings.ContainsAny(name, " \t$:"):
			out.WriteString(m.Hole("a function of make", at))
		default:
			out.WriteString(m.Hole("$("+name+")", at))
		}
	}
}

// cutReference takes what follows a dollar sign, and returns the one character or the bracketed text that it refers to.
func cutReference(text string) (name, rest string) {
	closing, isBracketed := map[byte]byte{'(': ')', '{': '}'}[text[0]]
	if !isBracketed {
		return text[:1], text[1:]
	}
	open := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			open++
		case closing:
			open--
		}
		if open == 0 {
			return text[1:i], text[i+1:]
		}
	}
	return " ", ""
}
