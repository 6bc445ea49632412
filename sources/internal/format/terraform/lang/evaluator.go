package lang

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// An Evaluator does the work of one root module. It is not safe for concurrent use.
type Evaluator struct {
	Tree *filetext.Tree
	// Dirs are where a relative file name is looked for, in order.
	Dirs []string
	// Problems holds the limit that stopped the work, and what callers add.
	Problems []policy.Problem
	// Decoded is shared with other evaluators. It may be nil.
	Decoded *DecodedFiles

	// Workspaces holds the keys of each map in which the unknown [Workspace] was looked up.
	Workspaces []string

	steps, depth int
	account      limits.Account
	ofRun        limits.Counter
	stopped      bool
	at           filetext.Span // of the latest named value, for a limit's finding
	unknowns     map[doubtKey]*policy.Doubt
	templates    map[*filetext.Source]hclsyntax.Expression
	hidden       map[*Value]bool
}

// NewEvaluator returns one for the root module in a directory.
func NewEvaluator(tree *filetext.Tree, dir string) *Evaluator {
	account := tree.Account(dir)
	return &Evaluator{Tree: tree, Dirs: []string{dir}, account: account, ofRun: account.Counter(stepsOfARun, stepsAllowed)}
}

// An Expr is an expression and where it was written.
type Expr struct {
	Syntax hclsyntax.Expression
	// Source is nil for code that is not the user's, such as an installed module.
	Source *filetext.Source
	// Name is the range of the argument's name, if the expression has one.
	Name hcl.Range
}

// Span returns the place of the expression, with its name.
func (x Expr) Span() filetext.Span {
	if x.Name.Start.Line == 0 {
		return SpanOf(x.Source, x.Syntax.Range())
	}
	return SpanOf(x.Source, hcl.Range{Start: x.Name.Start, End: x.Syntax.Range().End})
}

// Hide keeps the expression's lines out of every snippet.
func (x Expr) Hide() {
	if x.Source != nil {
		x.Source.Hide(int(x.Span().Line), x.Syntax.Range().End.Line)
	}
}

// SpanOf returns the first line of a range.
func SpanOf(source *filetext.Source, r hcl.Range) filetext.Span {
	if source == nil || r.Filename == unplaced {
		return filetext.Span{}
	}
	at := source.At(r.Start.Line, r.Start.Column)
	if r.End.Line == r.Start.Line {
		at.EndColumn = int32(r.End.Column)
	}
	return at
}

// A Scope gives meaning to the names in an expression.
type Scope struct {
	// Resolve takes the first few names of a reference, such as var, x and y.
	// It returns a value, or nil, and how many of the names that accounts for.
	Resolve func(names []string) (*Value, int)
	// Call runs a function that is not Terraform's own, or returns nil.
	Call func(name string, args []*Value) *Value
	// Level is the number of modules above this one.
	Level int
	// At stands for the places in code that is not the user's.
	At filetext.Span
}

// With returns the scope with one more name in it.
func (s Scope) With(name string, value *Value) Scope {
	outer := s.Resolve
	s.Resolve = func(names []string) (*Value, int) {
		switch {
		case names[0] == name:
			return value, 1
		case outer == nil:
			return nil, 0
		}
		return outer(names)
	}
	return s
}

// Eval evaluates x. Subject, such as "local.name", names it if it fails. As in
// Terraform, try does not see the errors of the values that it refers to.
func (e *Evaluator) Eval(x Expr, scope Scope, subject string) *Value {
	f := e.frame(x.Source, scope, subject)
	outer := e.at
	e.at = cmp.Or(x.Span(), scope.At, outer)
	defer func() { e.at = outer }()
	return f.named(f.eval(x.Syntax), x.Name, x.Syntax.Range())
}

// A doubtKey holds the cause too, since one thing may be unknown in two ways that each need their own words.
type doubtKey struct {
	id    policy.DoubtID
	cause string
}

// Doubt returns a [policy.Doubt] with these fields, and the same one each time that it is asked for.
func (e *Evaluator) Doubt(kind policy.DoubtKind, ref, cause, remedy string, at filetext.Span) *policy.Doubt {
	key := doubtKey{policy.DoubtID{Kind: kind, Ref: ref}, cause}
	why := e.unknowns[key]
	if why == nil {
		why = &policy.Doubt{Kind: kind, Ref: ref, Cause: cause, Remedy: remedy, Origin: cmp.Or(at, e.at)}
		if e.unknowns == nil {
			e.unknowns = map[doubtKey]*policy.Doubt{}
		}
		e.unknowns[key] = why
	}
	return why
}

// Invalid returns the unknown for a subject that Terraform would refuse.
func (e *Evaluator) Invalid(subject, reason string, at filetext.Span) *Value {
	return NewUnknown(e.Doubt(policy.Invalid, subject, subject+" cannot be evaluated: "+reason, "correct it; terraform validate gives the details", at))
}

// Exceed records that the input is past a limit, and stops all further work.
func (e *Evaluator) Exceed(limit limits.Limit, at filetext.Span) *Value {
	if !e.stopped {
		e.stopped = true
		e.Problems = append(e.Problems, limit.Problem(cmp.Or(at, e.at)))
	}
	return pastLimit()
}

// pastLimit is the value of everything once a limit has stopped the work. The limit is reported, and this is not.
func pastLimit() *Value { return NewUnknown(policy.Malformed) }

// Stopped reports whether a limit has been passed.
func (e *Evaluator) Stopped() bool { return e.stopped }

// Spend counts steps of work, and reports whether the work may go on.
func (e *Evaluator) Spend(steps int) bool {
	e.steps += steps
	if e.steps > evaluationSteps.Max {
		e.Exceed(evaluationSteps, e.at)
	} else if !e.stopped && !e.ofRun.Add(steps) {
		e.Exceed(stepsOfARun, e.at)
	}
	return !e.stopped
}

// afford reports whether a value of the given size may be built or gone through.
func (e *Evaluator) afford(size int) bool {
	if size > valueSize.Max {
		e.Exceed(valueSize, e.at)
	}
	return e.Spend(size / bytesPerStep)
}

// A frame is the evaluation of one named value.
type frame struct {
	*Evaluator
	outcome
	source   *filetext.Source
	scope    Scope
	subject  string
	bindings []binding
	current  hclsyntax.Expression
}

// An outcome is what try and can need to know.
type outcome struct {
	failed bool
	// mayFail is set if an unknown decides whether there is an error.
	mayFail *policy.Doubt
	// read names an environment variable on which some value so far depended.
	read Secrecy
}

// A binding is a name of a for expression, or the item of a splat.
type binding struct {
	name   string
	symbol *hclsyntax.AnonSymbolExpr
	value  *Value
}

func (e *Evaluator) frame(source *filetext.Source, scope Scope, subject string) *frame {
	return &frame{Evaluator: e, source: source, scope: scope, subject: subject}
}

// here is the place of the expression that is being evaluated.
func (f *frame) here() filetext.Span {
	if f.current == nil {
		return f.scope.At
	}
	return cmp.Or(SpanOf(f.source, f.current.Range()), f.scope.At)
}

// failf is for what is certainly an error in Terraform, since try moves on after it.
func (f *frame) failf(format string, args ...any) *Value {
	f.failed = true
	return f.Invalid(f.subject, fmt.Sprintf(format, args...), f.here())
}

// giveUp is for what Terraform may well be able to evaluate.
func (f *frame) giveUp(kind policy.DoubtKind, ref, cause, remedy string) *Value {
	why := f.Doubt(kind, ref, cause, remedy, f.here())
	f.mayFailOn(why)
	return NewUnknown(why)
}

// PlanRemedy is the way to supply a value that only Terraform can work out.
const PlanRemedy = "write the value in the configuration, or check a plan: terraform show -json PLAN > plan.json"

// mayFailOn notes that an unknown decides whether Terraform gives an error here. A nil why notes nothing.
func (f *frame) mayFailOn(why *policy.Doubt) {
	if why != noItem {
		f.mayFail = cmp.Or(f.mayFail, why)
	}
}

// attempt runs work, and returns its errors rather than adding them to the frame's.
func (f *frame) attempt(work func() *Value) (*Value, outcome) {
	outer := f.outcome
	f.outcome = outcome{}
	v := work()
	inner := f.outcome
	f.outcome = outer
	f.read = f.read.And(inner.read)
	return v, inner
}

// conditionally runs work for an item that may be absent, so that its errors are possible rather than certain.
func (f *frame) conditionally(doubt *policy.Doubt, work func() *Value) *Value {
	if doubt == nil {
		return work()
	}
	v, result := f.attempt(work)
	if result.failed {
		f.mayFailOn(doubt)
	}
	f.mayFailOn(result.mayFail)
	return v
}

// placed gives a value that has no place the range r of the frame's source.
func (f *frame) placed(v *Value, r hcl.Range) *Value {
	if v.At.Source == nil && f.source != nil {
		v = v.Copy()
		v.At, v.level = SpanOf(f.source, r), int16(f.scope.Level)
	}
	return v
}

// named widens the place of a value written as "name = value" to take in the name.
func (f *frame) named(v *Value, name, value hcl.Range) *Value {
	sameLine := f.source != nil && v.At.Source == f.source && int(v.At.Line) == name.Start.Line
	if sameLine && int(v.At.Column) >= name.Start.Column && (value.End.Line > name.Start.Line || int(v.At.Column) < value.End.Column) {
		v = v.Copy()
		v.At = SpanOf(f.source, hcl.Range{Start: name.Start, End: value.End})
	}
	return v
}

// fromCaller reports whether v was written in a module that calls this one.
// What is computed from such a value is reported at its place.
func (f *frame) fromCaller(v *Value) bool {
	return v.At.Source != nil && (f.source == nil || int(v.level) < f.scope.Level)
}
