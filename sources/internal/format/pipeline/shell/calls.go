package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// deepest bounds the functions and sourced files that are in progress, so that recursion ends.
const deepest = 8

// SetName tells a script its own name in the tree.
func (s *Shell) SetName(name string) {
	s.Set("0", Absolute(name))
	s.setList("BASH_SOURCE", []string{Absolute(name)})
}

// simple goes through a simple command. One that only sets variables counts as "true".
func (s *Shell) simple(command *syntax.CallExpr, redirections []*syntax.Redirect, piped *Call) *Call {
	call := &Call{Words: s.fields(command.Args...), Dir: s.dir, Piped: piped, IsConditional: s.conditions > 0, At: s.at(command)}
	if len(call.Words) == 0 {
		for _, assignment := range command.Assigns {
			s.assign(assignment)
		}
		return &Call{Words: []string{"true"}}
	}
	own := map[string]string{}
	for _, assignment := range command.Assigns {
		own[assignment.Name.Value] = s.text(assignment.Value)
	}
	call.Variable = func(name string) string {
		if value, isOwn := own[name]; isOwn {
			return value
		}
		if variable, isMentioned := s.variables[name]; isMentioned && !variable.Set {
			return s.Hole("$"+name, call.At)
		}
		return s.variables[name].Str
	}
	for _, redirection := range redirections {
		switch redirection.Op {
		case syntax.RdrIn:
			call.InputFile = s.text(redirection.Word)
		case syntax.Hdoc, syntax.DashHdoc:
			call.InputText = s.text(redirection.Hdoc)
		case syntax.WordHdoc:
			call.InputText = s.text(redirection.Word)
		}
	}
	if _, isFunction := s.functions[call.Words[0]]; isFunction {
		s.callFunction(call.Words[0], call.Words)
	} else if !s.builtin(call) {
		s.visit(call)
	}
	return call
}

// builtin does what a command would do to the shell itself, and reports whether it is such a one.
func (s *Shell) builtin(call *Call) bool {
	operands := slices.DeleteFunc(slices.Clone(call.Words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	first := append(operands, "")[0]
	switch call.Words[0] {
	case "pushd":
		s.pushed = append(slices.Clip(s.pushed), s.dir)
		s.dir = s.Into(s.dir, first)
	case "cd":
		s.dir = s.Into(s.dir, first)
	case "popd":
		s.dir = nil
		if last := len(s.pushed) - 1; last >= 0 {
			s.dir, s.pushed = s.pushed[last], s.pushed[:last]
		}
	case "read", "unset", "mapfile", "readarray", "getopts":
		for _, name := range operands {
			s.Forget(name)
		}
	case "printf":
		if len(call.Words) > 2 && call.Words[1] == "-v" {
			s.Forget(call.Words[2])
		}
	case "shift", "set":
		if call.Words[0] == "shift" || slices.Contains(call.Words, "--") {
			s.setArguments(nil)
		}
	case "source", ".":
		s.source(first)
	case "eval":
		text := strings.Join(call.Words[1:], " ")
		if s.Why(first) != nil || !s.nested(s.within(call, text)) {
			s.forgetAll()
		}
	case "sh", "bash":
		if slices.Contains(call.Words, "-c") {
			s.apart(func() { s.nested(s.within(call, first)) })
		}
	default:
		return false
	}
	return true
}

// within returns a script that is the argument of a command.
func (s *Shell) within(call *Call, text string) Script {
	return Script{Text: text, Source: call.At.Source, Lines: []int{int(call.At.Line)}}
}

// nested goes through a script in the middle of another, and reports whether it could.
func (s *Shell) nested(script Script) bool {
	if s.depth >= deepest {
		return false
	}
	s.depth++
	defer func() { s.depth-- }()
	return s.run(script) == nil
}

// source takes the variables and functions of a file. The commands at its top are left to that file's own reading.
func (s *Shell) source(written string) {
	found := s.Find(s.dir, written, s.IsFile)
	if len(found) != 1 || s.Why(written) != nil || s.Tree.IsUntracked(found[0]) && !s.script.Source.Untracked {
		s.forgetAll() // a file that git does not hold, such as .env, is one person's
		return
	}
	source, err := s.Tree.Source(found[0])
	if err != nil {
		s.forgetAll()
		return
	}
	source.HideAll()
	visit, uncalled, name := s.visit, slices.Clone(s.uncalled), s.variables["BASH_SOURCE"]
	s.visit = func(*Call) {}
	s.setList("BASH_SOURCE", []string{Absolute(found[0])})
	if !s.nested(Script{Text: string(source.Text), Source: source}) {
		s.forgetAll()
	}
	s.visit, s.uncalled, s.variables["BASH_SOURCE"] = visit, uncalled, name
}

// callFunction goes through a function. words is nil if its arguments are not known.
func (s *Shell) callFunction(name string, words []string) {
	s.uncalled = slices.DeleteFunc(s.uncalled, func(other string) bool { return other == name })
	if s.depth >= deepest || !s.Spend(len(s.uncalled)/variablesOfAStep) {
		return
	}
	script, locals, arguments := s.script, s.locals, s.variables["@"]
	s.script, s.locals = s.functions[name].script, nil
	s.setArguments(words)
	s.depth++
	s.statement(s.functions[name].body, nil)
	s.depth--
	for _, local := range s.locals {
		s.Forget(local)
	}
	s.script, s.locals = script, locals
	s.setArguments(nil)
	if arguments.Set {
		s.setArguments(append([]string{""}, arguments.List...))
	}
}

// setArguments sets $1 to $9 and $@ from the words of a call, or forgets them if that is nil.
func (s *Shell) setArguments(words []string) {
	for i := 1; i <= 9; i++ {
		s.variables[strconv.Itoa(i)] = expand.Variable{Set: words != nil, Kind: expand.String}
		if i < len(words) {
			s.Set(strconv.Itoa(i), words[i])
		}
	}
	for _, name := range []string{"@", "*"} {
		s.Forget(name)
		if words != nil {
			s.setList(name, words[1:])
		}
	}
}
