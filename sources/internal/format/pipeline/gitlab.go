package pipeline

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
)

// GitLab reads the scripts of .gitlab-ci.yml, and of the files that it commonly includes.
var GitLab = format(isGitLabFile, (*reader).readGitLab)

func isGitLabFile(name string) bool {
	extension := path.Ext(name)
	isIncluded := strings.Contains("/"+name, "/.gitlab/") || strings.Contains("/"+name, "/.gitlab-ci/")
	return (extension == ".yml" || extension == ".yaml") && (isIncluded || strings.HasSuffix(name, ".gitlab-ci"+extension))
}

// deepestExtends is GitLab's own limit, for extends and for !reference.
const deepestExtends = 11

type gitLabPipeline struct {
	*reader
	top *doctree.Node
	// isMain is set for .gitlab-ci.yml itself. Another file may never be included, or get variables from the one that includes it.
	isMain bool
	// extended holds the names of the jobs that others build on.
	extended map[string]bool
}

func (r *reader) readGitLab() {
	p := gitLabPipeline{reader: r, top: r.document(), isMain: path.Base(r.source.File) == ".gitlab-ci.yml", extended: map[string]bool{}}
	for _, job := range p.top.Items() {
		if job.Is(doctree.Map) && !strings.HasPrefix(job.Key, ".") {
			p.runJob(job)
		}
	}
	// A hidden job that nothing here extends may be a template for another file.
	for _, job := range p.top.Items() {
		if job.Is(doctree.Map) && strings.HasPrefix(job.Key, ".") && !p.extended[job.Key] && (!p.isMain || p.top.Get("include") != nil) {
			p.runJob(job)
		}
	}
	if !r.Spend(0) {
		r.unread(string(r.source.Text), &shell.Error{Limit: shell.Steps, At: r.source.At(1, 0)})
	}
}

// merged returns a job with those that it extends, and whether all of them are in this file.
func (p *gitLabPipeline) merged(job *doctree.Node, depth int) (merged *doctree.Node, isWhole bool) {
	parents := job.Get("extends").Items()
	if job.Get("extends").Is(doctree.String) {
		parents = []*doctree.Node{job.Get("extends")}
	}
	isWhole = true
	for _, name := range parents {
		p.extended[name.Text] = true
		parent := p.top.Get(name.Text)
		if parent == nil || depth >= deepestExtends || !p.Spend(doctree.CountValues(parent)/16+1) {
			isWhole = false
			continue
		}
		parent, isParentWhole := p.merged(parent, depth+1)
		merged, isWhole = doctree.Overlay(merged, parent), isWhole && isParentWhole
	}
	return doctree.Overlay(merged, job), isWhole
}

func (p *gitLabPipeline) runJob(written *doctree.Node) {
	job, isWhole := p.merged(written, 0)
	if job.Get("script") == nil || job.Scalar("when") == "never" {
		return
	}
	var script shell.Script
	before := cmp.Or(job.Get("before_script"), p.top.Get("default", "before_script"), p.top.Get("before_script"))
	hasBefore := p.addEntries(&script, before, 0)
	hasScript := p.addEntries(&script, job.Get("script"), 0)
	isSure := p.isMain && isWhole && hasBefore && hasScript && !strings.HasPrefix(written.Key, ".") && job.Get("inherit") == nil

	var runs []combination
	for _, entry := range job.Get("parallel", "matrix").Items() {
		runs = append(runs, product(entry.Items())...)
	}
	if len(runs) == 0 || len(runs) > mostCombinations {
		runs, isSure = []combination{{}}, isSure && job.Get("parallel", "matrix") == nil
	}
	dir := shell.Around(p.source.File)
	if p.isMain {
		dir = dir[:1]
	}
	for _, matrix := range runs {
		session := p.session(script.Text+allText(job.Get("image"), job.Get("services")), isSure)
		if session == nil || !p.Spend(1) {
			return
		}
		sh := shell.New(&p.File, dir, session.Visit)
		for name, value := range p.variables(job, matrix, dir[len(dir)-1]) {
			sh.Set(name, value)
		}
		p.run(sh, script)
	}
}

// addEntries adds a string or a list of them to a script, and reports whether all that it refers to is in this file.
func (p *gitLabPipeline) addEntries(script *shell.Script, entry *doctree.Node, depth int) (isWhole bool) {
	if depth > deepestExtends || !p.Spend(1) {
		return false
	}
	if reference := entry.Get("!reference"); reference != nil {
		keys := strings.Fields(allText(reference))
		target := p.top.Get(keys...)
		return len(keys) > 0 && target != nil && p.addEntries(script, target, depth+1)
	}
	if entry.Is(doctree.String) {
		p.addLines(script, expression().ReplaceAllString(entry.Text, "$$EXPRESSION"), entry)
	}
	isWhole = true
	for _, item := range entry.Items() {
		isWhole = p.addEntries(script, item, depth+1) && isWhole
	}
	return isWhole
}

// variables returns those of one run of a job. One that a rule may set is unknown.
func (p *gitLabPipeline) variables(job *doctree.Node, matrix combination, projectDir string) map[string]string {
	written := combination{}
	add := func(variables, rules *doctree.Node) {
		for _, variable := range variables.Items() {
			written[variable.Key] = cmp.Or(variable.Get("value"), variable)
		}
		for _, rule := range rules.Items() {
			for _, variable := range rule.Get("variables").Items() {
				written[variable.Key] = doctree.NewString(p.Hole("$"+variable.Key, variable.Span), variable.Span)
			}
		}
	}
	add(p.top.Get("variables"), p.top.Get("workflow", "rules"))
	add(job.Get("variables"), job.Get("rules"))
	maps.Copy(written, matrix)
	environment := cmp.Or(job.Get("environment", "name"), job.Get("environment"))
	if environment.Is(doctree.String) {
		written["CI_ENVIRONMENT_NAME"] = environment
	}
	written["CI_PROJECT_DIR"] = doctree.NewString(shell.Absolute(projectDir), job.Span)

	var valueOf func(name string, depth int) string
	valueOf = func(name string, depth int) string {
		n := written[name]
		if n == nil || len(n.Children) > 0 || strings.Contains(n.Text, "$[[") || depth > deepestExtends || !p.Spend(1+len(n.Text)/64) {
			return p.Hole("$"+name, job.Span)
		}
		return p.unlessSecret(name, os.Expand(n.Text, func(inner string) string { return valueOf(inner, depth+1) }), n.Span)
	}
	variables := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		variables[name] = valueOf(name, 0)
	}
	return variables
}
