package terraform

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// generatedCode is the configuration files that Terragrunt writes into a unit's module.
type generatedCode struct {
	files []codeFile
	// unknowns are the unknown parts of their texts, by the name of the variable that stands for each.
	unknowns map[string]*lang.Value
}

// A codeFile is one generated .tf file, or one of its kin.
type codeFile struct {
	name string
	at   filetext.Span
	// parsed is nil if the file is removed, or cannot be read.
	parsed *config.File
	// text is what is known of the contents, and unread the reason that they cannot be read.
	text, unread string
	// yields is set if a file of that name is left as it is.
	yields bool
	// replaces is set if it is written over a file of the module.
	replaces bool
}

func (s *settings) generatedCode() *generatedCode {
	code := &generatedCode{unknowns: map[string]*lang.Value{}}
	generators, _ := s.generators() // with an unknown label or path, every variable is unknown already
	for _, label := range slices.Sorted(maps.Keys(generators)) {
		g := generators[label]
		target := s.pathOf(g)
		name := s.TreeName(s.Dir, target.Text)
		if target.Why != nil || path.Dir(name) != s.Dir || !config.IsModuleFile(name) {
			continue
		}
		file := codeFile{name: path.Base(name), at: g.written.Span()}
		switch {
		case g.removes():
		case g.get("disable").IsTrue():
			continue
		default:
			file.yields = g.yields()
			code.read(s.root, &file, g)
		}
		code.files = append(code.files, file)
	}
	return code
}

// read parses the contents, or says why it cannot.
func (c *generatedCode) read(r *root, file *codeFile, g generator) {
	contents := g.get("contents")
	g.written.Hide() // it may set a secret; the lines that findings show are those of the parsed text
	text, unknowns, isWhole := c.withVariables(contents)
	file.text = text
	if !r.Spend(stepsForInstance + len(text)/8) {
		return
	}
	switch why := cmp.Or(g.get("disable").Why, g.get("if_exists").Why); {
	case contents.IsSecret():
		file.unread = "its text is sensitive or comes from the environment"
	case why != nil:
		file.unread = why.Cause
	case !isWhole:
		file.unread = contents.Why.Cause
	default:
		text, places := placeText(text, contents, g.written)
		r.Spend(len(text) / 64)
		parsed := config.ParseGenerated(file.name, text, places, file.at)
		if parsed.Problem != nil {
			file.unread = "its text is malformed"
			if contents.Why != nil {
				file.unread = contents.Why.Cause
			}
			return
		}
		for _, name := range slices.Sorted(maps.Keys(unknowns)) {
			parsed.Blocks = append(parsed.Blocks, &config.Block{Type: "variable", Labels: []string{name}, At: file.at})
		}
		maps.Copy(c.unknowns, unknowns)
		file.parsed = parsed
	}
}

// withVariables returns the contents with a new variable in the place of each unknown. An
// unknown is taken to be one value, or a part of a string. isWhole is false if one may be more.
func (c *generatedCode) withVariables(contents *lang.Value) (text string, unknowns map[string]*lang.Value, isWhole bool) {
	if contents.Why == nil {
		return contents.Text, nil, true
	}
	var out strings.Builder
	unknowns, isWhole = map[string]*lang.Value{}, true
	startsLine, inString := true, false
	for _, part := range contents.Parts() {
		if part.Why == nil {
			out.WriteString(part.Text)
			line := part.Text
			if end := strings.LastIndexByte(line, '\n'); end >= 0 {
				line, startsLine, inString = line[end+1:], true, false
			}
			startsLine = startsLine && strings.TrimSpace(line) == ""
			inString = inString != ((strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 1)
			continue
		}
		name := "terragrunt_unknown_" + strconv.Itoa(len(c.unknowns)+len(unknowns))
		switch {
		case startsLine || part.MayBeLines():
			isWhole = false
		case inString:
			unknowns[name] = notNull(lang.NewUnknown(part.Why), lang.String)
			out.WriteString("${var." + name + "}")
		default:
			unknowns[name] = lang.NewUnknown(part.Why)
			out.WriteString("(var." + name + ")")
		}
	}
	return out.String(), unknowns, isWhole
}

// placeText finds the lines where a generated text is written: a file that it is
// a copy of, or a heredoc with as many lines. Failing both, places is nil.
func placeText(text string, contents *lang.Value, written lang.Expr) (placed string, places *filetext.Source) {
	if len(contents.Files) == 1 && string(contents.Files[0].Text) == text {
		return text, contents.Files[0]
	}
	lines := written.Syntax.Range()
	if written.Source == nil || strings.Count(text, "\n") != lines.End.Line-lines.Start.Line-1 ||
		!strings.Contains(string(written.Source.Line(lines.Start.Line)), "<<") {
		return text, nil
	}
	text = strings.Repeat("\n", lines.Start.Line) + text
	places = filetext.NewSource(written.Source.File, []byte(text))
	places.Untracked = written.Source.Untracked
	return text, places
}

// addTo returns the module as it is once the files are written.
func (c *generatedCode) addTo(module *config.Module) *config.Module {
	c.files = slices.DeleteFunc(c.files, func(file codeFile) bool { return file.yields && module.Has(file.name) })
	files := map[string]*config.File{}
	for i, file := range c.files {
		files[file.name], c.files[i].replaces = file.parsed, module.Has(file.name)
	}
	return module.With(files)
}

// setOverridesAside leaves out the override files for a module that is not on disk. Alone, their blocks are incomplete.
func (c *generatedCode) setOverridesAside() {
	for i, file := range c.files {
		if file.parsed != nil && config.IsOverride(file.name) && file.declares() {
			c.files[i].parsed, c.files[i].unread = nil, "the module that it overrides is not on disk"
		}
	}
}

// declares reports whether the known text has a block that a profile or a workload can come from.
func (f codeFile) declares() bool {
	for line := range strings.Lines(f.text) {
		word, _, _ := strings.Cut(strings.TrimLeft(line, " \t{\""), " ")
		word, _, _ = strings.Cut(word, `"`)
		if slices.Contains([]string{"resource", "module", "locals", "variable"}, word) {
			return true
		}
	}
	return false
}

// isSetUp reports whether a file only sets up providers or the backend, as most generated files do.
func (f codeFile) isSetUp() bool {
	return !f.declares() && (strings.Contains(f.text, `provider "`) || strings.Contains(f.text, "terraform {") ||
		strings.Contains(f.name, "provider") || strings.Contains(f.name, "backend") || strings.Contains(f.name, "version"))
}

// reportUnread names each file that could not be read, if it could change a result.
func (c *generatedCode) reportUnread(r *root) {
	for _, file := range c.files {
		isRelevant := len(r.Resources) > 0 || strings.Contains(strings.ToLower(file.name+file.text), "fargate")
		if file.unread == "" || file.isSetUp() || !isRelevant {
			continue
		}
		why := r.Doubt(policy.NotEvaluated, path.Join(r.Dir, file.name),
			"Terragrunt generates "+file.name+" in "+r.Dir+", which may make or change Fargate profiles, and "+file.unread, unitPlanRemedy, file.at)
		r.MoreProfiles = append(r.MoreProfiles, why)
		if file.replaces || config.IsOverride(file.name) {
			for i := range r.Resources {
				r.Resources[i].Uncertain = cmp.Or(r.Resources[i].Uncertain, why)
			}
		}
	}
}
