// Package shell finds the commands that a shell script would run, and runs none of them.
//
// It follows literal variables, functions, loops over literal words, and "cd". Whatever
// else goes into a word becomes a hole, which is written as a marker of [Unknowns].
package shell

import (
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// The limits of one file, over all its scripts.
var (
	Steps   = limits.Limit{Name: "script evaluation", Max: 100_000, Unit: "steps"}
	nesting = limits.Limit{Name: "script nesting", Max: 2000, Unit: "levels"}
)

// A Script is shell text, and where it is written.
type Script struct {
	Text   string
	Source *filetext.Source
	// Lines holds the line of Source for each line of Text. If it is nil, they are the same.
	Lines []int
}

// At returns the place of a line of the text, counted from 1.
func (s Script) At(line int) filetext.Span {
	if len(s.Lines) > 0 {
		line = s.Lines[min(max(line, 1), len(s.Lines))-1]
	}
	return s.Source.At(line, 0)
}

// A Call is one simple command.
type Call struct {
	// Words are its name and arguments.
	Words []string
	// Dir is where it runs.
	Dir Dir
	// Its standard input is the output of Piped, the file InputFile, or the here-document InputText.
	Piped                *Call
	InputFile, InputText string
	// IsConditional is set if the script may run to its end without it.
	IsConditional bool
	// Variable returns the value that a variable has for it, or "" if the script gives none.
	Variable func(name string) string
	At       filetext.Span
}

// A File is what the scripts of one file share.
type File struct {
	Unknowns
	Tree *filetext.Tree
	// steps counts toward [Steps].
	steps int
}

// Spend counts some work, and reports whether the file is still within [Steps].
func (f *File) Spend(steps int) bool {
	f.steps += steps
	return f.steps <= Steps.Max
}

// A Shell holds the state of one process.
type Shell struct {
	*File
	state
	visit  func(*Call)
	script Script
	// functions holds those that are declared, and uncalled the names of those that nothing has called yet.
	functions map[string]function
	uncalled  []string
	// locals are the variables of the function in hand.
	locals []string
	// conditions counts the branches that the statement in hand is in, and depth the calls and sourced files.
	conditions, depth int
}

type function struct {
	body   *syntax.Stmt
	script Script
}

// A state is what a statement can change for those after it.
type state struct {
	variables map[string]expand.Variable
	dir       Dir
	// pushed holds the directories that popd returns to.
	pushed []Dir
}

// New returns a shell that gives each command to visit.
func New(file *File, dir Dir, visit func(*Call)) *Shell {
	return &Shell{File: file, state: state{variables: map[string]expand.Variable{}, dir: dir}, visit: visit, functions: map[string]function{}}
}

// An Error says why a script could not be read to its end.
type Error struct {
	// Limit is zero for a syntax error. The parser's message is left out, since it may quote a secret.
	Limit limits.Limit
	At    filetext.Span
}

// Run goes through a script. A function that nothing calls is gone through last, since an argument may name it.
func (s *Shell) Run(script Script) *Error {
	if err := s.run(script); err != nil {
		return err
	}
	for len(s.uncalled) > 0 && s.Spend(1) {
		s.maybe(func() { s.callFunction(s.uncalled[len(s.uncalled)-1], nil) })
	}
	if !s.Spend(0) {
		return &Error{Limit: Steps, At: script.At(1)}
	}
	return nil
}

func (s *Shell) run(script Script) *Error {
	if !s.Spend(len(script.Text) / bytesOfAStep) {
		return &Error{Limit: Steps, At: script.At(1)}
	}
	parsed, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(script.Text)}, "")
	if err != nil {
		return parseError(script, err)
	}
	outer := s.script
	s.script = script
	s.statements(parsed.Stmts)
	s.script = outer
	return nil
}

func parseError(script Script, err error) *Error {
	if fault, found := errors.AsType[syntax.ParseError](err); found {
		return &Error{At: script.At(int(fault.Pos.Line()))}
	}
	if fault, found := errors.AsType[syntax.LangError](err); found {
		return &Error{At: script.At(int(fault.Pos.Line()))}
	}
	limit, _ := errors.AsType[limits.Limit](err)
	return &Error{Limit: limit, At: script.At(1)}
}

// A shallowReader stops the parser before it overflows the stack. The parser has no limit
// of its own, but it asks for its text in small pieces, from wherever it has got to.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(into []byte) (int, error) {
	const framesOfALevel = 4
	if runtime.Callers(nesting.Max*framesOfALevel, make([]uintptr, 1)) > 0 {
		return 0, nesting
	}
	return r.Reader.Read(into)
}

// apart runs something whose changes do not last, as in a subshell. It returns the state at its end.
func (s *Shell) apart(run func()) state {
	before := s.state
	s.Spend(len(s.variables) / variablesOfAStep)
	s.variables = maps.Clone(s.variables)
	run()
	after := s.state
	s.state = before
	return after
}

// maybe runs something that may be skipped. What it changes is unknown afterwards.
func (s *Shell) maybe(run func()) {
	s.conditions++
	after := s.apart(run)
	s.conditions--
	for name, variable := range after.variables {
		if before := s.variables[name]; before.Set != variable.Set || before.Str != variable.Str || !slices.Equal(before.List, variable.List) {
			s.Forget(name)
		}
	}
	if !slices.Equal(s.dir, after.dir) {
		s.dir = nil
	}
}
