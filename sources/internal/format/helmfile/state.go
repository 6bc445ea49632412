package helmfile

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A state is one helmfile in one environment.
type state struct {
	*reader
	environment string
	// dir is what its paths are relative to, also those in its bases.
	dir string
	// The values that templates see are these three, each over the one before.
	defaults, own, given *doctree.Node
	// top is the whole helmfile, once it is loaded.
	top *doctree.Node
}

func merge(layers ...*doctree.Node) *doctree.Node {
	merged := &doctree.Node{Kind: doctree.Map}
	for _, layer := range layers {
		if layer.Is(doctree.Map) {
			merged = doctree.Overlay(merged, layer)
		}
	}
	return merged
}

func (s *state) values() *doctree.Node { return merge(s.defaults, s.own, s.given) }

// data returns what a template sees. release is nil outside one.
func (s *state) data(release *doctree.Node) *doctree.Node {
	text := func(text string) *doctree.Node { return doctree.NewString(text, filetext.Span{}) }
	values := s.values()
	data := merge().With(values, "Values").With(values, "StateValues").With(text(s.top.Scalar("namespace")), "Namespace")
	data = data.With(values, "Environment", "Values").With(text(s.environment), "Environment", "Name")
	data = data.With(text(s.top.Scalar("environments", s.environment, "kubeContext")), "Environment", "KubeContext")
	if release == nil {
		return data
	}
	for field, key := range map[string]string{"Name": "name", "Namespace": "namespace", "Chart": "chart", "Version": "version", "KubeContext": "kubeContext"} {
		data = data.With(text(release.Scalar(key)), "Release", field)
	}
	return data.With(merge(s.top.Get("commonLabels"), release.Get("labels")), "Release", "Labels")
}

// parts cuts a file at its "---" lines. Each part is rendered with the values of those before it.
func parts(source *filetext.Source) (all []text) {
	part := text{Source: source}
	number := 0
	for line := range bytes.Lines(source.Text) {
		number++
		if string(bytes.TrimSpace(line)) == "---" && line[0] == '-' {
			all, part = append(all, part), text{Source: source, linesBefore: number}
			continue
		}
		part.lines = append(part.lines, string(line))
	}
	return append(all, part)
}

// load returns a helmfile or a base with its own bases, and takes up its values. A later part replaces the lists of an earlier one.
func (s *state) load(source *filetext.Source, level int) (top *doctree.Node, isRead bool) {
	if level > depth.Max {
		s.stop(depth, source.At(1, 0))
		return nil, false
	}
	for _, part := range parts(source) {
		layer, isRead := s.readPart(part)
		if !isRead {
			return nil, false
		}
		var bases *doctree.Node
		for _, written := range s.found.Expect(layer.Get("bases"), "bases", doctree.List).Items() {
			sources, isFound := s.sources(written, written.Span)
			if !isFound || len(sources) != 1 {
				return nil, false
			}
			s.found.Claims = append(s.found.Claims, sources[0].File)
			base, isRead := s.load(sources[0], level+1)
			if !isRead {
				return nil, false
			}
			bases = extend(bases, base)
		}
		if !s.takeValues(layer) {
			return nil, false
		}
		top = merge(top, extend(bases, layer))
	}
	return top, true
}

// extend lays one map over another, and joins the lists at their top. That is how bases and inherit work.
func extend(base, top *doctree.Node) *doctree.Node {
	merged := merge(base, top)
	for _, member := range top.Items() {
		if below := base.Get(member.Key); below.Is(doctree.List) && member.Is(doctree.List) {
			joined := *member
			joined.Children = slices.Concat(below.Children, member.Children)
			merged = merged.With(&joined, member.Key)
		}
	}
	return merged
}

// environmentsBlock finds the environments in a part that is yet to be rendered.
var environmentsBlock = lazy.Regexp(`(?m)^environments:.*\n(?:(?:[ \t#].*)?\n)*`)

// readPart renders and parses one part.
func (s *state) readPart(part text) (*doctree.Node, bool) {
	whole := part.String()
	// Before version 1, a part could use the environments that it declares itself.
	if at := environmentsBlock().FindStringIndex(whole); at != nil && strings.Contains(whole[at[1]:], "{{") {
		first, count := strings.Count(whole[:at[0]], "\n"), strings.Count(whole[at[0]:at[1]], "\n")
		block := text{Source: part.Source, linesBefore: part.linesBefore + first, lines: part.lines[first : first+count]}
		if declared, fault := s.render(block, s.data(nil)); fault == nil && !s.takeValues(declared) {
			return nil, false
		}
	}
	layer, fault := s.render(part, s.data(nil))
	// Since version 1 only a .gotmpl file is a template. Any other may hold the templates of its releases.
	if fault != nil && path.Ext(part.File) != ".gotmpl" {
		if plain, plainFault := s.parse(part, whole); plainFault == nil && !hasTemplateKey(plain) {
			layer, fault = plain, nil
		}
	}
	if fault != nil {
		s.report(fault)
		return nil, false
	}
	layer = s.found.Expect(layer, "a helmfile", doctree.Map)
	return layer, !layer.Is(doctree.Unknown)
}

// hasTemplateKey reports whether YAML has taken a {{ }} for a map.
func hasTemplateKey(n *doctree.Node) (found bool) {
	n.Walk(func(n *doctree.Node) {
		found = found || n.Is(doctree.Map) && strings.Contains(string(n.Span.Source.Line(int(n.Span.Line))), ": {{")
	})
	return found
}

// takeValues adds the values of a part, and reports whether they could all be read.
func (s *state) takeValues(layer *doctree.Node) bool {
	for _, declared := range s.found.Expect(layer.Get("environments"), "environments", doctree.Map).Items() {
		if !slices.Contains(s.names, declared.Key) && len(s.names) <= environments.Max {
			s.names = append(s.names, declared.Key)
		}
	}
	defaults, hasDefaults := s.layers(layer.Get("values"), s.data(nil), false)
	s.defaults = merge(append([]*doctree.Node{s.defaults}, defaults...)...)

	declared := layer.Get("environments", s.environment)
	isOptional := isLenient(declared, layer)
	hasValues := true
	for _, entry := range declared.Get("values").Items() { // a template sees the values before it
		values, isRead := s.layer(entry, s.data(nil), isOptional)
		s.own, hasValues = merge(append([]*doctree.Node{s.own}, values...)...), hasValues && isRead
	}
	secrets, hasSecrets := s.secrets(declared.Get("secrets"), isOptional)
	s.own = merge(append([]*doctree.Node{s.own}, secrets...)...)
	return hasDefaults && hasValues && hasSecrets
}

// isLenient reports whether the first of some blocks that has a missingFileHandler lets a file be missing.
func isLenient(blocks ...*doctree.Node) bool {
	var handler string
	for _, block := range blocks {
		handler = cmp.Or(handler, block.Scalar("missingFileHandler"))
	}
	return handler != "" && handler != "Error"
}

// layers reads a list of values, and reports whether it could read all.
func (s *state) layers(list, data *doctree.Node, isOptional bool) (layers []*doctree.Node, areRead bool) {
	areRead = true
	for _, entry := range s.found.Expect(list, "values", doctree.List).Items() {
		values, isRead := s.layer(entry, data, isOptional)
		layers, areRead = append(layers, values...), areRead && isRead
	}
	return layers, areRead
}

// layer reads one entry of such a list: a map, or the path of some files.
func (s *state) layer(entry, data *doctree.Node, isOptional bool) (layers []*doctree.Node, isRead bool) {
	if entry.Is(doctree.Map) || entry.Is(doctree.Null) {
		return []*doctree.Node{entry}, true
	}
	if isOptional && !hasHole(entry.Text) && !isRemote(entry.Text) && len(s.find(entry.Text)) == 0 {
		return nil, true
	}
	sources, isRead := s.sources(entry, entry.Span)
	for _, source := range sources {
		s.found.Claims = append(s.found.Claims, source.File)
		whole := text{Source: source, lines: slices.Collect(strings.Lines(string(source.Text)))}
		var values *doctree.Node
		var fault *fault
		if path.Ext(source.File) == ".gotmpl" {
			values, fault = s.render(whole, data)
		} else {
			values, fault = s.parse(whole, whole.String())
		}
		if fault != nil {
			s.report(fault)
		}
		isMap := !s.found.Expect(values, "a values file", doctree.Map).Is(doctree.Unknown)
		layers, isRead = append(layers, values), isRead && fault == nil && isMap
	}
	return layers, isRead
}

// secrets reads files that SOPS has encrypted. Their keys are in the clear, and each value is a hole.
func (s *state) secrets(list *doctree.Node, isOptional bool) (layers []*doctree.Node, areRead bool) {
	files, areRead := s.layers(list, s.data(nil), isOptional)
	for _, values := range files {
		if !values.Is(doctree.Map) {
			continue
		}
		values.Span.Source.HideAll()
		hole := s.hole("the secrets in "+values.Span.Source.File, list.Span)
		values = values.Rewrite(func(n *doctree.Node) {
			n.Children = slices.DeleteFunc(n.Children, func(member *doctree.Node) bool { return member.Key == "sops" })
			if !n.Is(doctree.Map) && !n.Is(doctree.List) {
				n.Kind, n.Text = doctree.String, hole
			}
		})
		layers = append(layers, values)
	}
	return layers, areRead
}

func isRemote(written string) bool {
	return strings.Contains(written, "://") || strings.Contains(written, "::")
}

// find returns what a path or a glob names.
func (s *state) find(written string) []string {
	if written == "" || path.IsAbs(written) || strings.Count(written, "*") > 3 {
		return nil
	}
	name := path.Join(s.dir, written)
	if _, err := fs.Stat(s.tree.FS, name); err == nil {
		return []string{name}
	}
	found, _ := fs.Glob(s.tree.FS, name) // a malformed pattern matches nothing
	return found
}

// sources opens the files that a path names. If it cannot, it says so.
func (s *state) sources(written *doctree.Node, at filetext.Span) (sources []*filetext.Source, areFound bool) {
	name := written.Scalar()
	switch {
	case hasHole(name):
		s.leaveUnchecked(policy.Unset, "a path depends on "+s.nameOfHole(name), at)
		return nil, false
	case isRemote(name):
		at.HideSecret(name)
		s.leaveUnchecked(policy.Remote, "it includes a file from another repository", at)
		return nil, false
	}
	for _, found := range s.find(name) {
		if source, err := s.tree.Source(found); err == nil && s.spend(at) {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 && s.steps <= evaluation.Max {
		s.leaveUnchecked(policy.Unreadable, remote.Redact(name)+" cannot be read", at)
	}
	return sources, len(sources) > 0
}
