package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// statements goes through a list, and returns its last command, or nil if that is not a simple one.
func (s *Shell) statements(list []*syntax.Stmt) (last *Call) {
	for _, statement := range list {
		last = s.statement(statement, nil)
	}
	return last
}

// statement goes through one statement, which reads the output of piped unless that is nil.
func (s *Shell) statement(statement *syntax.Stmt, piped *Call) *Call {
	if !s.Spend(1) {
		return nil
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return s.simple(command, statement.Redirs, piped)
	case *syntax.BinaryCmd:
		return s.binary(command, piped)
	case *syntax.DeclClause:
		s.declare(command)
	case *syntax.Block:
		s.statements(command.Stmts)
	case *syntax.Subshell:
		s.apart(func() { s.statements(command.Stmts) })
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return s.statement(command.Stmt, piped)
		}
	case *syntax.IfClause:
		s.branches(command)
	case *syntax.CaseClause:
		for _, item := range command.Items {
			s.maybe(func() { s.statements(item.Stmts) })
		}
	case *syntax.WhileClause:
		s.repeat(slices.Concat(command.Cond, command.Do))
	case *syntax.ForClause:
		s.loop(command)
	case *syntax.FuncDecl:
		s.functions[command.Name.Value] = function{command.Body, s.script}
		s.uncalled = append(s.uncalled, command.Name.Value)
	}
	return nil
}

func (s *Shell) binary(command *syntax.BinaryCmd, piped *Call) (last *Call) {
	left := s.statement(command.X, piped)
	isAfterTest := left == nil || slices.Contains([]string{"[", "test", "grep"}, left.Words[0])
	switch {
	case command.Op == syntax.Pipe || command.Op == syntax.PipeAll:
		if left == nil {
			left = &Call{Words: []string{""}}
		}
		s.apart(func() { last = s.statement(command.Y, left) })
	case command.Op == syntax.OrStmt || isAfterTest:
		s.maybe(func() { s.statement(command.Y, nil) })
	default:
		last = s.statement(command.Y, nil)
	}
	return last
}

func (s *Shell) branches(clause *syntax.IfClause) {
	s.statements(clause.Cond)
	s.maybe(func() { s.statements(clause.Then) })
	if clause.Else != nil {
		s.maybe(func() { s.branches(clause.Else) })
	}
}

// repeat goes through the body of a loop that runs any number of times. A first pass
// only finds the variables that it changes, which are then unknown in the second.
func (s *Shell) repeat(body []*syntax.Stmt) {
	visit := s.visit
	s.visit = func(*Call) {}
	s.maybe(func() { s.statements(body) })
	s.visit = visit
	s.maybe(func() { s.statements(body) })
}

func (s *Shell) loop(clause *syntax.ForClause) {
	words, isOverWords := clause.Loop.(*syntax.WordIter)
	if !isOverWords {
		s.repeat(clause.Do)
		return
	}
	items, areKnown := s.items(words.Items)
	if !areKnown || clause.Select || !words.InPos.IsValid() {
		s.Forget(words.Name.Value)
		s.repeat(clause.Do)
		return
	}
	for _, item := range items {
		s.Set(words.Name.Value, item)
		if mayBeCutShort(clause) {
			s.maybe(func() { s.statements(clause.Do) })
		} else {
			s.statements(clause.Do)
		}
		if !s.Spend(int(clause.End().Offset()-clause.Pos().Offset()) / bytesOfAStep) {
			return
		}
	}
}

func mayBeCutShort(clause *syntax.ForClause) (found bool) {
	syntax.Walk(clause, func(node syntax.Node) bool {
		if word, isWord := node.(*syntax.Word); isWord && (word.Lit() == "continue" || word.Lit() == "break") {
			found = true
		}
		return !found
	})
	return found
}

// items returns what a loop goes over, with the files that its wildcards match.
func (s *Shell) items(words []*syntax.Word) (items []string, areKnown bool) {
	for _, field := range s.fields(words...) {
		if s.Why(field) != nil {
			return nil, false
		}
		if !strings.ContainsAny(field, "*?") {
			items = append(items, field)
			continue
		}
		isOnlyDirs := strings.HasSuffix(field, "/")
		found := s.Find(s.dir, field, func(name string) bool { return !isOnlyDirs || s.IsDir(name) })
		if len(found) == 0 {
			return nil, false
		}
		for _, name := range found {
			items = append(items, Absolute(name))
		}
	}
	return items, true
}

// declare follows export, local and the like. A local variable is forgotten when its function ends.
func (s *Shell) declare(clause *syntax.DeclClause) {
	isPlain := true
	for _, argument := range clause.Args {
		switch {
		case argument.Name == nil:
			option := s.text(argument.Value)
			isPlain = isPlain && strings.Trim(option, "-argx") == ""
			if s.Why(option) != nil { // as in export $(cat .env)
				s.forgetAll()
			}
		case !isPlain:
			s.Forget(argument.Name.Value)
		case !argument.Naked:
			s.assign(argument)
		}
		if argument.Name != nil && s.depth > 0 && clause.Variant.Value == "local" {
			s.locals = append(s.locals, argument.Name.Value)
		}
	}
}

func (s *Shell) assign(assignment *syntax.Assign) {
	name := assignment.Name.Value
	before := s.variables[name]
	if !assignment.Append {
		before = expand.Variable{}
	} else if !before.Set {
		hole := s.Hole("$"+name, s.at(assignment))
		before = expand.Variable{Str: hole, List: []string{hole}}
	}
	switch {
	case assignment.Index != nil:
		s.Forget(name)
	case assignment.Array != nil:
		items := slices.Clone(before.List)
		for _, item := range assignment.Array.Elems {
			if item.Value != nil {
				items = append(items, s.fields(item.Value)...)
			}
		}
		s.Spend(len(items))
		s.setList(name, items)
	default:
		s.Spend(len(before.Str) / bytesOfAStep)
		s.Set(name, before.Str+s.text(assignment.Value))
	}
}

// forgetAll is for code that is not at hand, and may have set any variable.
func (s *Shell) forgetAll() {
	s.Spend(len(s.variables) / variablesOfAStep)
	for name := range s.variables {
		if name != "0" && name != "BASH_SOURCE" {
			s.Forget(name)
		}
	}
}
