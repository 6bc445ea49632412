package terraform

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// A generatedFile is a file of variables that Terragrunt writes.
type generatedFile struct {
	setting
	// base is the file's name in the module. It is empty if that is unknown.
	base string
	// yields is set if a file of that name is left as it is.
	yields bool
}

// A generator is a generate block, or a member of the attribute of that name.
type generator struct {
	// written is where the contents come from.
	written lang.Expr
	// argument returns nil for one that is not set.
	argument func(name string) *lang.Value
}

// get returns null for an argument that is not set.
func (g generator) get(name string) *lang.Value { return cmp.Or(g.argument(name), lang.NewNull()) }

// pathOf returns the file that g writes. Messages name that file, so a secret path is taken for an unknown one.
func (s *settings) pathOf(g generator) *lang.Value {
	target := g.get("path")
	if target.IsSecret() {
		return lang.NewUnknown(s.Doubt(policy.NotEvaluated, "a generated file of "+s.name, "its path is sensitive or comes from the environment", inputRemedy, target.At))
	}
	return target
}

// yields reports whether a file that is already there is left as it is.
func (g generator) yields() bool {
	return g.get("if_exists").Kind == lang.String && g.get("if_exists").Text == "skip"
}

// removes reports whether the generator is disabled, and deletes a file that is already there.
func (g generator) removes() bool {
	return g.get("disable").IsTrue() && g.get("if_disabled").Text == "remove"
}

// generators returns those of the file and its includes by label, and a stand-in for any whose label is unknown.
func (s *settings) generators() (generators map[string]generator, files []generatedFile) {
	generators = map[string]generator{}
	for _, layer := range s.layers() {
		for _, block := range layer.file.Blocks {
			if label := strings.Join(block.Labels, "."); block.Type == "generate" && block.Arguments["contents"].Syntax != nil {
				generators[label] = generator{block.Arguments["contents"], func(name string) *lang.Value {
					if expression, set := block.Arguments[name]; set {
						return layer.eval(expression, "generate."+label+"."+name)
					}
					return nil
				}}
			}
		}
		expression, set := layer.file.Arguments["generate"]
		if !set {
			continue
		}
		all := layer.eval(expression, "generate")
		if !all.IsIterable() {
			continue
		}
		for _, item := range all.Items() {
			if item.Key == nil || item.Key.Kind != lang.String || item.Doubt != nil {
				files = append(files, generatedFile{setting: s.unknownFile(cmp.Or(item.Doubt, item.Value.Why), expression)})
				continue
			}
			generators[item.Key.Text] = generator{expression, func(name string) *lang.Value { return s.Attribute(item.Value, name) }}
		}
	}
	return generators, files
}

// exposedGenerators is the attribute generate as another file sees it.
func (s *settings) exposedGenerators() *lang.Value {
	generators, unknown := s.generators()
	if len(unknown) > 0 {
		return nil
	}
	var members []lang.Item
	for _, label := range slices.Sorted(maps.Keys(generators)) {
		var arguments []lang.Item
		for _, name := range []string{"contents", "disable", "if_disabled", "if_exists", "path"} {
			if v := generators[label].argument(name); v != nil {
				arguments = append(arguments, lang.Member(name, v))
			}
		}
		members = append(members, lang.Member(label, s.Collect(lang.Object, arguments)))
	}
	return s.orMalformed(s.Collect(lang.Object, members))
}

// generatedFiles returns the generated files of variables that Terraform loads by itself.
func (s *settings) generatedFiles() []generatedFile {
	generators, files := s.generators()
	for _, label := range slices.Sorted(maps.Keys(generators)) {
		if file, written := s.generateVariables(generators[label], func(name string) bool { return path.Dir(name) == "." && isAutomatic(name) }); written {
			files = append(files, file)
		}
	}
	return files
}

// generateVariables reports false unless g may write a file whose name in the module is wanted.
func (s *settings) generateVariables(g generator, wanted func(name string) bool) (generatedFile, bool) {
	var file generatedFile
	target := s.pathOf(g)
	if target.Why == nil {
		file.base = s.Relative(s.Dir, s.TreeName(s.Dir, target.Text))
		if !wanted(file.base) {
			return file, false
		}
	}
	if g.get("disable").IsTrue() {
		file.file = &config.File{}
		return file, g.removes() && file.base != ""
	}
	file.yields = g.yields()
	contents := g.get("contents")
	why := cmp.Or(target.Why, g.get("disable").Why, g.get("if_exists").Why, contents.Why)
	if why == nil && !contents.Secrecy.Sensitive && s.Spend(len(contents.Text)/8) {
		if parsed := config.ParseVariables(file.base, contents.Text); parsed.Problem == nil {
			file.setting = setting{file: parsed, written: g.written, at: g.written.Span(), secrecy: contents.Secrecy}
			return file, true
		}
	}
	file.setting = s.unknownFile(why, g.written)
	return file, true
}

func (s *settings) unknownFile(why *policy.Doubt, written lang.Expr) setting {
	reason := "its text is malformed or sensitive"
	if why != nil {
		reason = why.Cause
	}
	written.Hide() // it may set a secret
	return setting{unknown: s.Doubt(policy.NotEvaluated, "a generated file of "+s.name,
		"Terragrunt generates a file that may set any variable, and "+reason, inputRemedy, written.Span())}
}
