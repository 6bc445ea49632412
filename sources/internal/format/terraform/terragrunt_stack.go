package terraform

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A stack is a file from which Terragrunt generates units. We read the units once they are generated, and until then name the file.
const (
	stackFile    = "terragrunt.stack.hcl"
	generatedDir = ".terragrunt-stack"
)

// A stackSurvey guesses what stacks make.
type stackSurvey struct {
	files *loader
	// dirs are those that are read, and units holds what each root among them makes by itself.
	dirs  []string
	units map[string]*Reading
	found map[string]*stackContents
}

// stackContents holds the first block of a stack that may make a profile, and the first that may make pods.
type stackContents struct {
	profiles, pods *config.Block
	problems       []policy.Problem
}

// withStacks tells each root with a stack what that may make. all holds every root, even one that another uses.
func withStacks(files *loader, dirs []string, all map[string]*Reading, roots []input.Root) []input.Root {
	survey := stackSurvey{files: files, dirs: dirs, units: all, found: map[string]*stackContents{}}
	for i := range roots {
		root := &roots[i]
		found := survey.of(root.Dir)
		name := path.Join(root.Dir, stackFile)
		doubt := func(block *config.Block, what string) *policy.Doubt {
			return &policy.Doubt{
				Kind: policy.Unsupported, Ref: name, Origin: block.At,
				Cause:  name + " is a Terragrunt stack, whose " + block.Type + " " + strings.Join(block.Labels, ".") + " may make " + what,
				Remedy: "run terragrunt stack generate, and name " + path.Join(root.Dir, generatedDir) + " among the paths",
			}
		}
		switch {
		case len(found.problems) > 0:
			root.Found.Problems = slices.Concat(root.Found.Problems, found.problems)
		case found.profiles != nil:
			root.MoreProfiles = append(slices.Clip(root.MoreProfiles), doubt(found.profiles, "Fargate profiles"))
		case found.pods != nil:
			root.Unfetched = append(slices.Clip(root.Unfetched), doubt(found.pods, "pods"))
		}
	}
	return roots
}

// of returns what the stack in a directory may make. That is nothing if it has none.
func (v *stackSurvey) of(dir string) *stackContents {
	if found := v.found[dir]; found != nil {
		return found
	}
	found := &stackContents{}
	v.found[dir] = found // a stack may hold itself
	name := path.Join(dir, stackFile)
	if !v.files.isFile(name) {
		return found
	}
	r := newRoot(v.files, dir, Options{isolated: true})
	stack := r.openSettings(name, dir, nil)
	for _, block := range slices.Backward(stack.file.Blocks) {
		if block.Type != "unit" && block.Type != "stack" || v.isGenerated(stack, block) {
			continue
		}
		makes := v.ofBlock(stack, block)
		if makes.profiles {
			found.profiles = block
		}
		if makes.workloads {
			found.pods = block
		}
	}
	found.problems = r.Problems
	return found
}

// isGenerated reports whether the unit or stack of a block is on disk, and is read.
func (v *stackSurvey) isGenerated(stack *settings, block *config.Block) bool {
	within := stack.argument(block, "path")
	parent := path.Join(stack.dir, generatedDir)
	if stack.argument(block, "no_dot_terragrunt_stack").IsTrue() {
		parent = stack.dir
	}
	_, isRead := slices.BinarySearch(v.dirs, path.Join(parent, within.Text))
	return within.Kind == lang.String && isRead
}

// ofBlock goes by the directory that a block copies, if that is read, and otherwise by its words.
func (v *stackSurvey) ofBlock(stack *settings, block *config.Block) contents {
	source := stack.argument(block, "source")
	if source.Kind == lang.String && !published.IsRemote(source.Text) {
		dir := stack.TreeName(stack.dir, source.Text)
		if reading := v.units[dir]; reading != nil {
			v.files.tree.DependOnView(reading.View)
			unit, inner := reading.alone.Root, v.of(dir)
			isForKubernetes := func(resource input.Resource) bool { return !strings.HasPrefix(resource.Type, "aws") }
			return contents{
				profiles:  inner.profiles != nil || hasProfile(unit) || len(unit.MoreProfiles) > 0,
				workloads: inner.pods != nil || len(unit.Unfetched) > 0 || slices.ContainsFunc(unit.Resources, isForKubernetes),
			}
		}
	}
	call := published.Call{Name: strings.Join(block.Labels, "."), Source: source.Text}
	if source.Kind != lang.String {
		call.Source = strings.Join(knownParts(source), "")
	}
	if values := stack.argument(block, "values"); values.IsMapping() {
		for _, item := range values.Items() {
			call.Arguments = append(call.Arguments, item.Key.Text)
		}
	}
	// The words of a stack in another repository say little of its units.
	return contents{profiles: published.MayMakeProfiles(call), workloads: speaksOfPods(call) || block.Type == "stack"}
}

func knownParts(text *lang.Value) (parts []string) {
	for _, part := range text.Parts() {
		if part.Kind == lang.String {
			parts = append(parts, part.Text)
		}
	}
	return parts
}
