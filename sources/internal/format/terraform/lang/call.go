package lang

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyfunction "github.com/zclconf/go-cty/cty/function"

	"github.com/fargatelint/fargatelint/policy"
)

// A function takes between fewest and most arguments.
type function struct {
	fewest, most int
	run          func(c call) *Value
}

const many = math.MaxInt

// A call is a function's name and arguments.
type call struct {
	*frame
	name string
	args []*Value
}

// functions is filled on first use, since templates call functions in turn.
var (
	functions     map[string]function
	fillFunctions sync.Once
)

func functionNamed(name string) (function, bool) {
	fillFunctions.Do(func() {
		functions = map[string]function{}
		for _, group := range []map[string]function{
			stringFunctions(), numberFunctions(), sequenceFunctions(), mappingFunctions(), setFunctions(),
			choiceFunctions(), encodingFunctions(), fileFunctions(),
		} {
			maps.Copy(functions, group)
		}
	})
	fn, found := functions[name]
	return fn, found
}

func (f *frame) call(x *hclsyntax.FunctionCallExpr) *Value {
	c := call{frame: f, name: strings.TrimPrefix(x.Name, "core::")}
	switch {
	case c.name == "try" && len(x.Args) > 0 && !x.ExpandFinal:
		return f.try(x.Args)
	case c.name == "can" && len(x.Args) == 1 && !x.ExpandFinal:
		return f.can(x.Args[0])
	}
	for _, arg := range x.Args {
		c.args = append(c.args, f.eval(arg))
	}
	var expanded Secrecy // even an empty list has a say
	if x.ExpandFinal {
		last := c.args[len(c.args)-1]
		if !last.maybeSequence() {
			return f.failf("... needs a list, not %s", last.kind())
		}
		c.args = c.args[:len(c.args)-1]
		expanded = last.Secrecy.OfEnv()
		for _, item := range last.Items() {
			arg, ok := c.expand(item)
			if !ok {
				f.mayFailOn(last.Why)
				return NewUnknown(last.Why)
			}
			c.args = append(c.args, arg)
		}
	}
	return c.run().With(expanded)
}

// expand returns an item as an argument. Only merge and concat can take one
// that may not be there, since it is then as good as empty.
func (c call) expand(item Item) (*Value, bool) {
	why := cmp.Or(item.Doubt, item.unknownIndex)
	switch {
	case why == nil:
		return item.Value, true
	case item.Value.isOpaque() && (c.name == "merge" || c.name == "concat"):
		return item.Value, true
	case c.name == "merge" && item.Value.IsMapping(), c.name == "concat" && item.Value.IsSequence():
		return c.rebuild(item.Value, item.Value.Shape, inDoubt(item.Value.Items(), why)), true
	}
	return nil, false
}

// Call runs one of Terraform's functions, on behalf of subject.
func (e *Evaluator) Call(scope Scope, subject, name string, args ...*Value) *Value {
	return call{frame: e.frame(nil, scope, subject), name: name, args: args}.run()
}

func (c call) run() *Value {
	var v *Value
	failedBefore := c.failed
	if c.scope.Call != nil {
		v = c.scope.Call(c.name, c.args)
		if v != nil {
			c.mayFailOn(v.Why)
		}
	}
	fn, found := functionNamed(c.name)
	switch {
	case v != nil:
	case !found:
		return c.giveUp(policy.NotEvaluated, c.name+"() in "+c.subject, "the result of "+c.name+"() is known only to Terraform", PlanRemedy)
	case len(c.args) < fn.fewest || len(c.args) > fn.most:
		return c.failf("%s() has the wrong number of arguments", c.name)
	default:
		v = fn.run(c)
	}
	if c.stopped || v.weight() > valueSize.Max {
		return c.Exceed(valueSize, c.here())
	}
	return c.placedAtCaller(v.With(c.secrecy(c.failed && !failedBefore)), c.args...)
}

// unknown returns the result of a call that an unknown argument leaves open.
func (c call) unknown(shape Kind) *Value {
	why := cmp.Or(c.why(), policy.Malformed)
	c.mayFailOn(why)
	v := unknownOf(shape, why)
	v.Nullable = shape == Any
	return v
}

// why returns the reason that some argument is not wholly known, or nil.
func (c call) why() *policy.Doubt {
	for _, arg := range c.args {
		if arg.Why != nil {
			return arg.Why
		}
	}
	return nil
}

func (c call) refuse(wanted string, got *Value) *Value {
	return c.failf("%s() needs %s, not %s", c.name, wanted, got.kind())
}

// failWith reports a library's error. It leaves out the text if that may quote a secret, or is long.
func (c call) failWith(err error) *Value {
	const longest = 200
	_, panicked := errors.AsType[ctyfunction.PanicError](err)
	if panicked || c.held().isSecret() || len(err.Error()) > longest {
		return c.failf("%s() refuses its arguments", c.name)
	}
	return c.failf("%s() refuses its arguments: %v", c.name, err)
}

// derived makes a result sensitive if any argument is, and gives it the place
// and files of the text that it was made from.
func (c call) derived(v *Value) *Value {
	v = c.placedAtCaller(v, c.args...).With(c.held())
	texts := c.args
	if c.name == "split" || c.name == "regex" || c.name == "regexall" {
		texts = texts[1:]
	}
	if len(texts) > 0 && texts[0].Shape == String {
		return v.within(texts[0])
	}
	return v
}

// library runs a function of go-cty that means what Terraform's does. It
// needs wholly known arguments.
func library(fn ctyfunction.Function, result Kind) function {
	params, rest := fn.Params(), fn.VarParam()
	wrapped := function{fewest: len(params), most: len(params)}
	if rest != nil {
		wrapped.most = many
	}
	wrapped.run = func(c call) *Value {
		if c.why() != nil {
			return c.derived(c.unknown(result))
		}
		args := make([]cty.Value, len(c.args))
		for i, arg := range c.args {
			param := rest
			if i < len(params) {
				param = &params[i]
			}
			const stepsForCall = 4
			if !c.afford(arg.weight() + stepsForCall*bytesPerStep) {
				return pastLimit()
			}
			if param.Type == cty.Number {
				// Our conversion bounds the number.
				arg = c.need(arg, Number)
				if arg.Why != nil {
					return arg
				}
			}
			var err error
			if args[i], err = convert.Convert(toCty(arg), param.Type); err != nil {
				return c.failWith(err)
			}
		}
		out, err := fn.Call(args)
		if err != nil {
			return c.failWith(err)
		}
		return c.derived(c.fromCty(out))
	}
	return wrapped
}

// onStrings makes a function of n known strings.
func onStrings(n int, result Kind, run func(c call, texts []string) *Value) function {
	return function{n, n, func(c call) *Value {
		texts := make([]string, n)
		for i, arg := range c.args {
			c.args[i] = c.need(arg, String)
			texts[i] = c.args[i].Text
			c.afford(len(texts[i]))
		}
		if c.why() != nil || c.stopped {
			return c.derived(c.unknown(result))
		}
		return c.derived(run(c, texts))
	}}
}

// sizeLimited refuses a call before it builds a result past the limit.
func sizeLimited(fn function, size func(args []*Value) int) function {
	run := fn.run
	fn.run = func(c call) *Value {
		if !c.afford(size(c.args)) {
			return pastLimit()
		}
		return run(c)
	}
	return fn
}

func (f *frame) try(args []hclsyntax.Expression) *Value {
	var found *Value
	var doubt *policy.Doubt
	var skipped Secrecy // a fallback tells something of the values that made the arguments before it fail
	for _, arg := range args {
		v, result := f.attempt(func() *Value { return f.eval(arg) })
		if result.failed {
			skipped = skipped.And(result.read)
			continue
		}
		v = v.With(skipped)
		if found != nil {
			v = f.placedAtCaller(f.either(found, v, doubt), found, v)
		}
		if result.mayFail == nil {
			return v
		}
		found, doubt = v, cmp.Or(doubt, result.mayFail)
	}
	if found == nil {
		return f.failf("every argument of try() fails")
	}
	f.mayFailOn(doubt)
	return found
}

func (f *frame) can(arg hclsyntax.Expression) *Value {
	_, result := f.attempt(func() *Value { return f.eval(arg) })
	if !result.failed && result.mayFail != nil {
		return unknownOf(Bool, result.mayFail)
	}
	return NewBool(!result.failed).With(result.read)
}
