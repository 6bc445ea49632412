package lang

import (
	"cmp"
	"slices"
)

// Secrecy says why a value must not be printed. What is computed from a value inherits it.
type Secrecy struct {
	// Sensitive is Terraform's own mark, which nonsensitive() removes.
	Sensitive bool
	// FromEnv names an environment variable that the value was computed from.
	// Nothing removes it, since a pull request writes the configuration and the job owns the environment.
	FromEnv string
}

func (s Secrecy) isSecret() bool { return s != Secrecy{} }

// And returns the secrecy of what is made from two values.
func (s Secrecy) And(other Secrecy) Secrecy {
	return Secrecy{Sensitive: s.Sensitive || other.Sensitive, FromEnv: cmp.Or(s.FromEnv, other.FromEnv)}
}

// OfEnv returns s without Terraform's mark, for a result on which Terraform would not put that.
func (s Secrecy) OfEnv() Secrecy { return Secrecy{FromEnv: s.FromEnv} }

// IsSecret reports whether v, with all that is within it, must not be printed.
func (v *Value) IsSecret() bool { return v.Secrecy.isSecret() }

// HoldsSecret reports whether v, or anything within it, must not be printed.
func (v *Value) HoldsSecret() bool { return v.held().isSecret() }

// held returns the secrecy of v and of all that is within it.
func (v *Value) held() Secrecy { return v.Secrecy.And(v.ofItems) }

// With returns v, made at least as secret as s.
func (v *Value) With(s Secrecy) *Value {
	// What yamlencode remembers of its argument keeps the secrecy of each part, until the text as a whole gets some.
	remembers := v.composition != nil && v.composition.encoded != nil && s.isSecret()
	if v.Secrecy.And(s) == v.Secrecy && !remembers {
		return v
	}
	v = v.Copy()
	v.Secrecy = v.Secrecy.And(s)
	if remembers {
		v.composition = &composition{encoded: v.composition.encoded.With(s)}
	}
	return v
}

// movers are the functions that pass on the items of a collection without looking at them, or that see to
// their secrecy themselves. In merge({a = var.team}, {b = "x"}) only a is secret; contains([var.team], "x") is so as a whole.
var movers = []string{
	"chunklist", "coalesce", "coalescelist", "concat", "element", "flatten", "issensitive", "jsonencode", "keys", "length", "list", "lookup",
	"map", "merge", "nonsensitive", "one", "reverse", "sensitive", "slice", "templatefile", "templatestring", "tolist", "tomap", "values",
	"yamlencode", "zipmap",
}

// secrecy returns what the result of a call inherits from its arguments. Any part of them may be why it failed.
func (c call) secrecy(failed bool) Secrecy {
	var s Secrecy
	looksInside := failed || !slices.Contains(movers, c.name)
	for _, arg := range c.args {
		s = s.And(arg.Secrecy)
		if looksInside {
			s = s.And(arg.held().OfEnv())
		}
	}
	if c.name == "nonsensitive" || c.name == "issensitive" {
		return s.OfEnv()
	}
	return s
}

// held returns the secrecy of all that is within the arguments.
func (c call) held() Secrecy {
	var s Secrecy
	for _, arg := range c.args {
		s = s.And(arg.held())
	}
	return s
}

// MarkSensitive returns v as a secret, and hides every line that it came from.
func (e *Evaluator) MarkSensitive(v *Value) *Value {
	e.hide(v)
	return v.With(Secrecy{Sensitive: true})
}

func (e *Evaluator) hide(v *Value) {
	if v == nil || e.hidden[v] {
		return
	}
	if e.hidden == nil {
		e.hidden = map[*Value]bool{}
	}
	e.hidden[v] = true
	if v.At.Source != nil && (v.Kind != Unknown || v.Text != "") {
		v.At.Source.Hide(int(v.At.Line), int(v.At.Line))
	}
	for _, item := range v.items {
		e.hide(item.Key)
		e.hide(item.Value)
	}
}
