package terraform

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

const inputRemedy = "pass the input that uses it with --var NAME=VALUE, or check a plan"

// orMalformed returns v, unless the file could not be parsed.
func (s *settings) orMalformed(v *lang.Value) *lang.Value {
	if s.file.Problem != nil {
		return lang.NewUnknown(policy.Malformed)
	}
	return v
}

func (s *settings) localExpressions() map[string]lang.Expr {
	return cmp.Or(s.file.Block.Block("locals"), &config.Block{}).Arguments
}

func (s *settings) locals() *lang.Value {
	expressions := s.localExpressions()
	var members []lang.Item
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		members = append(members, lang.Member(name, s.eval(expressions[name], "local."+name)))
	}
	return s.orMalformed(s.Collect(lang.Object, members))
}

func (s *settings) resolve(names []string) (*lang.Value, int) {
	label := append(names, "")[1]
	switch names[0] {
	case "local":
		if expression, set := s.localExpressions()[label]; set {
			return s.eval(expression, "local."+label), 2
		}
	case "dependency":
		return s.dependencies(), 1
	case "feature", "values":
		if name := path.Join(s.dir, valuesFile); names[0] == "values" && s.files.isFile(name) {
			return s.once("the file "+name, filetext.Span{}, func() *lang.Value { return s.valuesIn(name) }), 1
		}
		return s.Refer(lang.Reference{Kind: policy.AfterApply, Path: names[0], Predicate: "is known only when Terragrunt runs", Remedy: inputRemedy}), 1
	case "include":
		for _, parent := range s.includes() {
			if labels := parent.include.Labels; len(labels) == 0 || labels[0] == label {
				return parent.exposed(), 1 + min(1, len(labels))
			}
		}
		if s.lost != nil {
			return lang.NewUnknown(s.lost), len(names)
		}
	}
	return nil, min(2, len(names))
}

// exposed returns the file as another sees it.
func (s *settings) exposed() *lang.Value {
	return s.Refer(lang.Reference{
		Kind: policy.NotEvaluated, Path: s.name, Predicate: "is known only when Terragrunt runs", Remedy: inputRemedy,
		Attribute: func(name string) *lang.Value {
			switch name {
			case "locals":
				return s.locals()
			case "inputs":
				return s.inputs()
			case "dependency":
				return s.dependencies()
			case "generate":
				return s.exposedGenerators()
			case "terraform":
				if source, _ := s.source(); source != nil {
					return s.Collect(lang.Object, []lang.Item{lang.Member("source", source)})
				}
			}
			return nil
		},
	})
}

// call runs one of Terragrunt's own functions, or returns nil.
func (s *settings) call(name string, args []*lang.Value) *lang.Value {
	first := append(slices.Clip(args), lang.NewString(""))[0]
	switch name {
	case "get_terragrunt_dir":
		return lang.NewString(s.Absolute(s.dir))
	case "get_original_terragrunt_dir":
		return lang.NewString(s.Absolute(s.Dir))
	case "get_repo_root":
		return lang.NewString(s.Absolute(s.repositoryOf(s.dir)))
	case "get_path_from_repo_root":
		return lang.NewString(s.Relative(s.repositoryOf(s.dir), s.dir))
	case "get_path_to_repo_root":
		return lang.NewString(s.Relative(s.dir, s.repositoryOf(s.dir)))
	case "get_parent_terragrunt_dir":
		return lang.NewString(s.Absolute(s.includedDir(first.Text)))
	case "path_relative_to_include":
		return lang.NewString(s.Relative(s.includedDir(first.Text), s.dir))
	case "path_relative_from_include":
		return lang.NewString(s.Relative(s.dir, s.includedDir(first.Text)))
	case "get_terraform_commands_that_need_vars", "get_terraform_commands_that_need_locking",
		"get_terraform_commands_that_need_input", "get_terraform_commands_that_need_parallelism":
		return s.commandsThatNeed(strings.TrimPrefix(name, "get_terraform_commands_that_need_"))
	case "mark_as_read":
		return first
	case "deep_merge":
		return s.mergeAllDeep(args)
	case "constraint_check":
		if result := checkConstraint(args); result != nil {
			return result
		}
	case "find_in_parent_folders", "read_terragrunt_config", "read_tfvars_file", "get_env":
		if first.Kind != lang.String || first.IsSecret() {
			why := s.Doubt(policy.NotEvaluated, name+"() in "+s.name, "the argument of "+name+"() is not a plain string", inputRemedy, first.At)
			return lang.NewUnknown(cmp.Or(first.Why, why))
		}
		return s.callWithName(name, first.Text, args[min(1, len(args)):])
	}
	if strings.HasPrefix(name, "get_") || slices.Contains([]string{"run_cmd", "sops_decrypt_file", "mark_glob_as_read", "constraint_check"}, name) {
		ref := name + "()"
		if len(args) > 0 {
			// The arguments may hold a secret, so the value that is being evaluated tells two calls apart.
			ref += " in " + s.pending[len(s.pending)-1]
		}
		why := s.Doubt(policy.NotEvaluated, ref, name+"() is known only when Terragrunt runs", inputRemedy, filetext.Span{})
		return notNull(lang.NewUnknown(why), lang.Any)
	}
	return nil
}

func (s *settings) callWithName(function, name string, fallback []*lang.Value) *lang.Value {
	file := s.TreeName(s.dir, name)
	switch function {
	case "get_env":
		// Findings tell something of a value even if it is not printed, so the job's other variables stay unknown.
		if value := s.getenv(name); value != nil && strings.HasPrefix(name, "TF_VAR_") {
			return value
		}
		why := s.Doubt(policy.Unset, "$"+name, "the environment variable "+name+" is read when Terragrunt runs", inputRemedy, filetext.Span{})
		return notNull(lang.NewUnknown(why), lang.String)
	case "find_in_parent_folders":
		if found, ok := s.findAbove(s.dir, name); ok {
			return lang.NewString(s.Absolute(found))
		}
		name = cmp.Or(name, terragruntFile)
	case "read_terragrunt_config":
		file = cmp.Or(s.files.unitFile(file), file)
		if s.files.isFile(file) && !lang.IsForbidden(file) {
			return s.once("the file "+file, filetext.Span{}, func() *lang.Value { return s.openSettings(file, path.Dir(file), nil).exposed() })
		}
	case "read_tfvars_file":
		if s.files.isFile(file) && !lang.IsForbidden(file) {
			return s.readVariables(file)
		}
	}
	if len(fallback) > 0 {
		return fallback[0]
	}
	return lang.NewUnknown(s.Doubt(policy.Unreadable, path.Base(name)+" of "+s.name, s.name+" needs "+path.Base(name)+", which is not in the repository", "add the file", filetext.Span{}))
}

func (s *settings) readVariables(name string) *lang.Value {
	return s.Call(lang.Scope{}, name, "jsonencode", s.valuesIn(name))
}

// valuesIn returns a file of plain values as an object.
func (s *settings) valuesIn(name string) *lang.Value {
	file := s.files.variables(name)
	if file.Problem != nil {
		return s.report(file.Problem.Origin, file.Problem.Fix, file.Problem.Message)
	}
	var members []lang.Item
	for _, key := range slices.Sorted(maps.Keys(file.Arguments)) {
		members = append(members, lang.Member(key, s.Eval(file.Arguments[key], lang.Scope{}, key+" of "+name)))
	}
	return s.Collect(lang.Object, members)
}

// mergeAllDeep is deep_merge, which passes over a null.
func (s *settings) mergeAllDeep(args []*lang.Value) *lang.Value {
	merged := s.Collect(lang.Object, nil)
	for _, arg := range args {
		if arg.Kind != lang.Null {
			merged = s.mergeDeep(merged, arg)
		}
	}
	return merged
}

// checkConstraint is constraint_check. It returns nil unless it is given a known version and constraint.
func checkConstraint(args []*lang.Value) *lang.Value {
	if len(args) != 2 || args[0].Kind != lang.String || args[1].Kind != lang.String {
		return nil
	}
	given, versionErr := version.NewSemver(args[0].Text)
	constraint, constraintErr := version.NewConstraint(args[1].Text)
	if versionErr != nil || constraintErr != nil {
		return nil
	}
	return lang.NewBool(constraint.Check(given))
}

// includedDir returns the directory of the included file with a label, or of the only one.
func (s *settings) includedDir(label string) string {
	if s.child != nil {
		return path.Dir(s.name)
	}
	for _, parent := range s.includes() {
		if label == "" || slices.Contains(parent.include.Labels, label) {
			return path.Dir(parent.name)
		}
	}
	return s.dir
}

// findAbove looks for a file or directory in the parents of dir, as far as the tree lets it.
// With no name, it looks for the file of a unit.
func (r *root) findAbove(dir, name string) (string, bool) {
	for r.Absolute(dir) != path.Dir(r.Absolute(dir)) && dir != "." && r.Spend(stepsForInstance) {
		dir = path.Join(dir, "..")
		if name == "" {
			if found := r.files.unitFile(dir); found != "" {
				return found, true
			}
		} else if _, err := fs.Stat(r.Tree.FS, path.Join(dir, name)); err == nil {
			return path.Join(dir, name), true
		}
	}
	return "", false
}

// repositoryOf returns the top of the clone or submodule that holds a directory.
func (r *root) repositoryOf(dir string) string {
	if r.opts.RepositoryOf == nil {
		return "."
	}
	return r.opts.RepositoryOf(dir)
}
