package pipeline

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/commands"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// GitHub reads the run steps of workflows, and of the composite actions under .github.
var GitHub = format(isGitHubFile, (*reader).readGitHub)

func isGitHubFile(name string) bool {
	_, within, found := strings.Cut("/"+name, "/.github/")
	stem := strings.TrimSuffix(strings.TrimSuffix(within, ".yml"), ".yaml")
	return found && stem != within && (path.Dir(within) == "workflows" || path.Base(stem) == "action")
}

// A gitHubJob is one run of a job.
type gitHubJob struct {
	*reader
	session *commands.Session
	// workspace is the directory that holds .github.
	workspace string
	matrix    combination
	env       map[string]string
}

func (r *reader) readGitHub() {
	workflow := r.document()
	before, _, _ := strings.Cut("/"+r.source.File, "/.github/")
	workspace := path.Clean("." + before)
	jobs := workflow.Get("jobs").Items()
	if action := workflow.Get("runs"); action != nil {
		jobs = []*doctree.Node{action}
	}
	for _, job := range jobs {
		if isNever(job) {
			continue
		}
		text := allText(job)
		for _, matrix := range gitHubMatrix(job.Get("strategy", "matrix")) {
			// Nothing says that an action is used.
			session := r.session(text, job.Key != "runs" && !checksOutAnother(job))
			if session == nil || !r.Spend(len(text)/64) {
				break
			}
			j := gitHubJob{reader: r, session: session, workspace: workspace, matrix: matrix, env: map[string]string{}}
			j.env = j.withEnv(workflow.Get("env"))
			j.env = j.withEnv(job.Get("env"))
			j.run(job, doctree.Overlay(workflow.Get("defaults", "run"), cmp.Or(job.Get("defaults", "run"), &doctree.Node{Kind: doctree.Map})))
		}
	}
	if !r.Spend(0) {
		r.unread(string(r.source.Text), &shell.Error{Limit: shell.Steps, At: r.source.At(1, 0)})
	}
}

func isNever(jobOrStep *doctree.Node) bool {
	return strings.Trim(jobOrStep.Scalar("if"), "${} ") == "false"
}

// checksOutAnother reports whether the paths of a job may be those of another repository.
func checksOutAnother(job *doctree.Node) bool {
	return slices.ContainsFunc(job.Get("steps").Items(), func(step *doctree.Node) bool {
		return strings.HasPrefix(step.Scalar("uses"), "actions/checkout") && step.Get("with", "repository") != nil && step.Get("with", "path") == nil
	})
}

// gitHubMatrix returns the runs of a job. If the matrix is computed, there is one of which nothing is known.
func gitHubMatrix(matrix *doctree.Node) []combination {
	isAxis := func(n *doctree.Node) bool { return n.Key != "include" && n.Key != "exclude" }
	axes := slices.DeleteFunc(slices.Clone(matrix.Items()), func(n *doctree.Node) bool { return !isAxis(n) })
	all := product(axes)
	isComputed := slices.ContainsFunc(matrix.Items(), func(n *doctree.Node) bool { return !n.Is(doctree.List) || len(n.Children) > mostCombinations })
	if len(all) == 0 || isComputed || len(matrix.Items()) == 0 {
		return []combination{{}}
	}
	if len(axes) == 0 {
		all = nil
	}
	// differs reports whether an entry gives an axis another value than a run does.
	differs := func(run combination, entry *doctree.Node) bool {
		return slices.ContainsFunc(entry.Items(), func(n *doctree.Node) bool { return matrix.Get(n.Key) != nil && allText(run[n.Key]) != allText(n) })
	}
	for _, entry := range matrix.Get("exclude").Items() {
		all = slices.DeleteFunc(all, func(run combination) bool { return !differs(run, entry) })
	}
	original := len(all)
	for _, entry := range matrix.Get("include").Items() {
		given := combination{}
		for _, value := range entry.Items() {
			given[value.Key] = value
		}
		extended := slices.DeleteFunc(slices.Clone(all[:original]), func(run combination) bool { return differs(run, entry) })
		for _, run := range extended {
			maps.Copy(run, given)
		}
		if len(extended) == 0 {
			all = append(all, given)
		}
	}
	return all
}

// withEnv returns the variables with those of an env block over them.
func (j *gitHubJob) withEnv(block *doctree.Node) map[string]string {
	j.Spend(len(j.env) / 16)
	env := maps.Clone(j.env)
	for _, variable := range block.Items() {
		env[variable.Key] = j.unlessSecret(variable.Key, j.fill(variable), variable.Span)
	}
	return env
}

var (
	expression = lazy.Regexp(`(?s)\$\{\{.*?\}\}`)
	reference  = lazy.Regexp(`^[\w-]+(?:\.[\w-]+)+$`)
	// envAssignment is what a step may write to $GITHUB_ENV.
	envAssignment = lazy.Regexp(`(\w+)(?:=|<<)`)
)

// fill returns a string with each ${{ }} worked out, or made a hole.
func (j *gitHubJob) fill(n *doctree.Node) string {
	return expression().ReplaceAllStringFunc(n.Text, func(use string) string {
		name := strings.TrimSpace(use[3 : len(use)-2])
		if !reference().MatchString(name) {
			return j.Hole("an expression", n.Span)
		}
		value, isKnown := j.lookUp(strings.Split(name, "."))
		if !isKnown || !j.Spend(len(value)/64) {
			return j.Hole("${{ "+name+" }}", n.Span)
		}
		return value
	})
}

func (j *gitHubJob) lookUp(name []string) (value string, isKnown bool) {
	switch name[0] {
	case "env":
		value, isKnown = j.env[name[1]]
	case "matrix":
		n := j.matrix[name[1]].Get(name[2:]...)
		if n != nil && len(n.Children) == 0 && !expression().MatchString(n.Text) {
			return j.unlessSecret(name[len(name)-1], n.Text, n.Span), true
		}
	case "github":
		return shell.Absolute(j.workspace), name[1] == "workspace"
	}
	return value, isKnown
}

func (j *gitHubJob) run(job, defaults *doctree.Node) {
	isSure := j.session.IsSure
	for _, step := range job.Get("steps").Items() {
		run := step.Get("run")
		if !run.Is(doctree.String) || isNever(step) {
			continue
		}
		program := cmp.Or(step.Scalar("shell"), defaults.Scalar("shell"), "bash")
		// A step's condition may pair it with only some of the values that it is given here.
		j.session.IsSure = isSure && !strings.Contains(step.Scalar("if"), "matrix.") && !strings.Contains(step.Scalar("if"), "env.")
		j.session.IsSure = j.session.IsSure && shebang().MatchString("#!"+program)
		j.session.IsSkippable = step.Get("if") != nil
		j.runStep(step, cmp.Or(step.Get("working-directory"), defaults.Get("working-directory")))
		if strings.Contains(run.Text, "GITHUB_ENV") {
			for _, match := range envAssignment().FindAllStringSubmatch(run.Text, -1) {
				j.env[match[1]] = j.Hole("$"+match[1], run.Span)
			}
		}
	}
}

func (j *gitHubJob) runStep(step, workingDir *doctree.Node) {
	outer := j.env
	j.env = j.withEnv(step.Get("env"))
	dir := shell.Dir{j.workspace}
	if workingDir != nil {
		dir = j.Into(dir, j.fill(workingDir))
	}
	sh := shell.New(&j.File, dir, j.session.Visit)
	sh.Set("GITHUB_WORKSPACE", shell.Absolute(j.workspace))
	for name, value := range j.env {
		sh.Set(name, value)
	}
	var script shell.Script
	j.addLines(&script, j.fill(step.Get("run")), step.Get("run"))
	j.reader.run(sh, script)
	j.env = outer
}
