package flux

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

var ignorePatterns = limits.Limit{Name: ".sourceignore size", Max: 1000, Unit: "patterns"}

// A sourceIgnore tells which files Flux leaves out of a git repository's artifact.
type sourceIgnore struct {
	tree  *filetext.Tree
	found *input.Result
	// read holds the patterns that apply in a directory, the outermost first.
	read map[string][]pattern
}

// A pattern is a line of a .sourceignore, which has the syntax of .gitignore.
type pattern struct {
	// glob is relative to dir, which is empty or ends in a slash.
	dir, glob         string
	negated, onlyDirs bool
	at                filetext.Span
}

// reason says why a file is left out, or returns nil. The last pattern that matches decides.
func (s *sourceIgnore) reason(name string) *policy.Doubt {
	for _, p := range slices.Backward(s.patterns(path.Dir(name))) {
		if !p.matches(name) {
			continue
		}
		if p.negated {
			break
		}
		return &policy.Doubt{
			Kind: policy.MayNotExist, Ref: name,
			Cause:  "Flux does not deploy " + name + ", which " + p.dir + ".sourceignore leaves out",
			Remedy: "change the pattern to deploy the file, or move the file out of the folder", Origin: p.at,
		}
	}
	return nil
}

// matches reports whether the pattern names a file or a directory above it.
func (p pattern) matches(file string) bool {
	name := strings.TrimPrefix(file, p.dir)
	if p.onlyDirs {
		name = path.Dir(name)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(p.glob, name) {
			return true
		}
	}
	return false
}

func (s *sourceIgnore) patterns(dir string) []pattern {
	patterns, done := s.read[dir]
	if done {
		return patterns
	}
	prefix := ""
	if dir != path.Dir(dir) {
		patterns, prefix = slices.Clip(s.patterns(path.Dir(dir))), dir+"/"
	}
	source, err := s.tree.Source(prefix + ".sourceignore")
	if limit, past := errors.AsType[limits.Limit](err); past {
		s.found.Problems = append(s.found.Problems, limit.Problem(filetext.NewSource(prefix+".sourceignore", nil).At(1, 0)))
	} else if err == nil {
		patterns = s.appendPatterns(patterns, prefix, source)
	}
	s.read[dir] = patterns
	return patterns
}

func (s *sourceIgnore) appendPatterns(patterns []pattern, dir string, source *filetext.Source) []pattern {
	plainBraces := strings.NewReplacer("{", `\{`, "}", `\}`)
	number := 0
	for line := range strings.Lines(string(source.Text)) {
		number++
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{dir: dir, at: source.At(number, 0)}
		switch {
		case len(line) > limits.PatternLength.Max:
			s.found.Problems = append(s.found.Problems, limits.PatternLength.Problem(p.at))
			return patterns
		case len(patterns) >= ignorePatterns.Max:
			s.found.Problems = append(s.found.Problems, ignorePatterns.Problem(p.at))
			return patterns
		}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.onlyDirs = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.glob = plainBraces.Replace(strings.TrimPrefix(line, "/"))
		patterns = append(patterns, p)
	}
	return patterns
}
