package terraform

import (
	"cmp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// An instance is a module with its arguments: the root, or one repetition of a call.
type instance struct {
	*root
	*site
	// caller and call are nil for the root module.
	caller *instance
	call   *config.Declaration
	// prefix starts the address of everything in the instance: `module.a["x"].`.
	prefix string
	// top is the root's block that leads here; zero in a plain root module.
	top filetext.Span
	// entry is as in [input.Resource].
	entry filetext.Span
	// doubt is set if the instance may not exist.
	doubt *policy.Doubt
	// argument returns what the caller gives a variable, or else the result of unset.
	argument func(variable *config.Declaration, unset func() *lang.Value) *lang.Value

	repetitions map[*config.Declaration][]*repetition
}

func (m *instance) scope() lang.Scope {
	return lang.Scope{Resolve: m.resolve, Level: m.level, At: m.at}
}

func (m *instance) place(block *config.Block) filetext.Span { return cmp.Or(block.At, m.at) }

func (m *instance) resolve(names []string) (*lang.Value, int) {
	used := 2
	switch names[0] {
	case "data", "ephemeral":
		used = 3
	case "resource":
		if len(names) == 3 {
			v, _ := m.resolve(names[1:])
			return v, 3
		}
	}
	if len(names) < used {
		return nil, len(names)
	}
	address := strings.Join(names[:used], ".")
	if d := m.module.Declared[address]; d != nil && d.Type != "output" {
		return m.value(d), used
	}
	switch {
	case address == "path.module" && !m.standIn:
		return lang.NewString(m.Relative(m.Dir, m.dir)), used
	case address == "path.root":
		return lang.NewString(m.Relative(m.Dir, m.Dirs[len(m.Dirs)-1])), used
	case address == "path.cwd":
		return lang.NewString(m.Absolute(m.Dir)), used
	case address == "terraform.workspace", address == "tofu.workspace", address == "terraform.env":
		return m.workspace(), used
	case names[0] == "ephemeral":
		return m.Refer(lang.Reference{Kind: policy.AfterApply, Path: m.prefix + address, Predicate: afterApply, Remedy: lang.PlanRemedy}), used
	case len(m.module.Problems) > 0:
		return lang.NewUnknown(policy.Malformed), used
	}
	return nil, used
}

// value evaluates a declaration. For a resource or a module call that is only
// its count or for_each: the attributes wait until they are asked for.
func (m *instance) value(d *config.Declaration) *lang.Value {
	address := m.prefix + d.Address
	return m.once(address, m.place(d.Block), func() *lang.Value {
		switch {
		case d.Again != nil:
			m.lostBlock = m.lostBlock || d.Type == "resource" || d.Type == "module"
			return m.report(m.place(d.Again), "rename or remove one of them", d.Address+" is declared twice")
		case d.Type == "variable":
			return m.variable(d)
		case d.Type == "module":
			return m.repeat(d, m.callValue)
		case d.Type == "resource", d.Type == "data":
			return m.repeat(d, m.resourceValue)
		}
		expression, set := d.Arguments["value"]
		if !set {
			return m.Invalid(address, "it has no value", m.place(d.Block))
		}
		v := m.Eval(expression, m.scope(), address)
		if d.IsSecret() {
			return m.MarkSensitive(v)
		}
		return v
	})
}

// child returns the instance that one repetition of a call makes. Its module is nil if that is missing.
func (m *instance) child(call *config.Declaration, rep *repetition) *instance {
	if rep.child != nil {
		return rep.child
	}
	child := &instance{
		root: m.root, site: m.callee(m.site, call, m.source(call)), caller: m, call: call,
		prefix: rep.address + ".", top: cmp.Or(m.top, call.At), entry: m.entryOf(call, rep), doubt: cmp.Or(m.doubt, rep.doubt),
	}
	child.argument = func(variable *config.Declaration, unset func() *lang.Value) *lang.Value {
		argument, given := call.Arguments[variable.Name()]
		if !given {
			return unset()
		}
		if variable.IsSecret() {
			argument.Hide()
		}
		return m.Eval(argument, rep.scope, child.prefix+variable.Address)
	}
	rep.child = child
	return child
}

// entryOf returns the line that brings one repetition about, if that is not its block.
func (m *instance) entryOf(d *config.Declaration, rep *repetition) filetext.Span {
	switch {
	case rep.key != nil:
		return cmp.Or(rep.key.At, m.entry)
	case m.standIn && m.call != nil && d.Type == "module":
		// The blueprints module has a switch for each module that it calls.
		if enable, set := m.call.Arguments["enable_"+d.Name()]; set {
			return cmp.Or(lang.SpanOf(enable.Source, enable.Name), m.entry)
		}
	}
	return m.entry
}

// source returns a call's source, which OpenTofu lets depend on variables, or its known start.
func (m *instance) source(call *config.Declaration) string {
	expression, set := call.Arguments["source"]
	if literal := call.Literal("source"); literal != "" || !set {
		return literal
	}
	v := m.Eval(expression, m.scope(), m.prefix+call.Address+".source")
	switch {
	case v.IsSecret() || v.Kind != lang.String && !strings.Contains(v.Text, "?"):
		return ""
	case v.Kind != lang.String:
		return v.Text + unknownPart
	}
	return v.Text
}

const initRemedy = "run terraform init (or terraform get) before the check, or check a plan"

func (m *instance) callValue(call *config.Declaration, rep *repetition) *lang.Value {
	outputs := lang.Reference{Kind: policy.AfterApply, Path: rep.address, Predicate: afterApply, Remedy: lang.PlanRemedy, At: m.place(call.Block)}
	source := m.source(call)
	switch s := m.callee(m.site, call, source); {
	case s.refused:
		return lang.NewUnknown(policy.Malformed)
	case s.module == nil, s.standIn && m.needOfModule(s) != always:
		outputs.Kind = policy.Remote
		outputs.Predicate, outputs.Remedy = "comes from a module that is not on disk", m.offerFetch(source, initRemedy)
	case s.standIn:
		outputs.Remedy = m.offerFetch(source, initRemedy)
	}
	outputs.Attribute = func(name string) *lang.Value {
		child := m.child(call, rep)
		// The settings of a VPC, say, do not tell one cluster from another.
		if child.module == nil || m.opts.clustersOnly && child.standIn && m.needOfModule(child.site) != always {
			return nil
		}
		if output := child.module.Declared["output."+name]; output != nil {
			if child.standIn && output.Arguments["value"].Syntax == nil {
				return nil // it is declared only to say what it waits for
			}
			return child.value(output)
		}
		if len(child.module.Problems) > 0 {
			return lang.NewUnknown(policy.Malformed)
		}
		return nil
	}
	return m.Refer(outputs)
}
