package terraform

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

func (m *instance) variable(d *config.Declaration) *lang.Value {
	address := m.prefix + d.Address
	fallback := func() *lang.Value {
		isLeftOpen := m.opts.WithoutDefaults && m.caller == nil
		if expression, set := d.Arguments["default"]; set && !isLeftOpen {
			v := m.Eval(expression, lang.Scope{Level: m.level, At: m.at}, address)
			if m.caller == nil && m.opts.isOpen != nil && m.opts.isOpen(d.Name()) {
				return m.inPlaceOfDefault(d, v)
			}
			return v
		}
		return m.unset(d)
	}
	v := m.argument(d, fallback)
	if d.Is("nullable", false) && (v.Kind == lang.Null || v.Nullable) {
		if _, hasDefault := d.Arguments["default"]; hasDefault || v.Kind == lang.Null {
			v = m.OrElse(v, fallback())
		}
		if v.Nullable {
			v = notNull(v, v.Shape)
		}
	}
	if d.IsSecret() {
		// Conversion may drop a part, whose line must be hidden all the same.
		v = m.MarkSensitive(v)
	}
	return m.Convert(v, d.Constraint, m.scope(), address)
}

func (m *instance) unset(d *config.Declaration) *lang.Value {
	flag, environment := "--var "+policy.ShellWord(d.Name())+"=VALUE", policy.ShellWord("TF_VAR_"+d.Name())
	missing := lang.Reference{
		Kind: policy.Unset, Path: m.prefix + d.Address, Predicate: "has no value", At: m.place(d.Block),
		Remedy: "pass " + flag + " or --var-file FILE, or set " + environment,
	}
	if m.parent != nil {
		missing.Remedy, missing.At = "set "+d.Name()+" in the module call", m.at
	} else if m.opts.ownFile != "" {
		missing.Remedy = "set it in " + m.opts.ownFile + ", pass " + flag + ", or set " + environment
	} else if files := m.filesThatSet(d.Name()); len(files) > 0 {
		for i, name := range files {
			files[i] = "--var-file " + policy.ShellWord(name)
		}
		missing.Remedy = "pass " + strings.Join(files, " or ") + ", or " + flag
	}
	return m.Refer(missing)
}

// filesThatSet returns a few files of variables, in or just below the root's
// directory, that have a value for a variable. Only the user can choose one.
func (r *root) filesThatSet(variable string) []string {
	const enough = 3
	if r.spareFiles == nil {
		r.spareFiles = r.files.varFilesIn(r.Dir, 1)
	}
	var found []string
	for _, name := range r.spareFiles {
		if _, set := r.files.variables(name).Arguments[variable]; set && len(found) < enough {
			found = append(found, name)
		}
	}
	return found
}

// A setting is a file of variables, a map of environment variables, or one assignment from the command line.
type setting struct {
	file        *config.File
	environment *lang.Value
	name, value string
	// written is the expression that gives a generated file or an environment, and at its place.
	written lang.Expr
	at      filetext.Span
	// unknown is set if the value is not known. With no name, it may set any variable.
	unknown *policy.Doubt
	// doubt is set if the setting may not be in force.
	doubt *policy.Doubt
	// secrecy is that of the argument by which Terragrunt passes the setting.
	secrecy lang.Secrecy
}

func (r *root) settingFor(v Variable) setting {
	if v.File != "" {
		return setting{file: r.files.variables(v.File)}
	}
	name, value, _ := strings.Cut(v.Assignment, "=")
	return setting{name: name, value: value}
}

// rootArguments returns how a root module's variables get their values.
func (r *root) rootArguments(s *site, unit unitInputs) func(*config.Declaration, func() *lang.Value) *lang.Value {
	settings := append(r.automaticFiles(unit.generated), unit.arguments...)
	for _, name := range r.opts.maybeFiles {
		settings = append(settings, setting{file: r.files.variables(name), doubt: r.opts.maybe})
	}
	for _, v := range r.opts.Variables {
		if v.Root == "" || v.Root == r.Dir {
			settings = append(settings, r.settingFor(v))
		}
	}
	for _, given := range settings {
		if given.file == nil {
			continue
		}
		if given.file.Problem != nil {
			r.Problems = append(r.Problems, *given.file.Problem)
		}
		for _, variable := range s.module.Variables {
			if expression, set := given.file.Arguments[variable.Name()]; set && variable.IsSecret() {
				expression.Hide()
				given.written.Hide()
			}
		}
	}
	for _, given := range unit.environment {
		for _, variable := range s.module.Variables {
			if !variable.IsSecret() {
				continue
			}
			if v := r.Attribute(given.environment, "TF_VAR_"+variable.Name()); v != nil {
				r.MarkSensitive(v)
				given.written.Hide()
			}
		}
	}
	settings = slices.Concat(unit.environment, settings)
	return func(variable *config.Declaration, unset func() *lang.Value) *lang.Value {
		r.variables[variable.Name()] = true
		if v := cmp.Or(unit.unknowns[variable.Name()], r.lastSetting(settings, variable)); v != nil {
			r.tookSetting = true
			return v
		}
		if text := r.getenv("TF_VAR_" + variable.Name()); text != nil {
			r.tookSetting = true
			return r.parseAssignment(variable, text, variable.At)
		}
		v := lang.NewNull()
		if unit.values != nil {
			v = cmp.Or(r.Attribute(unit.values, variable.Name()), v)
		}
		if v.Kind != lang.Null && !v.Nullable {
			return v
		}
		r.tookDefault = r.tookDefault || variable.Arguments["default"].Syntax != nil
		if unit.values == nil {
			return unset()
		}
		return r.OrElse(v, unset())
	}
}

func (r *root) lastSetting(settings []setting, variable *config.Declaration) *lang.Value {
	for _, given := range slices.Backward(settings) {
		switch v := r.valueIn(given, variable); {
		case v == nil:
		case given.doubt != nil:
			return lang.NewUnknown(given.doubt)
		default:
			return v
		}
	}
	return nil
}

// valueIn returns nil if a setting has no value for the variable.
func (r *root) valueIn(given setting, variable *config.Declaration) *lang.Value {
	switch {
	case given.unknown != nil && (given.name == "" || given.name == variable.Name()):
		return lang.NewUnknown(given.unknown)
	case given.environment != nil:
		if text := r.Attribute(given.environment, "TF_VAR_"+variable.Name()); text != nil && text.Kind != lang.Null {
			return r.fromEnvironment(variable, text)
		}
	case given.file == nil && given.name == variable.Name():
		return r.parseAssignment(variable, lang.NewString(given.value).With(given.secrecy), variable.At)
	case given.file == nil:
	case given.file.Problem != nil:
		return lang.NewUnknown(policy.Malformed)
	default:
		if expression, set := given.file.Arguments[variable.Name()]; set {
			v := r.evalGiven(variable, expression, given.secrecy, given.at)
			if given.file.HasERB {
				return r.withoutERB(v, variable.Address)
			}
			return v
		}
	}
	return nil
}

// fromEnvironment reads the text that Terragrunt puts in TF_VAR_name, and keeps its place.
func (r *root) fromEnvironment(variable *config.Declaration, text *lang.Value) *lang.Value {
	var v *lang.Value
	switch {
	case takesPlainText(variable):
		return r.Call(lang.Scope{At: text.At}, variable.Address, "tostring", text)
	case text.Why != nil:
		v = lang.NewUnknown(text.Why).With(text.Secrecy)
	default:
		v = r.parseAssignment(variable, text, cmp.Or(text.At, variable.At))
	}
	if text.Secrecy.Sensitive {
		return r.MarkSensitive(v)
	}
	return v
}

// takesPlainText reports whether a value from the command line or the environment is a string, and not an expression.
func takesPlainText(variable *config.Declaration) bool {
	_, typed := variable.Arguments["type"]
	return !typed || variable.Constraint.IsScalar()
}

// parseAssignment reads a value from the command line or the environment.
func (r *root) parseAssignment(variable *config.Declaration, text *lang.Value, at filetext.Span) *lang.Value {
	if takesPlainText(variable) {
		return text
	}
	syntax, err := lang.ParseExpression(nil, []byte(text.Text))
	if err != nil {
		return r.invalidSetting(variable, at)
	}
	return r.evalGiven(variable, lang.Expr{Syntax: syntax}, text.Secrecy, at)
}

// evalGiven evaluates what a variable is set to. If that is secret, so is the reason why it fails, which may quote it.
func (r *root) evalGiven(variable *config.Declaration, expression lang.Expr, secrecy lang.Secrecy, at filetext.Span) *lang.Value {
	v := r.Eval(expression, lang.Scope{At: at}, variable.Address).With(secrecy)
	if v.Why != nil && v.Why != policy.Malformed && (v.IsSecret() || variable.IsSecret()) {
		return r.invalidSetting(variable, cmp.Or(at, variable.At))
	}
	return v
}

func (r *root) invalidSetting(variable *config.Declaration, at filetext.Span) *lang.Value {
	return lang.NewUnknown(r.Doubt(policy.Invalid, variable.Address, "the value given for "+variable.Address+" is not an HCL expression",
		`write it as in a .tfvars file, such as ["a", "b"]`, at))
}

// isAutomatic reports whether Terraform loads a file of this name by itself.
func isAutomatic(name string) bool {
	plain := strings.TrimSuffix(name, ".json")
	return plain == "terraform.tfvars" || strings.HasSuffix(plain, ".auto.tfvars")
}

// automaticFiles returns the files of variables that Terraform loads by itself, in its order.
func (r *root) automaticFiles(generated []generatedFile) []setting {
	found := map[string]setting{}
	for _, dir := range r.Dirs {
		// A directory that cannot be listed has no configuration either.
		entries, _ := fs.ReadDir(r.Tree.FS, dir)
		for _, entry := range entries {
			if _, covered := found[entry.Name()]; !covered && !entry.IsDir() && isAutomatic(entry.Name()) {
				found[entry.Name()] = setting{file: r.files.variables(path.Join(dir, entry.Name()))}
			}
		}
	}
	for _, file := range generated {
		if _, exists := found[file.base]; !exists || !file.yields {
			found[file.base] = file.setting
		}
	}
	order := func(name string) string {
		switch strings.TrimSuffix(name, ".json") {
		case "terraform.tfvars":
			return "0" + name
		case "":
			return "2" // an unknown name may be the last
		}
		return "1" + name
	}
	var settings []setting
	for _, name := range slices.SortedFunc(maps.Keys(found), func(a, b string) int { return strings.Compare(order(a), order(b)) }) {
		settings = append(settings, found[name])
	}
	return settings
}
