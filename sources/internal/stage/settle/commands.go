package settle

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A chart, an overlay or a file is checked by itself with an assumed namespace and default values. A command
// replaces those assumptions only if it is followed in full. A pipeline's own step replaces them outright.
// One that may never be run only displaces the namespace: see [read.Part.DisplacedBy].

// Commands returns those of the units. It marks each that names another cluster than these.
func Commands(units []*read.Unit, clusters []string) (commands []input.Command) {
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(name string) bool { return name == "" })
	for _, u := range units {
		for _, command := range u.Commands {
			mayBeIt := func(name string) bool { return environment.Names{Cluster: name}.MayBe(command.Target.Name) }
			if command.Target.By == policy.ByCommand && len(clusters) > 0 && !slices.ContainsFunc(clusters, mayBeIt) {
				command.IsElsewhere = true
			}
			commands = append(commands, command)
		}
	}
	return commands
}

// WithCommands returns the units as the commands deploy them.
func WithCommands(units []*read.Unit, commands []input.Command) []*read.Unit {
	if len(commands) == 0 {
		return units
	}
	// The releases of commands come first, since they take clusters from a chart's defaults.
	var settled []*read.Unit
	installs := map[string][]*read.Unit{}
	for _, u := range units {
		if u.Command != nil {
			installs[u.Name] = append(installs[u.Name], u)
			settled = append(settled, asRelease(u))
		}
	}
	for _, u := range units {
		var own []input.Command
		for i := range commands {
			if commands[i].Covers(u.Name, u.Kind) {
				own = append(own, commands[i])
			}
		}
		switch {
		case u.Command != nil:
		case len(own) == 0 || u.Kind == input.RootUnit || u.IsConfigured:
			settled = append(settled, u)
		case u.Kind != input.ChartUnit:
			settled = append(settled, applied(u, own))
		case slices.ContainsFunc(own, func(c input.Command) bool { return c.IsPartial }):
			settled = append(settled, u)
		default:
			settled = append(settled, installed(u, installs[u.Name])...)
		}
	}
	return settled
}

// isRendered reports whether a chart's release gave all its pods.
func isRendered(u *read.Unit) bool {
	return !slices.ContainsFunc(u.Parts, func(p *read.Part) bool {
		hasFailed := slices.ContainsFunc(slices.Concat(p.Unresolved, p.Unchecked), func(why *policy.Doubt) bool { return why.Is(policy.NotRendered) })
		return hasFailed || len(p.Problems) > 0 || slices.ContainsFunc(p.Workloads, func(w *policy.Workload) bool { return w.Unread() != nil })
	})
}

func isFollowed(u *read.Unit) bool {
	return !u.Command.IsPartial && !u.Command.IsElsewhere && isRendered(u)
}

// asRelease takes the environment from a command's release that does not replace the chart's own, which then keeps its clusters.
func asRelease(u *read.Unit) *read.Unit {
	if u.Command.Uncertain == nil && isFollowed(u) {
		return u
	}
	extra := *u
	extra.Environment = nil
	return &extra
}

// installed returns what is left of a chart's own release, given those of the commands that install the chart.
func installed(u *read.Unit, installs []*read.Unit) []*read.Unit {
	var displacing []input.Command
	for _, other := range installs {
		isSure := other.Command.Uncertain == nil
		isSame := environment.Same(u.Environment, other.Environment)
		switch {
		case other.Command.IsElsewhere:
		case !isFollowed(other):
			return []*read.Unit{u}
		case isSame || u.Environment == nil && !isSure:
			displacing = append(displacing, *other.Command)
		}
	}
	isReplaced := slices.ContainsFunc(displacing, func(c input.Command) bool { return c.Uncertain == nil })
	if isReplaced || len(displacing) > 0 && !isRendered(u) {
		return nil
	}
	if len(displacing) == 0 || slices.ContainsFunc(displacing, keepsAssumption) {
		return []*read.Unit{u}
	}
	rest, assumed := cutAssumed(u)
	rest.Parts = append(rest.Parts, displaced(assumed, displacing))
	return []*read.Unit{rest}
}

func keepsAssumption(c input.Command) bool {
	return c.IsPartial || c.Namespace.Is("") || c.Namespace.Is("default")
}

// applied returns a file or an overlay with a copy of what has no namespace for each that a command gives it.
func applied(u *read.Unit, commands []input.Command) *read.Unit {
	moving := slices.DeleteFunc(slices.Clone(commands), keepsAssumption)
	rest, assumed := cutAssumed(u)
	if len(moving) == 0 || len(assumed.Workloads)+len(assumed.Objects) == 0 && len(u.Parts) == 1 {
		return u
	}
	here := slices.DeleteFunc(slices.Clone(moving), func(c input.Command) bool { return c.IsElsewhere })
	switch {
	case len(moving) < len(commands) || len(here) == 0:
		rest.Parts[0] = u.Parts[0]
	case !slices.ContainsFunc(here, func(c input.Command) bool { return c.Uncertain == nil }):
		rest.Parts = append(rest.Parts, displaced(assumed, here))
	}
	type destination struct {
		namespace string
		target    input.Target
	}
	seen := map[destination]bool{}
	// The sure commands come first, so that theirs is the copy that is kept.
	for _, isSure := range []bool{true, false} {
		for _, c := range moving {
			if to := (destination{c.Namespace.Text, c.Target}); isSure == (c.Uncertain == nil) && !seen[to] {
				seen[to] = true
				rest.Parts = append(rest.Parts, moved(assumed, c.Context))
			}
		}
	}
	// A fault in an object with no namespace matters wherever the object may go.
	for i, p := range rest.Parts {
		if slices.ContainsFunc(p.Namespaces, func(namespace policy.Value) bool { return namespace.Is("") }) {
			wider := *p
			for _, c := range here {
				if c.Uncertain == nil {
					wider.Namespaces = append(slices.Clip(wider.Namespaces), c.Namespace)
				}
			}
			rest.Parts[i] = &wider
		}
	}
	return rest
}

// cutAssumed returns a copy of a unit without the workloads and objects whose namespace is assumed, and a part that has those.
func cutAssumed(u *read.Unit) (rest *read.Unit, assumed *read.Part) {
	// A release with values files has a part of its own, after an empty one.
	index := 0
	if u.Kind == input.ChartUnit && len(u.Parts) > 1 && len(u.Parts[0].Workloads) == 0 {
		index = 1
	}
	whole := u.Parts[index]
	kept := *whole
	kept.Workloads, kept.Objects, kept.Ignores = nil, nil, nil
	assumed = &read.Part{Dirs: whole.Dirs, Target: whole.Target, ValueFiles: whole.ValueFiles}
	partFor := func(isAssumed bool) *read.Part {
		if isAssumed {
			return assumed
		}
		return &kept
	}
	isAssumed := func(w *policy.Workload) bool {
		return w != nil && (w.Namespace.Is("") || w.Doubts.Has(policy.GuessedNamespace))
	}
	for _, w := range whole.Workloads {
		p := partFor(isAssumed(w))
		p.Workloads = append(p.Workloads, w)
	}
	for _, object := range whole.Objects {
		p := partFor(object.Namespaced && object.Namespace.Is(""))
		p.Objects = append(p.Objects, object)
	}
	for _, ignore := range whole.Ignores {
		p := partFor(isAssumed(ignore.Workload))
		p.Ignores = append(p.Ignores, ignore)
	}
	rest = new(*u)
	rest.Parts = slices.Clone(u.Parts)
	rest.Parts[index] = &kept
	return rest, assumed
}

// moved returns a copy of a part that is deployed in a context. If that has no namespace, the part keeps its own.
func moved(p *read.Part, to input.Context) *read.Part {
	copied := &read.Part{Dirs: p.Dirs, Target: cmp.Or(to.Target, p.Target), ValueFiles: p.ValueFiles, IsByCommand: true}
	copies := map[*policy.Workload]*policy.Workload{}
	for _, read := range p.Workloads {
		w := *read
		w.Namespace, w.Doubts = to.Namespace, w.Doubts.Without(policy.GuessedNamespace).With(to.Uncertain)
		copied.Workloads, copies[read] = append(copied.Workloads, &w), &w
	}
	for _, object := range p.Objects {
		object.Namespace = to.Namespace
		if object.Kind == "ConfigMap" { // other objects only explain the workloads, and a doubt would hide them from the rules
			object.Uncertain = cmp.Or(object.Uncertain, to.Uncertain)
		}
		copied.Objects = append(copied.Objects, object)
	}
	for _, ignore := range p.Ignores {
		ignore.Workload = copies[ignore.Workload]
		copied.Ignores = append(copied.Ignores, ignore)
	}
	return copied
}

// displaced returns a part that stays in the assumed namespace only if the commands are never run.
func displaced(assumed *read.Part, commands []input.Command) *read.Part {
	why := *commands[0].Uncertain
	why.Cause = "a command in " + why.Ref + " puts it in " + commands[0].Namespace.String() + " instead"
	p := moved(assumed, input.Context{Uncertain: &why})
	for _, c := range commands {
		p.DisplacedBy = append(p.DisplacedBy, c.Namespace)
	}
	return p
}
