package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

var (
	includes  = limits.Limit{Name: "kustomization includes", Max: 10_000, Unit: "files and directories"}
	inputSize = limits.Limit{Name: "kustomization size", Max: 128 << 20, Unit: "bytes"}
)

// A plan copies an overlay, and all that it includes, into a made-up file system.
//
// The library clones and fetches whatever looks like a URL, in a dozen fields. So
// it is never shown a path that a user wrote: each kustomization is written anew,
// from the fields that we know, with names that we made up.
type plan struct {
	tree *filetext.Tree
	// top is the directory that is being built.
	top     string
	request request
	// originals holds what each made-up name stands for, by its number.
	originals []filetext.Span
	layers    []*layer
	charts    charts
	result    input.Result

	// These count what has been included so far: paths, bytes, YAML values and Kubernetes objects.
	references, size, values, objects int
	// past is set once a limit is passed; nothing more is read.
	past bool
	// needsSchemas keeps those of CustomResourceDefinitions in the build.
	needsSchemas bool
	// hasFailed is set if the library refused the build.
	hasFailed bool
	// partial is set once objects were left out, so that a patch may lack its target.
	partial bool
	// configMaps are the names of those that a generator may merge into.
	configMaps map[string]bool
}

// A scope is one inclusion of one kustomization.
type scope struct {
	*plan
	dir string
	// above holds the directories that led here, this one last.
	above []string
	// namespace is that of the nearest kustomization on the way here that sets one. It may be nil.
	namespace *doctree.Node
	// doubt is set if something that changes objects had to be left out.
	doubt *policy.Doubt
}

var madeUpName = lazy.Regexp(`(?:\.\.)?[/\\]?included-(\d+)`)

// newName returns a made-up name, as seen from any made-up directory.
func (p *plan) newName(original filetext.Span) string {
	p.originals = append(p.originals, original)
	return fmt.Sprintf("../included-%d", len(p.originals)-1)
}

func (p *plan) write(name string, data []byte, mark string) {
	p.request.Files = append(p.request.Files, file{Name: strings.TrimPrefix(name, "../"), Data: data, Mark: mark})
	p.size += len(data)
}

// addFile adds a file and returns its made-up name.
func (p *plan) addFile(original filetext.Span, data []byte, mark string) string {
	name := p.newName(original)
	p.write(name, data, mark)
	return name
}

// withinLimits reports whether one more thing may be included.
func (p *plan) withinLimits(at *doctree.Node) bool {
	switch {
	case p.references > includes.Max:
		p.refuse(includes, at)
	case p.size > inputSize.Max:
		p.refuse(inputSize, at)
	case p.values > limits.DocumentValues.Max:
		p.refuse(limits.DocumentValues, at)
	}
	return !p.past
}

// hasRoomFor reports whether a file may be included, before any of it is read.
func (p *plan) hasRoomFor(file fs.FileInfo, at *doctree.Node) bool {
	if file.Size() > int64(inputSize.Max-p.size) {
		p.refuse(inputSize, at)
	}
	return p.withinLimits(at)
}

func (p *plan) refuse(limit limits.Limit, at policy.Locator) {
	if !p.past {
		p.result.Problems = append(p.result.Problems, limit.Problem(at))
	}
	p.past = true
}

func (p *plan) pipeRemedy(flags string) string {
	return "pipe in the built manifests: kustomize build " + flags + policy.ShellWord(p.top) + " | fargatelint check INFRA_DIR -"
}

// unresolved records something that has to be left out. Its cause is ref followed by predicate:
// "base/gone.yaml" and "does not exist".
func (p *plan) unresolved(kind policy.DoubtKind, at *doctree.Node, ref, predicate string) *policy.Doubt {
	why := &policy.Doubt{Kind: kind, Ref: ref, Cause: ref + " " + predicate, Remedy: p.pipeRemedy(""), Origin: at}
	p.result.Unresolved = append(p.result.Unresolved, why)
	return why
}

// unreadable records a path that leads to nothing that can be read. The doubt refers to name, the path
// in the repository, because two overlays that both list patch.yaml mean different files.
func (p *plan) unreadable(written *doctree.Node, name, predicate string) *policy.Doubt {
	why := p.unresolved(policy.Unreadable, written, shown(written), predicate)
	if !written.Sensitive {
		why.Ref = failure.OneLine(remote.Shown(name))
	}
	return why
}

// shown returns a path as written, without the parts of a URL that may hold a token.
func shown(written *doctree.Node) string {
	return failure.OneLine(remote.Redact(written.Value().String()))
}

// resolve returns the name in the tree of a path that the kustomization holds. kind is what it is if it is remote.
func (s *scope) resolve(written *doctree.Node, kind remote.Kind) (string, fs.FileInfo, *policy.Doubt) {
	s.references++
	if !s.withinLimits(written) {
		return "", nil, policy.Malformed
	}
	if !written.Is(doctree.String) || written.Text == "" {
		s.result.Invalidf(written, "give a path", "a path in a kustomization is empty, or not a string")
		return "", nil, policy.Malformed
	}
	name := path.Join(s.dir, written.Text)
	if s.isRemote(written) {
		var why *policy.Doubt
		name, why = s.fetch(written, kind)
		if why != nil {
			return "", nil, why
		}
	}
	info, err := fs.Stat(s.tree.FS, name)
	switch {
	case path.IsAbs(written.Text) || errors.Is(err, failure.ErrOutside):
		return "", nil, s.unreadable(written, name, "is outside the repository, and is not read")
	case errors.Is(err, fs.ErrNotExist):
		why := s.unreadable(written, name, "does not exist")
		why.Remedy = "correct the path, or generate the file before the check"
		return "", nil, why
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		return "", nil, s.unreadable(written, name, "cannot be read")
	}
	s.result.Claims = append(s.result.Claims, name)
	if !info.IsDir() && !s.hasRoomFor(info, written) {
		return "", nil, policy.Malformed
	}
	return name, info, nil
}

// A text is YAML from a file or from a string in a kustomization.
type text struct {
	data      []byte
	documents []*doctree.Node
	at        filetext.Span
}

// read returns the file that a path in the kustomization names.
func (s *scope) read(written *doctree.Node) (text, *policy.Doubt) {
	name, _, why := s.resolve(written, remote.File)
	if why != nil {
		return text{}, why
	}
	return s.readFile(name, written, yamljson.Shared)
}

func (p *plan) readFile(name string, written *doctree.Node, parse func(*filetext.Source) yamljson.Parsed) (text, *policy.Doubt) {
	source, err := p.tree.SourceFor(name, written.Span)
	if limit, past := errors.AsType[limits.Limit](err); past {
		p.refuse(limit, written)
		return text{}, policy.Malformed
	} else if err != nil {
		return text{}, p.unresolved(policy.Unreadable, written, remote.Shown(name), "cannot be read as a file")
	}
	parsed := parse(source)
	return p.checked(text{parsed.Text, parsed.Documents, source.At(1, 0)}, parsed.Errors)
}

func (p *plan) parseResources(source *filetext.Source) yamljson.Parsed {
	if p.needsSchemas {
		return yamljson.Shared(source)
	}
	return yamljson.SharedWithoutSchemas(source)
}

func (p *plan) readInline(holder *doctree.Node) (text, *policy.Doubt) {
	if !p.withinLimits(holder) {
		return text{}, policy.Malformed
	}
	documents, errs := parseInline(holder)
	return p.checked(text{[]byte(holder.Text), documents, holder.Span}, errs)
}

// checked lets a text through only if it parsed within the limits, since Kustomize has none.
func (p *plan) checked(t text, errs []*yamljson.SyntaxError) (text, *policy.Doubt) {
	p.values += doctree.CountValues(t.documents...)
	if len(errs) == 0 {
		return t, nil
	}
	if limit, past := errors.AsType[limits.Limit](errs[0]); past {
		p.refuse(limit, errs[0].Span)
	} else if strings.Contains(string(t.data), "{{") {
		return text{}, p.unresolved(policy.Placeholder, &doctree.Node{Span: errs[0].Span}, t.at.Locate().File, "is a template, not YAML")
	} else {
		for _, err := range errs {
			problem := err.Problem()
			if t.at.Source != nil && remote.IsFetched(t.at.Source.File) {
				problem = remote.Place(problem, t.at)
			}
			p.result.Problems = append(p.result.Problems, problem)
		}
	}
	return text{}, policy.Malformed
}

// load returns the kustomization of a directory.
func (p *plan) load(dir string, written *doctree.Node) (*doctree.Node, *policy.Doubt) {
	name := FileIn(p.tree, dir)
	if name == "" {
		return nil, p.unresolved(policy.NotRendered, written, remote.Shown(dir), "has no kustomization file")
	}
	p.result.Claims = append(p.result.Claims, dir, name)
	t, why := p.readFile(name, written, yamljson.Shared)
	switch {
	case why != nil:
		return nil, why
	case len(t.documents) == 0:
		return &doctree.Node{Kind: doctree.Map, Span: t.at}, nil
	case !t.documents[0].Is(doctree.Map):
		p.result.Invalidf(t.documents[0], "write fields such as resources:", "a kustomization must be a map, not %v", t.documents[0].Kind)
		return nil, policy.Malformed
	}
	return t.documents[0], nil
}

// enter returns the scope of a directory that s includes, and its kustomization.
func (s *scope) enter(dir string, written *doctree.Node) (*scope, *doctree.Node, *policy.Doubt) {
	if slices.Contains(s.above, dir) {
		s.result.Invalidf(written, "remove one of the references", "kustomizations include each other: %s -> %s", strings.Join(s.above, " -> "), dir)
		return nil, nil, policy.Malformed
	}
	if len(s.above) >= limits.Nesting.Max {
		s.refuse(limits.Nesting, written)
		return nil, nil, policy.Malformed
	}
	k, why := s.load(dir, written)
	return &scope{plan: s.plan, dir: dir, above: append(slices.Clip(s.above), dir), namespace: s.namespace}, k, why
}
