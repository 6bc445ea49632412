package helm

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// ReadValueFiles returns the documents of a release's values files. One that
// cannot be read could have set anything, so it is an unknown.
func ReadValueFiles(tree *filetext.Tree, release input.Release, result *input.Result) []*doctree.Node {
	var values []*doctree.Node
	size := 0
	for _, name := range release.ValueFiles {
		source, err := tree.SourceFor(name, release.At)
		if release.OptionalValueFiles && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			why := &policy.Doubt{
				Kind: policy.Unreadable, Ref: remote.Shown(name),
				Cause: "the values file " + remote.Shown(name) + " cannot be read", Remedy: "correct its path, or " + PipeRemedy, Origin: release.At,
			}
			values = append(values, doctree.NewUnknown(why, release.At))
			continue
		}
		result.Claims = append(result.Claims, name)
		documents, errs := yamljson.ParseYAML(source)
		size += doctree.CountValues(documents...)
		if size > limits.DocumentValues.Max {
			result.Problems = append(result.Problems, limits.DocumentValues.Problem(source.At(1, 0)))
			return []*doctree.Node{doctree.NewUnknown(policy.Malformed, release.At)}
		}
		for _, document := range documents {
			values = append(values, result.Expect(document, "a values file", doctree.Map))
		}
		for _, err := range errs {
			result.Problems = append(result.Problems, err.Problem())
			values = append(values, doctree.NewUnknown(policy.Malformed, err.Span))
		}
	}
	return values
}

// secrets says where the secrets among a release's values come from.
type secrets struct {
	// declared is set if one is sensitive for another reason than its environment variable.
	declared  bool
	variables []string
}

func (s *secrets) add(value policy.Value) {
	switch {
	case !value.Sensitive:
	case value.FromEnv == "":
		s.declared = true
	case !slices.Contains(s.variables, value.FromEnv):
		s.variables = append(s.variables, value.FromEnv)
	}
}

func (s *secrets) exist() bool { return s.declared || len(s.variables) > 0 }

// title is the [policy.Value.FromEnv] of what a chart makes from them. They are masked together, so it may be from any.
func (s *secrets) title() string {
	if s.declared {
		return ""
	}
	return strings.Join(slices.Sorted(slices.Values(s.variables)), " or ")
}

// An encoder writes a release's values for the engine, with markers for the unknowns.
type encoder struct {
	// mask changes every secret, so that what the secrets reach can be told.
	mask bool

	// unknowns are by the numbers in their markers.
	unknowns []*policy.Doubt
	secrets  secrets
	// anything is set if an unknown could set any value at all.
	anything *policy.Doubt
}

func newEncoder(mask bool, chart string, at filetext.Span) *encoder {
	return &encoder{mask: mask, unknowns: []*policy.Doubt{chance: {
		Kind: policy.AfterApply, Ref: "a random value of " + chart,
		Cause: "the chart makes a value from random numbers or the time", Remedy: "give the chart a fixed value for it", Origin: at,
	}}}
}

// encode adds the name, namespace, versions and values of a release to a request.
func (e *encoder) encode(r request, release input.Release) request {
	r.Name = e.text(release.Name)
	r.Namespace = e.text(release.TemplateNamespace)
	if r.Namespace == "" {
		r.Namespace = cmp.Or(e.text(release.Namespace), release.AssumedNamespace)
	}
	// A masked version would not parse, but Helm's reason must not quote a secret one.
	r.KubeVersion = release.KubeVersion.Text
	e.secrets.add(release.KubeVersion)
	for _, version := range release.APIVersions {
		r.APIVersions = append(r.APIVersions, e.text(version))
	}
	for _, file := range release.Values {
		if file != nil {
			e.anything = cmp.Or(e.anything, file.Unknown, file.Uncertain)
		}
	}
	r.Values = e.node(merged(release.Values...)).AppendJSON(nil)
	for _, set := range release.Set {
		e.anything = cmp.Or(e.anything, set.Name.Unknown)
		e.secrets.add(set.Name)
		value := flagValue(e.node(set.Value))
		if !e.mask || !set.Name.Sensitive {
			r.Set = append(r.Set, flag{set.Name.Text + "=" + value, set.AsString})
		}
	}
	return r
}

// merged lays each values file over those before it.
func merged(files ...*doctree.Node) *doctree.Node {
	values := &doctree.Node{Kind: doctree.Map}
	for _, file := range files {
		if file.Is(doctree.Map) {
			values = doctree.Overlay(values, file)
		}
	}
	return values
}

// text returns a value with a marker in each hole.
func (e *encoder) text(value policy.Value) string {
	e.secrets.add(value)
	hides := value.Sensitive && e.mask
	if hides && value.IsKnown() {
		return masked(value.Text)
	}
	var text strings.Builder
	for part := &value; part != nil; part = part.Rest {
		if hides && part.Text != "" {
			text.WriteString(masked(part.Text))
		} else {
			text.WriteString(part.Text)
		}
		if part.IsKnown() {
			break
		}
		text.WriteString(e.marker(part.Unknown))
	}
	return text.String()
}

func (e *encoder) marker(why *policy.Doubt) string {
	e.unknowns = append(e.unknowns, why)
	return holes.Marker(len(e.unknowns) - 1)
}

// masked returns another value of the same type.
func masked(text string) string {
	switch {
	case text == "true":
		return "false"
	case text == "false":
		return "true"
	case text == "7":
		return "8"
	case text != "" && strings.Trim(text, "0123456789.e+-") == "":
		return "7"
	}
	return "kvwmasked"
}

// node returns a copy of n in which all is known.
func (e *encoder) node(n *doctree.Node) *doctree.Node {
	if n == nil {
		return &doctree.Node{}
	}
	// A longer text is a script or a configuration file, whose variables are its own.
	if n.Kind == doctree.String && strings.Contains(n.Text, "${") && !strings.ContainsAny(n.Text, " \n") {
		n = doctree.Placeholders(n)
	}
	e.secrets.add(n.Value())
	known := &doctree.Node{Kind: n.Kind, Key: n.Key}
	switch {
	case n.Uncertain != nil || n.Kind == doctree.List && n.Unknown != nil:
		known.Kind, known.Text = doctree.String, e.marker(cmp.Or(n.Unknown, n.Uncertain))
	case n.Kind == doctree.Unknown:
		known.Kind, known.Text = doctree.String, e.text(n.Value())
	case n.Kind == doctree.List || n.Kind == doctree.Map:
		for _, child := range n.Children {
			// A template can print a collection's keys and length too, so a secret one is masked by leaving out its items.
			// They are encoded all the same, which keeps the numbers of the later unknowns.
			item := e.node(child)
			if !e.mask || !n.Sensitive || !child.Sensitive {
				known.Children = append(known.Children, item)
			}
		}
		if n.Unknown != nil {
			known.Children = append(known.Children, &doctree.Node{Key: e.marker(n.Unknown)})
		}
	default:
		known.Text = e.text(n.Value())
	}
	return known
}

// flagValue writes a value as it stands after the "=" of a --set.
func flagValue(n *doctree.Node) string {
	switch n.Kind {
	case doctree.Null:
		return "null"
	case doctree.List:
		items := make([]string, len(n.Children))
		for i, item := range n.Children {
			items[i] = flagValue(item)
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	// What is known of an unknown may end in the middle of a list or of a pair.
	switch prefix, unknown, rest, found := holes.Cut(n.Text); {
	case found && strings.ContainsAny(prefix, `{,\`):
		return holes.Marker(unknown)
	case found && strings.ContainsAny(rest, `{},\`):
		return prefix + holes.Marker(unknown)
	}
	return n.Text
}
