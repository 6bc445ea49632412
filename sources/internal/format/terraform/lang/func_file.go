package lang

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

func fileFunctions() map[string]function {
	return map[string]function{
		"abspath":  onStrings(1, String, func(c call, s []string) *Value { return NewString(c.Absolute(c.TreeName(c.Dirs[0], s[0]))) }),
		"basename": onStrings(1, String, func(_ call, s []string) *Value { return NewString(path.Base(s[0])) }),
		"dirname":  onStrings(1, String, func(_ call, s []string) *Value { return NewString(path.Dir(s[0])) }),
		"pathexpand": onStrings(1, String, func(c call, s []string) *Value {
			if strings.HasPrefix(s[0], "~") {
				return c.unreadable(failure.ErrOutside)
			}
			return NewString(s[0])
		}),
		"file":           onStrings(1, String, readText),
		"filebase64":     onFileBytes(toBase64),
		"fileexists":     onStrings(1, Bool, fileExists),
		"fileset":        onStrings(2, Set, fileSet),
		"templatefile":   {2, 2, templateFile},
		"templatestring": {2, 2, templateString},
	}
}

// Absolute returns the absolute path of a name in the tree.
func (e *Evaluator) Absolute(name string) string { return remote.Join(cmp.Or(e.Tree.Root, "/"), name) }

// Relative returns the path that leads from one name in the tree to another. Into a fetched source, that is its name.
func (e *Evaluator) Relative(from, to string) string {
	if remote.IsFetched(to) && !remote.IsFetched(from) {
		return to
	}
	return relative(e.Absolute(from), e.Absolute(to))
}

func relative(from, to string) string {
	isSlash := func(r rune) bool { return r == '/' }
	up, down := strings.FieldsFunc(from, isSlash), strings.FieldsFunc(to, isSlash)
	for len(up) > 0 && len(down) > 0 && up[0] == down[0] {
		up, down = up[1:], down[1:]
	}
	return path.Clean(strings.Repeat("../", len(up)) + path.Join(down...))
}

// IsAbsolute reports whether a path starts at the top of a disk.
func IsAbsolute(name string) bool { return path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" }

// TreeName returns the tree's name for a path that was written in dir.
func (e *Evaluator) TreeName(dir, name string) string {
	if IsAbsolute(name) && !remote.IsFetched(name) {
		return relative(e.Absolute("."), path.Clean(name))
	}
	return remote.Join(dir, name)
}

// IsForbidden reports whether a name is within .git, where a checkout in CI keeps its token.
func IsForbidden(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

// locate finds a path under the first of the evaluator's directories that has it.
func (e *Evaluator) locate(written string) (name string, info fs.FileInfo, err error) {
	const stepsForDisk = 20
	for _, name = range e.candidates(written) {
		if IsForbidden(name) || strings.HasPrefix(written, "~") || !e.Spend(stepsForDisk) {
			return name, nil, failure.ErrOutside
		}
		if info, err = fs.Stat(e.Tree.FS, name); err == nil {
			break
		}
	}
	if err != nil && !fs.ValidPath(name) && !remote.IsFetched(name) {
		err = failure.ErrOutside
	}
	return name, info, err
}

// unreadable is the result for the file that the first argument names.
func (c call) unreadable(err error) *Value {
	if limit, past := errors.AsType[limits.Limit](err); past {
		return c.Exceed(limit, c.here())
	}
	const longest = 200
	name := c.args[0].Text
	if IsAbsolute(name) && !errors.Is(err, failure.ErrOutside) {
		name = remote.Shown(c.TreeName("", name))
	}
	if c.args[0].IsSecret() || len(name) > longest {
		name = "a file"
	}
	ref := name + " in " + c.subject
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.failed = true
		return c.giveUp(policy.Unreadable, ref, c.subject+" reads "+name+", which does not exist", "add the file, or make it before the check")
	case errors.Is(err, failure.ErrOutside):
		return c.giveUp(policy.Unreadable, ref, c.subject+" reads "+name+", which is outside the repository", "move it into the repository, or check a plan")
	}
	return c.giveUp(policy.Unreadable, ref, c.subject+" reads "+name+", which is not a readable file", "make it one, or check a plan")
}

func (e *Evaluator) locateFile(written string) (string, error) {
	name, info, err := e.locate(written)
	switch {
	case err != nil:
		return name, err
	case !info.Mode().IsRegular():
		return name, fs.ErrInvalid
	case info.Size() > int64(valueSize.Max):
		return name, valueSize
	}
	e.afford(int(info.Size()))
	return name, nil
}

func (c call) open(written string) (*filetext.Source, *Value) {
	name, err := c.locateFile(written)
	if err != nil {
		return nil, c.unreadable(err)
	}
	source, err := c.Tree.SourceFor(name, c.here())
	if err != nil {
		return nil, c.unreadable(err)
	}
	return source, nil
}

func readText(c call, s []string) *Value {
	source, refusal := c.open(s[0])
	if refusal != nil {
		return refusal
	}
	return fileText(source)
}

// fileText returns the whole text of a file.
func fileText(source *filetext.Source) *Value {
	v := NewString(string(source.Text))
	v.At, v.Files = source.At(1, 0), []*filetext.Source{source}
	v.composition = &composition{pieces: []piece{{text: v.Text, at: v.At, verbatim: true}}}
	return v
}

func onFileBytes(encode func([]byte) string) function {
	return onStrings(1, String, func(c call, s []string) *Value {
		name, err := c.locateFile(s[0])
		if err != nil {
			return c.unreadable(err)
		}
		data, err := c.Tree.Bytes(name)
		if err != nil {
			return c.unreadable(err)
		}
		return NewString(encode(data))
	})
}

func fileExists(c call, s []string) *Value {
	_, info, err := c.locate(s[0])
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return NewBool(false)
	case err != nil:
		return c.unreadable(err)
	case !info.Mode().IsRegular():
		return c.failf("fileexists() needs the name of a file")
	}
	return NewBool(true)
}

func fileSet(c call, s []string) *Value {
	const mostAlternatives = 8
	fixed, pattern := doublestar.SplitPattern(path.Clean(s[1]))
	if len(pattern) > limits.PatternLength.Max {
		return c.Exceed(limits.PatternLength, c.here())
	}
	if !doublestar.ValidatePattern(pattern) {
		return c.failf("fileset() has a malformed pattern")
	}
	if strings.Count(pattern, "{")+strings.Count(pattern, "**") > mostAlternatives {
		return c.giveUp(policy.NotEvaluated, c.subject, c.subject+" has a pattern with too many alternatives", "use a simpler pattern")
	}
	top, _, err := c.locate(path.Join(s[0], fixed))
	if errors.Is(err, fs.ErrNotExist) {
		return c.Collect(Set, nil)
	}
	var names []*Value
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !c.afford(len(pattern)*len(name)+itemSize) {
			return cmp.Or(err, fs.SkipAll)
		}
		within := c.Relative(top, name)
		if entry.IsDir() {
			tooDeep := !strings.Contains(pattern, "**") && strings.Count(within, "/") >= strings.Count(pattern, "/")
			if name != top && (tooDeep || entry.Name() == ".git") {
				return fs.SkipDir
			}
		} else if doublestar.MatchUnvalidated(pattern, within) {
			if info, err := fs.Stat(c.Tree.FS, name); err == nil && info.Mode().IsRegular() {
				names = append(names, NewString(strings.TrimPrefix(path.Join(fixed, within), "/")))
			}
		}
		return nil
	}
	if err == nil {
		err = fs.WalkDir(c.Tree.FS, top, visit)
	}
	if err != nil {
		return c.unreadable(err)
	}
	return c.Sequence(Set, names...)
}

func templateFile(c call) *Value {
	c.args[0] = c.need(c.args[0], String)
	if c.args[0].Kind == Unknown {
		return c.unknown(Any)
	}
	source, refusal := c.open(c.args[0].Text)
	if refusal != nil {
		return refusal
	}
	if c.templates[source] == nil {
		syntax, err := ParseTemplate(source, source.Text)
		if err != nil {
			return c.badTemplate(err)
		}
		if c.templates == nil {
			c.templates = map[*filetext.Source]hclsyntax.Expression{}
		}
		c.templates[source] = syntax
	}
	v := c.render(Expr{Syntax: c.templates[source], Source: source}).Copy()
	v.Files = withFiles([]*filetext.Source{source}, v.Files)
	return v
}

func templateString(c call) *Value {
	text := c.need(c.args[0], String)
	if text.Kind == Unknown || !c.afford(len(text.Text)*bytesPerStep/4) {
		return NewUnknown(cmp.Or(text.Why, policy.Malformed))
	}
	// Messages quote the names in a template, so a secret must not become one.
	if text.IsSecret() && (strings.Contains(text.Text, "${") || strings.Contains(text.Text, "%{")) {
		return c.giveUp(policy.NotEvaluated, c.subject, c.subject+" renders a template whose text is sensitive or comes from the environment",
			"pass that value as a variable of the template, or with --var")
	}
	// The text of a whole file keeps its lines.
	var source *filetext.Source
	if len(text.Files) == 1 && string(text.Files[0].Text) == text.Text {
		source = text.Files[0]
	}
	syntax, err := ParseTemplate(source, []byte(text.Text))
	if err != nil {
		return c.badTemplate(err)
	}
	return c.render(Expr{Syntax: syntax, Source: source}).within(text)
}

func (c call) badTemplate(err *yamljson.SyntaxError) *Value {
	if limit, past := errors.AsType[limits.Limit](err); past {
		return c.Exceed(limit, cmp.Or(err.Span, c.here()))
	}
	return c.failWith(err)
}

// render evaluates a template, whose variables are the second argument.
func (c call) render(template Expr) *Value {
	variables := c.args[1]
	if !variables.maybeMapping() {
		return c.refuse("a map of variables", variables)
	}
	inner := c.Evaluator.frame(template.Source, Scope{Level: c.scope.Level, At: c.here(), Call: c.scope.Call}, c.subject)
	inner.scope.Resolve = func(names []string) (*Value, int) {
		v, doubt := c.find(variables, NewString(names[0]))
		inner.failed = inner.failed || v == nil
		inner.mayFailOn(doubt)
		return v, 1
	}
	v := inner.eval(template.Syntax)
	c.failed = c.failed || inner.failed
	c.read = c.read.And(inner.read)
	c.mayFailOn(inner.mayFail)
	return v
}
