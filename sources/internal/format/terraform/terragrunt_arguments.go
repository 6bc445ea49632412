package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// An extraBlock is an extra_arguments block, and the file that it is in.
type extraBlock struct {
	*settings
	block *config.Block
	label string
}

// argument returns nil for one that is not set.
func (b extraBlock) argument(name string) *lang.Value {
	if expression, set := b.block.Arguments[name]; set {
		return b.eval(expression, "extra_arguments."+b.label+"."+name)
	}
	return nil
}

// extraBlocks returns the blocks in force. One takes the place of an included block with its label.
func (s *settings) extraBlocks() []extraBlock {
	var blocks []extraBlock
	places := map[string]int{}
	for _, layer := range s.layers() {
		for _, block := range cmp.Or(layer.file.Block.Block("terraform"), &config.Block{}).Blocks {
			if block.Type != "extra_arguments" {
				continue
			}
			extra := extraBlock{layer, block, strings.Join(block.Labels, ".")}
			if i, replaces := places[extra.label]; replaces {
				blocks[i] = extra
			} else {
				places[extra.label], blocks = len(blocks), append(blocks, extra)
			}
		}
	}
	return blocks
}

// extraArguments returns the variables that extra_arguments blocks pass on the command line, and in the environment.
func (s *settings) extraArguments() (arguments, environment []setting) {
	for _, block := range s.extraBlocks() {
		applies, doubt := block.applies()
		if !applies {
			continue
		}
		for _, given := range block.commandLine(s) {
			given.doubt = doubt
			arguments = append(arguments, given)
		}
		if variables := block.argument("env_vars"); variables != nil {
			environment = append(environment, setting{environment: variables, written: block.block.Arguments["env_vars"], doubt: doubt})
		}
	}
	return arguments, environment
}

// applies reports whether the block may have a say in what is deployed, with a doubt unless that is certain.
func (b extraBlock) applies() (bool, *policy.Doubt) {
	commands := b.argument("commands")
	if commands == nil {
		return true, nil
	}
	doubt := commands.Why
	for _, item := range commands.Items() {
		switch {
		case item.Value.Kind != lang.String || item.Doubt != nil:
		case item.Value.Text == "apply":
			return true, nil
		case item.Value.Text == "plan" && doubt == nil:
			doubt = b.Doubt(policy.NotEvaluated, "extra_arguments."+b.label+" of "+b.name,
				"extra_arguments "+b.label+" of "+b.name+" is for plan and not for apply, so it counts only if a saved plan is applied",
				"add apply to its commands, or "+unitPlanRemedy, b.block.Arguments["commands"].Span())
		}
	}
	return doubt != nil, doubt
}

// commandsThatNeed is the functions get_terraform_commands_that_need_*.
func (s *settings) commandsThatNeed(what string) *lang.Value {
	var commands []*lang.Value
	for command := range strings.FieldsSeq(map[string]string{
		"vars":        "apply console destroy import plan push refresh",
		"locking":     "apply destroy import plan refresh taint untaint",
		"input":       "apply import init plan refresh",
		"parallelism": "apply plan destroy",
	}[what]) {
		commands = append(commands, lang.NewString(command))
	}
	return s.Sequence(lang.List, commands...)
}

// commandLine returns the -var and -var-file flags that the block gives a unit.
func (b extraBlock) commandLine(unit *settings) []setting {
	var variables []setting
	for _, name := range []string{"arguments", "required_var_files", "optional_var_files"} {
		flag := ""
		for _, item := range cmp.Or(b.argument(name), b.Collect(lang.List, nil)).Items() {
			word := flag + item.Value.Text
			flag = ""
			if name != "arguments" {
				word = "-var-file=" + word
			} else if strings.HasPrefix(word, "--var") {
				word = word[1:]
			}
			file, isFile := strings.CutPrefix(word, "-var-file=")
			assignment, isAssignment := strings.CutPrefix(word, "-var=")
			switch {
			case word == "-var" || word == "-var-file":
				flag = word + "="
			case (isFile || isAssignment) && (item.Value.Why != nil || item.Doubt != nil):
				variables = append(variables, unknownSetting(assignment, isAssignment, cmp.Or(item.Value.Why, item.Doubt)))
			case isAssignment:
				given := b.settingFor(Variable{Assignment: assignment})
				given.secrecy = item.Value.Secrecy
				variables = append(variables, given)
			case isFile && (name != "optional_var_files" || b.files.isFile(b.TreeName(b.dir, file))):
				variables = append(variables, unit.variableFile(file, item.Value))
			}
		}
	}
	return variables
}

// variableFile returns the file that an argument -var-file names: a generated one, the unit's, or else the module's.
func (s *settings) variableFile(written string, argument *lang.Value) setting {
	name := s.TreeName(s.Dir, written)
	if s.copied != "" && !s.files.isFile(name) && s.files.isFile(s.TreeName(s.copied, written)) {
		name = s.TreeName(s.copied, written)
	}
	wanted := s.Relative(s.Dir, s.TreeName(s.Dir, written))
	generators, _ := s.generators()
	for _, label := range slices.Sorted(maps.Keys(generators)) {
		file, isGenerated := s.generateVariables(generators[label], func(name string) bool { return name == wanted })
		if s.Spend(1) && isGenerated && (!file.yields || !s.files.isFile(name)) {
			file.secrecy = argument.Secrecy
			return file.setting
		}
	}
	given := s.settingFor(Variable{File: name})
	given.secrecy = argument.Secrecy
	if argument.IsSecret() && given.file.Problem != nil {
		// The problem would print the name.
		return setting{unknown: s.Doubt(policy.Unreadable, "a var file of "+s.name,
			s.name+" passes a var file whose name is not printed, and which is missing or malformed", "correct it, or pass --var-file", argument.At)}
	}
	return given
}

// unknownSetting stands for an argument of which only the start is known.
func unknownSetting(assignment string, isAssignment bool, why *policy.Doubt) setting {
	if name, _, named := strings.Cut(assignment, "="); named && isAssignment {
		return setting{name: name, unknown: why}
	}
	return setting{unknown: why}
}
