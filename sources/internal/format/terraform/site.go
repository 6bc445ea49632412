package terraform

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A site is a module at one place in the tree of calls. All instances of a call share it.
type site struct {
	// module is nil if it is not on disk.
	module *config.Module
	dir    string
	// standIn is set if the module is ours, and dir is then its name.
	standIn bool
	// isFromGit is set if the module is this repository's, at another commit.
	isFromGit bool
	// refused is set if the call is reported as a problem.
	refused bool
	// notFetched says why --fetch did not get the module.
	notFetched *policy.Doubt
	// newerMakesProfiles is set in the base, if the working tree did get its version of that module, and that makes profiles.
	newerMakesProfiles bool
	// fetchedFor returns the call. It is nil unless --fetch got the module.
	fetchedFor func() published.Call
	parent     *site
	key        string // the names of the calls, joined with dots
	level      int
	// at is the nearest call that the user wrote.
	at       filetext.Span
	children map[string]*site
	need     *need // the answer of needOfModule
	// localCopy is the directory of the tree that a remote source seems to name.
	localCopy *site
}

func isLocalSource(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
}

func localDir(from, source string) string {
	return path.Join(from, strings.ReplaceAll(source, `\`, "/"))
}

// callee returns the site of the module that a call names by the given source.
func (r *root) callee(parent *site, call *config.Declaration, source string) *site {
	name := call.Name() + " " + source
	if s := parent.children[name]; s != nil {
		return s
	}
	s := &site{
		parent: parent, key: strings.TrimPrefix(parent.key+"."+call.Name(), "."),
		level: parent.level + 1, at: cmp.Or(call.At, parent.at),
	}
	if parent.children == nil {
		parent.children = map[string]*site{}
	}
	parent.children[name] = s
	installed := r.installed[s.key]
	switch {
	case s.level > moduleDepth.Max:
		r.Exceed(moduleDepth, s.at)
		s.refused = true
	case !r.Spend(stepsForInstance):
		s.refused = true
	case isLocalSource(source) && parent.standIn:
		s.useStandIn(localDir(parent.dir, source))
	case isLocalSource(source):
		r.useDir(s, r.moduleInCopy(localDir(parent.dir, source)))
	case installed.Dir != "" && published.Canonical(installed.Source) == published.Canonical(source):
		r.useDir(s, r.TreeName(r.Dir, strings.ReplaceAll(installed.Dir, `\`, "/")))
	}
	if remote.HasSecret(source) {
		call.Arguments["source"].Hide()
	}
	if s.module == nil && !s.refused && !isLocalSource(source) {
		r.useOwnModule(s, source)
	}
	if s.module == nil && !s.refused && !isLocalSource(source) {
		r.fetchCall(s, call, source)
	}
	if s.module == nil && !s.refused && !isLocalSource(source) {
		s.useStandIn(published.Find(describeCall(call, source)))
	}
	if !s.refused && !isLocalSource(source) {
		r.findLocalCopy(s, source)
		r.noteUnreleased(s)
	}
	for above := parent; above != nil && s.module != nil; above = above.parent {
		if above.dir == s.dir && above.standIn == s.standIn {
			r.report(s.at, "remove the call, or correct its source", "module "+remote.Shown(s.dir)+" calls itself, through "+call.Address)
			s.module, s.refused = nil, true
		}
	}
	return s
}

func (s *site) useStandIn(name string) {
	if name != "" {
		s.module, s.dir, s.standIn = published.Module(name), name, true
	}
}

func (r *root) useDir(s *site, dir string) {
	module := r.files.module(dir)
	if module.Files == 0 {
		return
	}
	s.module, s.dir = module, dir
	r.adopt(s)
	if dir != r.Dir && !isInstalled(dir) {
		r.uses[dir], r.modules[dir] = true, true
	}
}

func describeCall(call *config.Declaration, source string) published.Call {
	described := published.Call{Name: call.Name(), Source: source, Version: call.Literal("version")}
	for name, argument := range call.Arguments {
		described.Arguments = append(described.Arguments, name)
		described.Keys = appendKeys(described.Keys, argument.Syntax)
	}
	if profiles := call.Arguments["fargate_profiles"]; profiles.Source != nil {
		if written := profiles.Syntax.Range(); written.End.Byte <= len(profiles.Source.Text) {
			described.Profiles = string(profiles.Source.Text[written.Start.Byte:written.End.Byte])
		}
	}
	return described
}

func appendKeys(keys []string, syntax hclsyntax.Expression) []string {
	if object, isObject := syntax.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			keys = appendKeys(append(keys, lang.StaticText(item.KeyExpr)), item.ValueExpr)
		}
	}
	return keys
}

// needOfModule returns the greatest need among the resources of a module and of those
// below it. It visits every call, so that each module is claimed and its problems reported.
func (r *root) needOfModule(s *site) need {
	if s.need != nil {
		return *s.need
	}
	// Two calls of one module have the same answer, unless terraform init has run: it installs
	// the remote modules of each call by itself, and may have done so for only one.
	needed, seen := r.needs[s.module]
	if seen && len(r.installed) == 0 {
		return needed
	}
	needed = never
	r.prefetch(s)
	for _, resource := range s.module.Resources {
		needed = max(needed, needOf(resource))
	}
	for _, call := range s.module.Calls {
		if source := call.Literal("source"); source == "" {
			needed = always
		} else {
			needed = max(needed, r.needOfCall(r.callee(s, call, source), call, source))
		}
	}
	for _, source := range s.module.Sources[:len(s.module.Sources)-len(s.module.Calls)] {
		// These calls are in a malformed file. What they call is still a module, and no root.
		if isLocalSource(source) && !s.standIn {
			r.useDir(&site{}, localDir(s.dir, source))
		}
	}
	r.needs[s.module], s.need = needed, &needed
	return needed
}

func (r *root) needOfCall(s *site, call *config.Declaration, source string) need {
	if s.module == nil && s.need == nil {
		s.need = new(besideProfile)
		r.noteNodesOf(s, call.Address, describeCall(call, source), isGivenCluster(s.parent.module, call))
		switch described := describeCall(call, source); {
		case s.refused:
		case r.localContents(s) != contents{} || s.mayMakeProfiles(described):
			s.need = new(always)
		case speaksOfPods(described) || isGivenCluster(s.parent.module, call):
			r.noteUnfetched(s, call.Address, source)
		case isWholeRoot(s.parent) && !isForAWSAlone(ownWords(described)):
			r.onlyModule = r.unfetched(s, call.Address, source)
		}
	}
	if call.Again != nil {
		return max(r.needOfModule(s), besideProfile) // the other call of that name may be of any module
	}
	return r.needOfModule(s)
}

func wanted(resource *config.Declaration) []string {
	return tfresource.Wanted(resource.Labels[0], resource.Type == "data")
}

// An installedModule is an entry of the list that terraform init keeps.
type installedModule struct{ Key, Source, Dir string }

// readInstalled takes a missing or damaged list to mean that nothing is installed.
func readInstalled(tree *filetext.Tree, dir string) map[string]installedModule {
	var list struct{ Modules []installedModule }
	text, err := tree.Bytes(path.Join(dir, ".terraform/modules/modules.json"))
	if err != nil || json.Unmarshal(text, &list) != nil {
		return nil
	}
	installed := map[string]installedModule{}
	for _, module := range list.Modules {
		if module.Key != "" && !isLocalSource(module.Source) {
			installed[module.Key] = module
		}
	}
	return installed
}
