package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

const (
	terragruntFile = "terragrunt.hcl"
	// A stack writes these two beside each of its units: one that is merged over the unit, and one that holds its values.
	autoIncludeFile = "terragrunt.autoinclude.hcl"
	valuesFile      = "terragrunt.values.hcl"
)

const unitPlanRemedy = "check a plan: terragrunt plan -out PLAN && terragrunt show -json PLAN > plan.json"

func isUnitFile(name string) bool {
	return strings.TrimSuffix(path.Base(name), ".json") == terragruntFile
}

// unitInputs is what Terragrunt passes to a root module. It is zero without Terragrunt.
type unitInputs struct {
	values *lang.Value
	// arguments and environment are from extra_arguments.
	arguments, environment []setting
	generated              []generatedFile
	// unknowns are the values of the variables that stand for the unknown parts of generated files.
	unknowns map[string]*lang.Value
	// excluded is set if the unit may never be applied.
	excluded *policy.Doubt
}

// evaluateUnit evaluates the module that a Terragrunt unit deploys.
func (r *root) evaluateUnit() {
	unit := r.openSettings(r.files.unitFile(r.Dir), r.Dir, nil)
	source, at := unit.source()
	for _, parent := range unit.includes() {
		r.claims[parent.name] = true
		if dir := path.Dir(parent.name); isUnitFile(parent.name) && r.files.module(dir).Files == 0 {
			r.uses[dir] = true
		}
	}
	own, code := r.files.module(r.Dir), unit.generatedCode()
	defer code.reportUnread(r)
	if source == nil {
		unit.evaluate(r.rootSite(code.addTo(own), r.Dir), code)
		return
	}
	s := &site{level: 1, at: at}
	isLocal := source.Kind == lang.String && !source.IsSecret() && !published.IsRemote(source.Text)
	at.HideSecret(source.Text)
	if isLocal {
		r.useDir(s, r.TreeName(r.Dir, source.Text))
	} else if isText(source) {
		r.useOwnModule(s, source.Text)
	}
	if s.isFromGit {
		r.findLocalCopy(s, source.Text)
		r.noteUnreleased(s)
	} else if !isLocal && isText(source) && r.Tree.CanFetch() {
		describe := func() published.Call { return unit.describeCall(source.Text) }
		r.fetch(s, describe, remote.Source{Kind: remote.Module, Address: source.Text}, unitPlanRemedy)
	}
	if s.module != nil {
		// Terragrunt copies the unit's own files over the module, and then generates files there.
		if own.Files > 0 && s.dir != r.Dir {
			s.module = r.files.module(s.dir, r.Dir)
		}
		s.module = code.addTo(s.module)
		r.adopt(s)
		unit.evaluate(s, code)
		return
	}
	call := unit.describeCall(source.Text)
	if source.Kind == lang.String || strings.Contains(source.Text, "?") {
		s.useStandIn(published.Find(call))
		if !source.IsSecret() && published.IsRemote(source.Text) {
			r.findLocalCopy(s, source.Text)
		}
	}
	if s.module == nil {
		r.noteNodesOf(s, "the source of "+unit.name, call, false)
	}
	if s.module == nil && r.localContents(s) == (contents{}) && !s.mayMakeProfiles(call) && unit.mayMakePods(call) {
		r.noteUnfetched(s, "the source of "+unit.name, source.Text)
	}
	switch {
	case s.module != nil:
		unit.evaluate(s, code)
	case source.Why != nil && s.localCopy == nil && published.MayMakeProfiles(call):
		r.MoreProfiles = append(r.MoreProfiles, source.Why)
	case isLocal:
		r.addMissing(s, "the source of "+unit.name, call, localRemedy)
	case source.Kind == lang.String && !source.IsSecret():
		r.addMissing(s, "the source of "+unit.name, call, r.offerFetch(source.Text, unitPlanRemedy))
	default:
		r.addMissing(s, "the source of "+unit.name, call, unitPlanRemedy)
	}
	if r.isUpstream() {
		return // the outputs that are asked for are the module's
	}
	code.setOverridesAside()
	own = code.addTo(own)
	if own.Files > 0 {
		// These files would be a part of the missing module, so their names are apart from its.
		r.values = map[string]*cell{}
		unit.evaluate(r.rootSite(own, r.Dir), code)
	}
}

// describeCall returns the unit as a call of its source.
func (s *settings) describeCall(source string) published.Call {
	call := published.Call{Name: path.Base(s.Dir), Source: source}
	for _, item := range s.inputs().Items() {
		call.Arguments = append(call.Arguments, item.Key.Text)
	}
	return call
}

// evaluate collects the resources of the unit's module.
func (s *settings) evaluate(module *site, code *generatedCode) {
	if !module.standIn && module.dir != s.Dir {
		s.copied = module.dir
	}
	// A unit with only irrelevant resources is not worth its inputs.
	if !s.isUpstream() && s.needOfModule(module) < forNodes {
		return
	}
	passed := unitInputs{values: s.inputs(), generated: s.generatedFiles(), unknowns: code.unknowns, excluded: s.exclusion()}
	passed.arguments, passed.environment = s.extraArguments()
	// Terragrunt's own paths start at the unit, and Terraform's in the copy.
	if s.copied != "" {
		s.Dirs = []string{s.Dir, s.copied}
	}
	s.evaluateModule(module, passed)
	s.findChartsInCopy()
}

// settings is one Terragrunt file, as read for one directory.
type settings struct {
	*root
	name string
	file *config.File
	// dir is what get_terragrunt_dir returns: for an included file, the child's.
	dir string
	// child is the file that includes this one, and include the block by which it does.
	child   *settings
	include *config.Block
	parents []*settings
	// over is the file that is merged over this one, once it has been read.
	over *settings
	// lost is set if a file that this one includes cannot be found.
	lost *policy.Doubt
}

func (r *root) openSettings(name, dir string, child *settings) *settings {
	s := &settings{root: r, name: name, file: r.files.terragrunt(name), dir: dir, child: child}
	r.Spend(stepsForInstance)
	if s.file.Problem != nil {
		r.Problems = append(r.Problems, *s.file.Problem)
		s.file = &config.File{Problem: s.file.Problem}
	}
	return s
}

// named evaluates a part of the file once.
func (s *settings) named(name string, at filetext.Span, compute func() *lang.Value) *lang.Value {
	key := name + " of " + s.name
	if s.dir != s.Dir && s.dir != path.Dir(s.name) {
		key += " in " + s.dir
	}
	if s.child != nil {
		key += " (included)"
	}
	return s.once(key, at, compute)
}

func (s *settings) eval(expression lang.Expr, name string) *lang.Value {
	return s.named(name, expression.Span(), func() *lang.Value {
		return s.Eval(expression, lang.Scope{Resolve: s.resolve, Call: s.call}, name+" of "+s.name)
	})
}

// argument evaluates one of a block of the file. It is null if it is not set.
func (s *settings) argument(block *config.Block, name string) *lang.Value {
	expression, set := block.Arguments[name]
	if !set {
		return lang.NewNull()
	}
	return s.eval(expression, strings.Join(slices.Concat([]string{block.Type}, block.Labels, []string{name}), "."))
}

// includes returns the included files. Terragrunt allows only one level of them.
func (s *settings) includes() []*settings {
	if s.parents != nil || s.child != nil {
		return s.parents
	}
	s.parents = []*settings{}
	for _, block := range s.file.Blocks {
		expression, set := block.Arguments["path"]
		if block.Type != "include" || !set {
			continue
		}
		name := s.eval(expression, includeName(block)+".path")
		if name.Kind != lang.String || name.IsSecret() || !s.files.isFile(s.TreeName(s.dir, name.Text)) {
			ref := includeName(block) + " of " + s.name
			s.lost = cmp.Or(s.lost, name.Why, s.Doubt(policy.Unreadable, ref, ref+" is not a file in the repository", "correct its path", block.At))
			continue
		}
		parent := s.openSettings(s.TreeName(s.dir, name.Text), s.dir, s)
		parent.include = block
		s.parents = append(s.parents, parent)
	}
	return s.parents
}

func includeName(block *config.Block) string {
	return strings.Join(append([]string{"include"}, block.Labels...), ".")
}

// layers returns the files whose settings count, the strongest last.
func (s *settings) layers() []*settings {
	var layers []*settings
	for _, parent := range s.includes() {
		if parent.include.Literal("merge_strategy") != "no_merge" {
			layers = append(layers, parent)
		}
	}
	layers = append(layers, s)
	if over := s.autoIncluded(); over != nil {
		layers = append(layers, over)
	}
	return layers
}

// unit returns the file that includes this one, or else this one.
func (s *settings) unit() *settings { return cmp.Or(s.child, s) }

// autoIncluded returns the file that is merged over a unit, or nil.
func (s *settings) autoIncluded() *settings {
	name := path.Join(s.dir, autoIncludeFile)
	if s.over == nil && s.child == nil && isUnitFile(s.name) && s.files.isFile(name) {
		s.over = s.openSettings(name, s.dir, s)
	}
	return s.over
}

// source returns the module's source and its place, or nil if it has none.
func (s *settings) source() (source *lang.Value, at filetext.Span) {
	for _, layer := range s.layers() {
		if block := layer.file.Block.Block("terraform"); block != nil && block.Arguments["source"].Syntax != nil {
			source, at = layer.eval(block.Arguments["source"], "terraform.source"), block.Arguments["source"].Span()
			if layer.include != nil {
				at = layer.include.At
			}
		}
	}
	if source == nil && s.lost != nil && s.files.module(s.dir).Files == 0 {
		return lang.NewUnknown(s.lost), at
	}
	return source, at
}

// ownInputs returns nil if the file has none.
func (s *settings) ownInputs() *lang.Value {
	if expression, set := s.file.Arguments["inputs"]; set {
		return s.eval(expression, "inputs")
	}
	return s.orMalformed(nil)
}

// inputs merges the file into its last include, the result into the one before,
// and so on, each time by the strategy of that include.
func (s *settings) inputs() *lang.Value {
	merge := func(parent, child *lang.Value) *lang.Value {
		return s.Call(lang.Scope{}, "inputs of "+s.name, "merge", parent, child)
	}
	merged := s.Collect(lang.Object, nil)
	if own := s.ownInputs(); own != nil {
		merged = merge(merged, own)
	}
	parents := s.includes()
	for _, block := range slices.Backward(s.file.Blocks) {
		var inherited *lang.Value
		if last := len(parents) - 1; last >= 0 && parents[last].include == block {
			inherited, parents = parents[last].ownInputs(), parents[:last]
		} else if block.Type == "include" && s.lost != nil {
			inherited = lang.NewUnknown(s.lost)
		}
		switch strategy := block.Literal("merge_strategy"); {
		case inherited == nil, strategy == "no_merge":
		case strategy == "deep":
			merged = s.mergeDeep(inherited, merged)
		default:
			merged = merge(inherited, merged)
		}
	}
	if over := s.autoIncluded(); over != nil && over.ownInputs() != nil {
		merged = merge(merged, over.ownInputs())
	}
	return merged
}

// mergeDeep merges maps at every level and appends lists.
func (s *settings) mergeDeep(parent, child *lang.Value) *lang.Value {
	call := func(function string, args ...*lang.Value) *lang.Value {
		return s.Call(lang.Scope{}, "inputs of "+s.name, function, args...)
	}
	switch {
	case !parent.IsIterable() || !child.IsIterable():
		return child
	case parent.IsSequence() && child.IsMapping(), parent.IsMapping() && child.IsSequence():
		return child
	case child.IsSequence():
		return call("concat", parent, child)
	case !child.IsMapping():
		return child
	}
	items := child.Items()
	for i, item := range items {
		if inherited := s.Attribute(parent, item.Key.Text); inherited != nil && item.Key.Kind == lang.String {
			items[i].Value = s.mergeDeep(inherited, item.Value)
		}
	}
	return call("merge", parent, s.Collect(lang.Object, items))
}
