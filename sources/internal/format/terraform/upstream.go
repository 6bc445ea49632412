package terraform

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// An upstream is a root whose outputs another reads, by a Terragrunt dependency or by terraform_remote_state.
// It is evaluated again for each root that reads it, and only as far as the outputs that are asked for.
// The addresses in it start with its directory: live/vpc:module.vpc.aws_subnet.public[0].

// mostUpstreams bounds those of one root, with theirs. The outputs of any more stay unknown.
const mostUpstreams = 100

// upstreams are those of one evaluation, which they share among themselves.
type upstreams struct {
	byKey map[upstreamKey]*root
	// referred are those with a subnet, role or the like that an output refers to, and owners holds each by that address.
	referred []*root
	owners   map[string]*root
}

// An upstreamKey is a root in one of its environments. The environment and the workspace may be empty.
type upstreamKey struct{ dir, environment, workspace string }

// outputsOf returns the outputs of another root, under the name by which this one reads them. What they leave open is that unknown.
func (r *root) outputsOf(key upstreamKey, outputs lang.Reference) *lang.Value {
	unknown := outputs
	outputs.Attribute = func(name string) *lang.Value {
		up := r.upstream(key)
		if up == nil || up.main == nil {
			return nil
		}
		output := up.main.module.Declared["output."+name]
		if output == nil || output.Arguments["value"].Syntax == nil {
			return nil
		}
		own := unknown
		own.Path += "." + name
		return r.Import(up.Evaluator, up.main.value(output), own, func(address string) bool { return r.upstreams.refer(up, address) })
	}
	return r.Refer(outputs)
}

// refer reports whether an address is that of a subnet, role or the like, and if so notes that its root is needed.
func (u *upstreams) refer(up *root, address string) bool {
	if tfresource.NeedsProfile(up.types[address]) {
		u.owners[address] = up
		if !slices.Contains(u.referred, up) {
			u.referred = append(u.referred, up)
		}
	}
	return u.owners[address] != nil // an output may pass on what its own root has from a third
}

// upstream returns nil if there is no such root. Within a cycle of dependencies it returns one that has no main module yet.
func (r *root) upstream(key upstreamKey) *root {
	if up := r.upstreams.byKey[key]; up != nil {
		return up
	}
	isUnit := r.files.unitFile(key.dir) != ""
	isRoot := !lang.IsForbidden(key.dir) && (isUnit || r.files.module(key.dir).Files > 0)
	if !isRoot || len(r.upstreams.byKey) >= mostUpstreams || !r.Spend(stepsForInstance) {
		return nil
	}
	up := newRoot(r.files, key.dir, r.upstreamOptions(key, isUnit))
	up.upstreams, r.upstreams.byKey[key] = r.upstreams, up
	if isUnit {
		up.evaluateUnit()
	} else {
		up.evaluateModule(up.rootSite(r.files.module(key.dir), key.dir), unitInputs{})
	}
	return up
}

// upstreamOptions gives another root the var files of an environment. If it has none of that name, what any of its files set is unknown.
func (r *root) upstreamOptions(key upstreamKey, isUnit bool) Options {
	opts := r.opts
	opts.prefix, opts.environment, opts.Workspace, opts.Cluster = key.dir+":", key.environment, key.workspace, ""
	opts.isOpen, opts.ownFile, opts.Variables, opts.maybeFiles = nil, "", nil, nil
	var nearby []string
	if !isUnit {
		nearby = r.files.nearbyVarFiles(key.dir, opts.IsExcluded)
	}
	var given []Variable
	for _, v := range r.opts.given {
		switch {
		case v.File == "", v.Root == key.dir, v.Root == "" && slices.Contains(nearby, v.File):
			given = append(given, v)
		case v.Root == "":
			opts.maybeFiles = append(opts.maybeFiles, v.File) // it may be meant only for the root that reads this one
		}
	}
	if !slices.ContainsFunc(given, func(v Variable) bool { return v.File != "" }) {
		files, isFound := varFilesOf(key.dir, nearby, key.environment)
		if !isFound {
			opts.maybeFiles = append(opts.maybeFiles, nearby...)
		}
		for _, file := range files {
			opts.Variables = append(opts.Variables, Variable{File: file})
		}
	}
	opts.Variables = append(opts.Variables, given...)
	opts.maybe = &policy.Doubt{
		Kind: policy.Unset, Ref: "the var files of " + key.dir, Origin: policy.Location{File: key.dir},
		Cause: "which var files " + key.dir + " is applied with cannot be told", Remedy: "pass --var-file " + policy.ShellWord(key.dir) + "=FILE",
	}
	return opts
}

// varFilesOf returns the layers and the own files of one environment of a root. It reports false if the root has environments, but not that one.
func varFilesOf(dir string, nearby []string, environment string) (files []string, isFound bool) {
	byName := map[string][]string{}
	var same, alike []string
	for _, file := range nearby {
		name := environmentOf(dir, file)
		switch {
		case name == "" || byName[name] != nil:
		case envname.Same(name, environment):
			same = append(same, name)
		case envname.Same(name, envname.Of(environment)): // prod.tfvars, for the cluster shop-prod
			alike = append(alike, name)
		}
		byName[name] = append(byName[name], file)
	}
	if len(same) == 0 {
		same = alike
	}
	if len(same) == 1 {
		return slices.Concat(byName[""], byName[same[0]]), true
	}
	if len(byName[""]) == len(nearby) {
		return nearby, true
	}
	return nil, false
}

// addUpstreams adds the network and the roles of each root that an output has led to, as if they were this root's own.
func (r *root) addUpstreams() {
	for i := 0; i < len(r.upstreams.referred); i++ { // it grows on the way
		up := r.upstreams.referred[i]
		up.main.collect()
		up.collectLater()
		r.Resources = append(r.Resources, up.Resources...)
		r.lostBlock = r.lostBlock || len(up.Problems) > 0 // its own evaluation reports them, if they matter
	}
}
