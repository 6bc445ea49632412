package terraform

import (
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// dependency returns what dependency.NAME gives. Mock outputs are for a first plan, and are not what will be deployed.
func (s *settings) dependency(label string) *lang.Value {
	unknown := lang.Reference{Kind: policy.AfterApply, Path: "dependency." + label, Predicate: "is known only when Terragrunt runs", Remedy: inputRemedy}
	whole := unknown
	whole.Attribute = func(name string) *lang.Value {
		if name != "outputs" || s.opts.isolated {
			return nil
		}
		dir, isFound := s.dependencyDir(label)
		if !isFound {
			return nil
		}
		outputs := unknown
		outputs.Path += ".outputs"
		return s.outputsOf(upstreamKey{dir: dir, workspace: s.opts.Workspace}, outputs)
	}
	return s.Refer(whole)
}

// dependencyDir returns the unit that a dependency block names. It reports false if the block may not ask that for its outputs.
func (s *settings) dependencyDir(label string) (dir string, isFound bool) {
	for _, layer := range s.unit().layers() {
		for _, block := range layer.file.Blocks {
			if block.Type != "dependency" || !slices.Equal(block.Labels, []string{label}) {
				continue
			}
			skips, enabled := layer.argument(block, "skip_outputs"), layer.argument(block, "enabled")
			if mayBeTrue(skips) || enabled.Kind != lang.Null && !enabled.IsTrue() {
				return "", false
			}
			if target := layer.argument(block, "config_path"); target.Kind != lang.Null {
				dir, isFound = s.TreeName(s.dir, target.Text), isText(target)
			}
		}
	}
	if isUnitFile(dir) {
		dir = path.Dir(dir)
	}
	return dir, isFound && s.files.unitFile(dir) != ""
}

func mayBeTrue(v *lang.Value) bool { return v.IsTrue() || v.Kind == lang.Unknown }

// dependencies is the attribute dependency, as this file or another sees it.
func (s *settings) dependencies() *lang.Value {
	return s.Refer(lang.Reference{
		Kind: policy.AfterApply, Path: "dependency", Predicate: "is known only when Terragrunt runs", Remedy: inputRemedy, Attribute: s.dependency,
	})
}
