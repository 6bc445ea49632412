package pulumi

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// The magic strings of Pulumi's format.
const (
	unknownValue    = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	maskedSecret    = "[secret]"
	signatureKey    = "4dabf18193072939515e22adb298388d"
	secretSignature = "1b47061264138c4ac30d75fd1eb44270"
)

// arguments returns what the program asked of a resource, as a map.
func (r *reader) arguments(res resource) *doctree.Node {
	raw := res.state.Get("inputs")
	if res.isExternal() {
		raw = res.state.Get("outputs")
	}
	raw = r.Expect(raw, "a resource's inputs", doctree.Map)
	if raw.Is(doctree.Null) {
		raw = &doctree.Node{Kind: doctree.Map}
	}
	if at, found := r.position(res.state); found {
		raw = raw.Rewrite(func(n *doctree.Node) { n.Span = at })
	}
	_, _, name := res.parts()
	arguments := r.decode(raw, res.state.Scalar("type"), name)
	if urn := res.state.Get("urn"); urn != nil && (arguments.Span.Source == nil || arguments.Span.Source == urn.Span.Source) {
		arguments.Span = urn.Span
	}
	return arguments
}

// decode returns a copy of the value called name, with its unknowns and secrets
// made plain and its bookkeeping dropped. Resources of two types may share a name, so a doubt has ofType too.
func (r *reader) decode(n *doctree.Node, ofType, name string) *doctree.Node {
	if n == nil {
		return nil
	}
	unknown := func(kind policy.DoubtKind, cause, remedy string) *doctree.Node {
		return doctree.NewUnknown(&policy.Doubt{
			Kind: kind, Ref: ofType + "::" + name,
			Cause: name + cause, Remedy: remedy, Origin: n.Span,
		}, n.Span).Keyed(n.Key)
	}
	switch signature := n.Scalar(signatureKey); {
	case n.Is(doctree.String) && n.Text == unknownValue:
		return unknown(policy.AfterApply, " is known only after the update", "build it from plain values, or check the output of pulumi stack export afterwards")
	case signature == secretSignature && n.Get("plaintext").Is(doctree.String):
		text := n.Get("plaintext").Keyed("")
		text.Sensitive = true
		hide(text.Span)
		if plain := r.unpacker.Unpack(&r.Result, text, "a secret"); plain != nil {
			return r.decode(plain, ofType, name).Rewrite(func(n *doctree.Node) { n.Sensitive = true }).Keyed(n.Key)
		}
		return &doctree.Node{Key: n.Key, Span: n.Span}
	case signature == secretSignature, n.Is(doctree.String) && n.Text == maskedSecret:
		hide(n.Span)
		secret := unknown(policy.Unset, " is a secret", "pass the output of: pulumi stack export --show-secrets")
		secret.Sensitive = true
		return secret
	case signature != "":
		return unknown(policy.NotEvaluated, " is an asset or a reference to a resource", "build it from plain values")
	}
	out := *n
	out.Children = nil
	for i, child := range n.Children {
		step := child.Key
		if n.Is(doctree.List) {
			step = strconv.Itoa(i)
		} else if step == "__defaults" {
			continue
		}
		child = r.decode(child, ofType, n.ChildName(name, step))
		if n.Key == "labels" && child.Is(doctree.Unknown) && !child.Sensitive {
			child.Uncertain = child.Unknown // it may turn out to be undefined
		}
		out.Children = append(out.Children, child)
	}
	return &out
}

func hide(at filetext.Span) {
	if at.Source != nil {
		at.Source.Hide(int(at.Line), int(at.Line))
	}
}

// dir is the directory of the document, which is taken to be that of the project.
func (r *reader) dir() string {
	if r.top.Span.Source == nil {
		return "."
	}
	return path.Dir(r.top.Span.Source.File)
}

// position returns the innermost line of the user's own program that led to a resource.
func (r *reader) position(state *doctree.Node) (filetext.Span, bool) {
	for _, frame := range slices.Concat([]*doctree.Node{state}, state.Get("stackTrace").Items()) {
		// It reads project:///index.ts#12,5.
		at, err := url.Parse(frame.Scalar("sourcePosition"))
		if err != nil || at.Scheme != "project" || !isProgram(at.Path) {
			continue
		}
		lineText, _, _ := strings.Cut(at.Fragment, ",")
		line, _ := strconv.Atoi(lineText)
		for _, project := range []string{r.dir(), "."} {
			source, err := r.tree.Source(path.Join(project, strings.TrimPrefix(at.Path, "/")))
			if err == nil && source.Line(line) != nil {
				return source.At(line, 0), true
			}
		}
	}
	return filetext.Span{}, false
}

// isProgram reports whether a file is source code, and not that of a library.
func isProgram(file string) bool {
	return slices.Contains([]string{".ts", ".mts", ".js", ".mjs", ".cjs", ".py", ".go", ".cs", ".fs", ".java"}, path.Ext(file)) &&
		!slices.ContainsFunc(strings.Split(file, "/"), func(dir string) bool {
			return dir == "node_modules" || dir == "site-packages" || dir == "vendor"
		})
}
