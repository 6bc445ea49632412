package terraform

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// varFiles sorts the var files of one root into environments and layers.
type varFiles struct {
	*loader
	dir string
	// needed holds the variables on which a cluster or profile depends.
	needed map[string]bool
	// layers go under every environment, and byName holds the files of each.
	layers []string
	byName map[string][]string
}

// sortVarFiles makes an environment of each var file, such as prod.tfvars, that sets a variable on which a cluster or
// profile depends. Layers, such as common.tfvars, go under each. maybe holds the files that set such a variable too, but
// are neither: small.tfvars beside prod.tfvars and dev.tfvars may be passed with either one, or not at all.
func sortVarFiles(files *loader, dir string, names []string, needed map[string]bool) (environments []policy.Environment, maybe []string) {
	v := varFiles{loader: files, dir: dir, needed: needed, byName: map[string][]string{}}
	for _, name := range names {
		if environment := environmentOf(dir, name); environment == "" {
			v.layers = append(v.layers, name)
		} else {
			v.byName[environment] = append(v.byName[environment], name)
		}
	}
	v.spreadOwnLayers()
	candidates := v.candidates()
	chosen := v.alternatives(candidates)
	for _, name := range candidates {
		if slices.Contains(chosen, name) {
			environments = append(environments, policy.Environment{Name: name, VarFiles: slices.Concat(v.layers, v.byName[name])})
		} else {
			maybe = append(maybe, v.byName[name]...)
		}
	}
	if len(environments) == 0 && v.sets(v.layers, v.isNeeded) {
		// The layers alone decide the cluster, which the other files may still tell apart.
		if len(maybe) > 0 {
			return nil, slices.Concat(v.layers, maybe)
		}
		stem, _, _ := strings.Cut(path.Base(v.layers[0]), ".")
		environments = []policy.Environment{{Name: stem, VarFiles: v.layers}}
	}
	return environments, maybe
}

func (v *varFiles) isNeeded(variable string) bool { return v.needed[variable] }

func (v *varFiles) sets(names []string, test func(variable string) bool) bool {
	return slices.ContainsFunc(names, func(name string) bool { return setsAny(v.variables(name), test) })
}

func (v *varFiles) setsVariable(names []string, variable string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return sets(v.variables(name), variable) })
}

// spreadOwnLayers finds a var file that several environments share. prod.tfvars is a layer under prod-eu.tfvars and
// prod-us.tfvars if it sets no needed variable that they set. So is prod/common.tfvars, whatever it sets, by its name.
func (v *varFiles) spreadOwnLayers() {
	names := slices.Sorted(maps.Keys(v.byName))
	for _, name := range names {
		own := v.byName[name]
		above := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
			return !strings.HasPrefix(other, name+"-") || !v.sets(v.byName[other], v.isNeeded)
		})
		isAlternative := slices.ContainsFunc(above, func(other string) bool {
			return v.sets(v.byName[other], func(variable string) bool { return v.needed[variable] && v.setsVariable(own, variable) })
		})
		if len(above) == 0 || isAlternative && !hasAny(envname.Words(path.Base(own[0])), layerWords) {
			continue
		}
		for _, other := range above {
			v.byName[other] = slices.Concat(own, v.byName[other])
		}
		delete(v.byName, name)
	}
}

// candidates returns the names whose var files set a needed variable. If there are some, and every needed variable has
// a default, a usual name counts too: beside dev.tfvars, prod.tfvars is an environment even if it sets only an instance size.
func (v *varFiles) candidates() (names []string) {
	var withDefaults []string
	for name, files := range v.byName {
		isBroken := slices.ContainsFunc(files, func(file string) bool { return v.variables(file).Problem != nil })
		switch isUsual := envname.Of(name) != ""; {
		case v.sets(files, v.isNeeded), isBroken && isUsual:
			names = append(names, name)
		case isUsual && v.sets(files, func(variable string) bool { return v.module(v.dir).Declared["var."+variable] != nil }):
			withDefaults = append(withDefaults, name)
		}
	}
	if len(names) > 0 && v.hasDefaults() {
		names = append(names, withDefaults...)
	}
	slices.Sort(names)
	return names
}

// hasDefaults reports whether every needed variable has a value with no environment's file.
func (v *varFiles) hasDefaults() bool {
	under := append(slices.DeleteFunc(v.varFilesIn(v.dir, 0), func(name string) bool { return !isAutomatic(path.Base(name)) }), v.layers...)
	return !slices.ContainsFunc(v.module(v.dir).Variables, func(d *config.Declaration) bool {
		_, hasDefault := d.Arguments["default"]
		return v.needed[d.Name()] && !hasDefault && !v.setsVariable(under, d.Name())
	})
}

// alternatives returns the candidates that are environments: those with a usual name, such as "prod", and those
// that set a variable which one of them sets. A file that shares no variable with them, such as
// small.tfvars, chooses something else. If no name is usual, the candidates must all be linked in that way.
func (v *varFiles) alternatives(candidates []string) []string {
	chosen := slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return envname.Of(name) == "" })
	isUsual := len(chosen) > 0
	if !isUsual && len(candidates) > 0 {
		chosen = candidates[:1:1]
	}
	rest := slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return slices.Contains(chosen, name) })
	for i := 0; i < len(chosen); i++ { // it grows on the way
		var apart []string
		for _, other := range rest {
			if v.sets(v.byName[other], func(variable string) bool { return v.setsVariable(v.byName[chosen[i]], variable) }) {
				chosen = append(chosen, other)
			} else {
				apart = append(apart, other)
			}
		}
		rest = apart
	}
	if !isUsual && len(chosen) < len(candidates) {
		return nil
	}
	return chosen
}
