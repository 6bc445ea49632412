package terraform

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// The limits on modules and their instances. docs/limits.md lists them.
var (
	moduleDepth   = limits.Limit{Name: "module depth", Max: 64, Unit: "levels"}
	instanceCount = limits.Limit{Name: "count and for_each", Max: 10_000, Unit: "instances"}
)

// stepsForInstance is what a module, resource or block counts for toward the work limit.
const stepsForInstance = 40

// A root is the evaluation of one root module.
type root struct {
	*lang.Evaluator
	files *loader
	opts  Options
	evaluated

	claims map[string]bool
	moduleTree
	namedValues
	resourceIndex
	// spareFiles are the var files that Terraform does not load by itself.
	spareFiles []string
	// lostBlock is set if a resource or a module call was passed over because it is declared twice.
	lostBlock bool
	upstreams *upstreams
	// main is the root module of an upstream, whose resources are collected only if an output refers to one.
	main *instance

	// later collects what is needed only beside a profile, and afterwards asks the providers.
	later, afterwards []func()
	// ofNodes is the part of later that is collected in a root with no profile too.
	ofNodes []func()
}

// A moduleTree is what a root has learned about the modules that it calls.
type moduleTree struct {
	modules   map[string]bool            // their directories
	installed map[string]installedModule // by the names of the calls, joined with dots
	adopted   map[*config.Module]bool
	needs     map[*config.Module]need
	surveyed  map[*config.Module]contents
	// copied is the directory of the module that Terragrunt copies, unless that is the unit's own.
	copied string
}

// namedValues holds each variable, local and attribute that has been asked for.
type namedValues struct {
	values  map[string]*cell
	pending []string // the names of those that are being evaluated, outermost first
}

// A resourceIndex finds a root's resources by their addresses.
type resourceIndex struct {
	types    map[string]string             // of the resources that values may refer to
	lookups  map[string]string             // the cluster that a data source looks up
	policies map[string]func() *lang.Value // the documents of aws_iam_policy_document
	ordered  []orderedResource

	// clusters lists those of EKS, and otherClusters those of other clouds.
	clusters, otherClusters func() []string
}

// variableUse says where the variables of the root module got their values.
type variableUse struct {
	tookDefault, tookSetting bool
	// variables are those that were evaluated, and opened those that were tried as switches.
	variables map[string]bool
	opened    map[string]*policy.Doubt
}

// evaluated is what remains of a root when the work is done.
type evaluated struct {
	input.Root
	// uses holds the directories that are parts of this root rather than roots.
	uses map[string]bool
	variableUse
	// workspaces are the names that its maps give.
	workspaces []string
	// declaresProfiles is set if it has a profile's block, whether or not that has an instance.
	declaresProfiles bool
	// onlyModule is set if it is nothing but one call of a missing module, which may be a whole platform whatever its name.
	onlyModule *policy.Doubt
	// hasNoSetUp is set for a module with no provider and no backend, which is most often meant to be called.
	hasNoSetUp bool
	// isEvaluated is unset for a root that has nothing of ours, and for a Terragrunt unit.
	isEvaluated bool
}

func newRoot(files *loader, dir string, opts Options) *root {
	r := &root{
		Evaluator: files.evaluator(dir), files: files, opts: opts,
		evaluated: evaluated{
			Root: input.Root{Dir: dir}, uses: map[string]bool{},
			variableUse: variableUse{variables: map[string]bool{}, opened: map[string]*policy.Doubt{}},
		},
		claims:    map[string]bool{},
		upstreams: &upstreams{byKey: map[upstreamKey]*root{}, owners: map[string]*root{}},
		moduleTree: moduleTree{
			modules: map[string]bool{}, installed: readInstalled(files.tree, dir),
			adopted: map[*config.Module]bool{}, needs: map[*config.Module]need{}, surveyed: map[*config.Module]contents{},
		},
		namedValues:   namedValues{values: map[string]*cell{}},
		resourceIndex: resourceIndex{types: map[string]string{}, lookups: map[string]string{}, policies: map[string]func() *lang.Value{}},
	}
	r.clusters, r.otherClusters = sync.OnceValue(r.findClusters), sync.OnceValue(r.findOtherClusters)
	return r
}

func evaluate(files *loader, dir string, opts Options) (result evaluated) {
	r := newRoot(files, dir, opts)
	defer func() {
		// go-cty reports misuse by panicking. One root's fault must not end the run.
		if recover() != nil {
			r.report(policy.Location{File: dir}, "this is a bug in fargatelint: please report it, and check a plan meanwhile",
				"the evaluation of "+dir+" stopped on an internal error")
		}
		result = r.finish()
	}()
	if files.unitFile(dir) != "" {
		r.evaluateUnit()
	} else {
		s := r.rootSite(files.module(dir), dir)
		r.isEvaluated = r.needOfModule(s) == always
		r.hasNoSetUp = len(s.module.Providers) == 0 && s.module.Backend == nil
		r.evaluateModule(s, unitInputs{})
		r.doubtUncalled()
	}
	return result
}

func (r *root) rootSite(module *config.Module, dir string) *site {
	s := &site{module: module, dir: dir}
	r.adopt(s)
	return s
}

// evaluateModule collects the resources of a root module.
func (r *root) evaluateModule(s *site, unit unitInputs) {
	m := &instance{root: r, site: s, top: s.at, prefix: r.opts.prefix, doubt: unit.excluded}
	if r.isUpstream() {
		m.argument, r.main = r.rootArguments(s, unit), m
		m.hideSecrets()
	} else if r.needOfModule(s) == always {
		m.argument = r.rootArguments(s, unit)
		m.collect()
		m.collectContext()
		r.declaresProfiles = r.declaresProfiles || !s.standIn && r.survey(s).profiles
	} else if r.needOfModule(s) == forNodes {
		// Such a root is not read once for each var file, so no default may say which cluster its nodes are for.
		r.opts.WithoutDefaults = true
		problems := r.Problems
		m.argument = r.rootArguments(s, unit)
		m.collect()
		m.collectContext()
		r.Problems = problems
	} else if slices.ContainsFunc(s.module.Resources, m.mayAddToOtherRoot) {
		problems := r.Problems
		m.argument = r.rootArguments(s, unit)
		m.addForOtherRoots()
		r.Problems = problems
	}
}

// isUpstream reports whether the root is evaluated only for another, which reads its outputs.
func (r *root) isUpstream() bool { return r.opts.prefix != "" }

func (r *root) finish() evaluated {
	r.Found.Problems, r.Found.Claims = r.Problems, slices.Sorted(maps.Keys(r.claims))
	r.workspaces = slices.Compact(slices.Sorted(slices.Values(r.Workspaces)))
	r.Modules, r.Found.OtherCloud = slices.Sorted(maps.Keys(r.modules)), r.isOtherCloud()
	if len(r.Problems) > 0 {
		r.MoreProfiles = append(r.MoreProfiles, policy.Malformed)
	}
	return r.evaluated
}

// report records a malformed input, and returns what stands for its value.
func (r *root) report(at policy.Locator, fix, message string) *lang.Value {
	r.Problems = append(r.Problems, policy.Problem{Message: message, Fix: fix, Origin: at})
	return lang.NewUnknown(policy.Malformed)
}

// adopt makes the problems of a site's module the root's.
func (r *root) adopt(s *site) {
	if r.adopted[s.module] {
		return
	}
	r.adopted[s.module] = true
	for _, problem := range s.module.Problems {
		if file := policy.Locate(problem.Origin).File; remote.IsFetched(s.dir) && (file == "" || remote.IsFetched(file)) {
			problem = remote.Place(problem, s.at)
		}
		r.Problems = append(r.Problems, problem)
	}
}

// A cell holds a named value. It is empty while that is being evaluated.
type cell struct {
	value *lang.Value
	done  bool
}

// once evaluates the value with a given name at most once, and catches cycles.
func (r *root) once(name string, at filetext.Span, compute func() *lang.Value) *lang.Value {
	c := r.values[name]
	switch {
	case c != nil && c.done:
		return c.value
	case c != nil:
		c.value, c.done = r.reportCycle(name, at), true
		return c.value
	}
	c = &cell{}
	r.values[name], r.pending = c, append(r.pending, name)
	value := compute()
	r.pending = r.pending[:len(r.pending)-1]
	if !c.done {
		c.value, c.done = value, true
	}
	return c.value
}

func (r *root) reportCycle(name string, at filetext.Span) *lang.Value {
	const shown = 8
	cycle := r.pending[slices.Index(r.pending, name):]
	chain := strings.Join(cycle[:min(shown, len(cycle))], " -> ")
	if len(cycle) > shown {
		chain += " -> ..."
	}
	return r.report(at, "remove one of the references", name+" depends on itself: "+chain+" -> "+name)
}

// getenv returns the last setting of an environment variable, or nil. Every value of the
// environment enters here, and is marked so that nothing that is computed from it is printed.
func (r *root) getenv(name string) *lang.Value {
	for _, setting := range slices.Backward(r.opts.Environ) {
		if key, value, _ := strings.Cut(setting, "="); key == name {
			return lang.NewString(value).With(lang.Secrecy{FromEnv: name})
		}
	}
	return nil
}

func (r *root) workspace() *lang.Value {
	if r.opts.Workspace != "" {
		return lang.NewString(r.opts.Workspace)
	}
	if name := r.getenv("TF_WORKSPACE"); name != nil && name.Text != "" {
		return name
	}
	why := r.Doubt(policy.Unset, lang.Workspace, "terraform.workspace has no value", "pass --workspace NAME", filetext.Span{})
	unknown := notNull(lang.NewUnknown(why), lang.String)
	unknown.Refers = lang.Workspace
	return unknown
}

func notNull(v *lang.Value, shape lang.Kind) *lang.Value {
	v = v.Copy()
	v.Shape, v.Nullable = shape, false
	return v
}
