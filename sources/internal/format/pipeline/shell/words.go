package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// What counts as one of the [Steps], besides a statement and a word.
const (
	bytesOfAStep     = 64
	variablesOfAStep = 16
)

// longestValue is far more than the flags of a command. A longer value is unknown.
const longestValue = 16 << 10

// Set gives a variable a value. One that is named like a secret is forgotten, so that it cannot be printed.
func (s *Shell) Set(name, value string) {
	if len(value) > longestValue || filetext.IsSecret(name, value) {
		s.Forget(name)
		return
	}
	s.variables[name] = expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Forget makes a variable unknown, which it also is if nothing has set it.
func (s *Shell) Forget(name string) { s.variables[name] = expand.Variable{} }

func (s *Shell) setList(name string, values []string) {
	s.variables[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// An environment gives the expander the variables, each of which it may copy many times.
type environment struct{ *Shell }

func (e environment) Get(name string) expand.Variable {
	variable := e.variables[name]
	size := len(variable.Str)
	for _, item := range variable.List {
		size += len(item) + 1
	}
	if !e.Spend(size / bytesOfAStep) {
		return expand.Variable{}
	}
	return variable
}

func (environment) Each(func(string, expand.Variable) bool) {}

func (s *Shell) at(node syntax.Node) filetext.Span { return s.script.At(int(node.Pos().Line())) }

// fields returns the arguments that some words give. Wildcards are left as they are.
func (s *Shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		for field, err := range expand.FieldsSeq(&expand.Config{Env: environment{s}}, s.withHoles(word)) {
			if err != nil || !s.Spend(1+len(field)/bytesOfAStep) {
				fields = append(fields, s.Hole("an expansion", s.at(word)))
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// text returns what a word gives where it is not split, as in an assignment. The word may be nil.
func (s *Shell) text(word *syntax.Word) string {
	if word == nil || len(word.Parts) == 0 {
		return ""
	}
	text, err := expand.Literal(&expand.Config{Env: environment{s}}, s.withHoles(word))
	if err != nil {
		return s.Hole("an expansion", s.at(word))
	}
	return text
}

// withHoles returns a word that the expander can work out by itself.
func (s *Shell) withHoles(word *syntax.Word) *syntax.Word {
	parts := s.partsWithHoles(word.Parts)
	if first, isLiteral := word.Parts[0].(*syntax.Lit); isLiteral && strings.HasPrefix(first.Value, "~") {
		parts[0] = &syntax.Lit{Value: s.Hole("$HOME", s.at(word)) + first.Value[1:]}
	}
	return &syntax.Word{Parts: parts}
}

func (s *Shell) partsWithHoles(parts []syntax.WordPart) []syntax.WordPart {
	parts = slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
		case *syntax.DblQuoted:
			parts[i] = &syntax.DblQuoted{Parts: s.partsWithHoles(part.Parts)}
		case *syntax.ParamExp:
			parts[i] = s.parameter(part)
		case *syntax.CmdSubst:
			parts[i] = &syntax.SglQuoted{Value: s.output(part)}
		default:
			parts[i] = &syntax.Lit{Value: s.Hole("an expansion", s.at(part))}
		}
	}
	return parts
}

// simpleOperators are those of ${NAME:-word} and the like whose result is no longer than the value or the word.
var simpleOperators = []syntax.ParExpOperator{
	syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AlternateUnset, syntax.AlternateUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull,
	syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.LowerAll, syntax.UpperAll,
}

// parameter returns $NAME as it is if its value is at hand, and otherwise a hole. The default in
// ${NAME:-default} is no better known than NAME, since the environment may set that.
func (s *Shell) parameter(use *syntax.ParamExp) syntax.WordPart {
	name := use.Param.Value
	if name == "PWD" && len(s.dir) > 0 && use.Exp == nil {
		return &syntax.SglQuoted{Value: s.workingDir()}
	}
	hole := func() syntax.WordPart { return &syntax.Lit{Value: s.Hole("$"+name, s.at(use))} }
	variable := s.variables[name]
	index, _ := use.Index.(*syntax.Word)
	hasSimpleIndex := use.Index == nil || index != nil && slices.Contains([]string{"@", "*", "0"}, index.Lit())
	if !variable.Set || !hasSimpleIndex || use.Excl || use.Length || use.Slice != nil || use.Repl != nil {
		return hole()
	}
	if use.Exp == nil {
		return use
	}
	operand := s.text(use.Exp.Word)
	hasHole := s.Why(operand+variable.Str+strings.Join(variable.List, " ")) != nil
	isLiteral := use.Exp.Word == nil || use.Exp.Word.Lit() != ""
	if hasHole || !isLiteral || !slices.Contains(simpleOperators, use.Exp.Op) {
		return hole()
	}
	return use
}

func (s *Shell) workingDir() string {
	if len(s.dir) == 1 {
		return Absolute(s.dir[0])
	}
	return "."
}

// output returns what $(...) prints. It is known only for the usual ways in which a script finds its own directory.
func (s *Shell) output(substitution *syntax.CmdSubst) (printed string) {
	s.apart(func() {
		last := s.statements(substitution.Stmts)
		if last != nil && len(substitution.Stmts) <= 2 {
			printed = s.pathPrintedBy(last)
		}
	})
	if printed == "" {
		return s.Hole("the output of a command", s.at(substitution))
	}
	return printed
}

func (s *Shell) pathPrintedBy(call *Call) string {
	name, last := call.Words[0], call.Words[len(call.Words)-1]
	switch {
	case name == "pwd" && len(s.dir) > 0:
		return s.workingDir()
	case name == "git" && last == "--show-toplevel":
		return root
	case !strings.HasPrefix(last, root+"/") || s.Why(last) != nil:
		return ""
	case name == "realpath" || name == "readlink":
		return last
	case name == "dirname":
		return Absolute(path.Join(strings.TrimPrefix(last, root+"/"), ".."))
	}
	return ""
}
