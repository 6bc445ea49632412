package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A switch is a variable of a root whose default leaves it with no profile, such as
// enable_fargate in: count = var.enable_fargate ? 1 : 0.

// mostSwitchTrials bounds the variables that are tried, since each takes an evaluation.
const mostSwitchTrials = 100

func hasProfile(root input.Root) bool {
	return slices.ContainsFunc(root.Resources, tfresource.IsProfile)
}

// withSwitches names the switches of a root that has no profile in any of its environments, and
// checks a reusable module as if they were on. isAlone says that no other root has a profile.
func withSwitches(files *loader, alone evaluated, environments []input.Root, opts Options, isAlone bool) []input.Root {
	isAccountedFor := func(root input.Root) bool { return hasProfile(root) || len(root.MoreProfiles) > 0 }
	if !alone.declaresProfiles || !alone.tookDefault || len(environments) == 0 || slices.ContainsFunc(environments, isAccountedFor) {
		return environments
	}
	switches := findSwitches(files, alone.Dir, environments, opts)
	if len(switches) == 0 {
		return environments
	}
	first, why := &environments[0], switches[0]
	isReusable := alone.hasNoSetUp && !alone.tookSetting && first.Environment == nil
	// A profile with no cluster would be one more cluster for the workloads of the real roots to choose from.
	hasCluster := slices.ContainsFunc(first.Resources, tfresource.IsCluster)
	switch {
	case isReusable && (isAlone || hasCluster):
		*first = switchedOn(files, *first, switches, opts)
	case isReusable, files.unitFile(alone.Dir) != "":
		// Its callers, or the unit's inputs, are where the switch would be set.
		first.Unfetched = append(slices.Clip(first.Unfetched), why)
	default:
		first.MoreProfiles = append(slices.Clip(first.MoreProfiles), why)
	}
	return environments
}

// findSwitches makes every default unknown. If that leaves room for a profile, it puts back each default that has no say in that.
func findSwitches(files *loader, dir string, environments []input.Root, opts Options) []*policy.Doubt {
	opts.clustersOnly = true
	opts.isOpen = func(variable string) bool { return !isSetInAny(files, environments, variable) }
	allOpen := evaluate(files, dir, opts)
	if !hasProfile(allOpen.Root) {
		return nil
	}
	open := maps.Clone(allOpen.opened)
	opts.isOpen = func(variable string) bool { return open[variable] != nil }
	names := slices.Sorted(maps.Keys(open))
	for _, name := range names[:min(len(names), mostSwitchTrials)] {
		delete(open, name)
		if !hasProfile(evaluate(files, dir, opts).Root) {
			open[name] = allOpen.opened[name]
		}
	}
	var switches []*policy.Doubt
	for _, name := range slices.Sorted(maps.Keys(open)) {
		switches = append(switches, open[name])
	}
	return switches
}

func isSetInAny(files *loader, environments []input.Root, variable string) bool {
	return slices.ContainsFunc(environments, func(root input.Root) bool {
		return root.Environment != nil && slices.ContainsFunc(root.Environment.VarFiles, func(name string) bool { return sets(files.variables(name), variable) })
	})
}

// switchedOn evaluates a module with its switches on. Nothing says that anyone turns them on, so what follows is no error.
func switchedOn(files *loader, off input.Root, switches []*policy.Doubt, opts Options) input.Root {
	opts.flipsBooleans = true
	opts.isOpen = func(variable string) bool {
		return slices.ContainsFunc(switches, func(why *policy.Doubt) bool { return why.Ref == "var."+variable })
	}
	on := evaluate(files, off.Dir, opts).Root
	if !hasProfile(on) || len(on.Found.Problems) > 0 {
		off.MoreProfiles = append(slices.Clip(off.MoreProfiles), switches[0])
		return off
	}
	existing := map[string]bool{}
	for _, resource := range off.Resources {
		existing[resource.Address] = true
	}
	for i := range on.Resources {
		if resource := &on.Resources[i]; !existing[resource.Address] && !tfresource.IsProfile(*resource) {
			resource.Uncertain = cmp.Or(resource.Uncertain, switches[0])
		}
	}
	on.Supposed = &policy.Doubt{
		Kind: policy.Unproven, Ref: switches[0].Ref, Origin: switches[0].Origin,
		Cause: "if " + switches[0].Ref + " switches Fargate on, which its default does not",
	}
	on.Found.Unchecked = append(slices.Clip(on.Found.Unchecked), switches[0])
	return on
}

// inPlaceOfDefault returns the value of a variable that is tried as a switch.
func (m *instance) inPlaceOfDefault(variable *config.Declaration, byDefault *lang.Value) *lang.Value {
	value := "VALUE"
	isBoolean := byDefault.Kind == lang.Bool && !variable.IsSecret()
	if isBoolean {
		value = strconv.FormatBool(!byDefault.IsTrue())
	}
	why := m.Doubt(policy.MayNotExist, variable.Address, "the default of "+variable.Address+" switches a Fargate profile off",
		"set it in a var file, or pass --var "+policy.ShellWord(variable.Name())+"="+value, m.place(variable.Block))
	m.opened[variable.Name()] = why
	if isBoolean && m.opts.flipsBooleans {
		return lang.NewBool(!byDefault.IsTrue())
	}
	return lang.NewUnknown(why)
}
