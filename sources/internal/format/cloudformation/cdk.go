package cloudformation

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func (t *template) context(doubt *policy.Doubt) input.Context {
	context := input.Context{Namespace: policy.Known("default"), Uncertain: doubt}
	if source := t.root.Span.Source; source != nil {
		context.Origin = source.File
	}
	return context
}

// embedded parses a property that is a text of JSON or YAML, joined around the values that only
// the deploy knows. Those are cut out, so that the rest can be parsed, and put back as unknowns.
func (t *template) embedded(resource *doctree.Node, key string) *doctree.Node {
	written := t.written(resource, key)
	if written == nil {
		return nil
	}
	var text strings.Builder
	var doubts []*policy.Doubt
	for _, part := range t.parts(written) {
		switch {
		case part == nil:
		case !t.afford(len(part.Text), written):
			return doctree.NewUnknown(policy.Malformed, written.Span)
		case part.Is(doctree.Unknown) || part.Sensitive:
			if !part.Is(doctree.Unknown) {
				part = t.unknown(policy.NotEvaluated, resource.Key+"."+key+"["+strconv.Itoa(len(doubts))+"]", written,
					"a NoEcho parameter is part of "+key, "use a parameter that is not NoEcho")
			}
			text.WriteString(holes.Marker(len(doubts)))
			doubts = append(doubts, part.Unknown)
		default:
			text.WriteString(part.Text)
		}
	}
	var faults input.Result
	parsed := t.unpacker.Unpack(&faults, doctree.NewString(text.String(), written.Span), key)
	if len(doubts) == 0 {
		t.Add(faults)
		return parsed
	}
	if !parsed.Is(doctree.List) && !parsed.Is(doctree.Map) {
		return doctree.NewUnknown(doubts[0], written.Span)
	}
	holes.Fill(parsed, doubts)
	return parsed
}

// addManifests reads the objects that the CDK applies with kubectl.
func (t *template) addManifests(resource *doctree.Node, doubt *policy.Doubt) {
	objects := t.Expect(t.embedded(resource, "Manifest"), "Manifest", doctree.List)
	if objects.Is(doctree.Unknown) {
		t.unresolved(objects.Unknown)
	}
	for _, object := range objects.Items() {
		if kind := object.Get("kind"); kind.Is(doctree.Unknown) {
			t.unresolved(kind.Unknown)
		} else {
			t.Documents = append(t.Documents, input.Document{Root: object, Context: t.context(doubt)})
		}
	}
}

func (t *template) unresolved(why *policy.Doubt) {
	if why != policy.Malformed {
		t.Unresolved = append(t.Unresolved, why)
	}
}

// addChart reads a Helm release. Its chart is in a repository or an uploaded asset.
func (t *template) addChart(resource *doctree.Node, doubt *policy.Doubt) {
	release := input.Release{
		Context: t.context(doubt), Name: t.Text(t.name(resource, "Release"), "Release"), At: resource.Span,
		Remote: input.Remote{RemoteChart: cmp.Or(t.Text(t.property(resource, "Chart"), "Chart").String(), resource.Key)},
	}
	release.Origin = "release " + release.Name.String() + " in " + release.Origin
	if namespace := t.Text(t.property(resource, "Namespace"), "Namespace"); !namespace.Is("") {
		release.Namespace = namespace
	}
	repository, chart := t.Text(t.property(resource, "Repository"), "Repository"), t.Text(t.property(resource, "Chart"), "Chart")
	if strings.HasPrefix(repository.Text, "oci://") { // then it is the chart's whole address
		repository, chart = policy.Value{}, repository
	}
	release.Address, release.Version = input.ChartAddress(repository, chart), t.Text(t.property(resource, "Version"), "Version")
	if values := t.Expect(t.embedded(resource, "Values"), "Values", doctree.Map); values != nil {
		release.Values = []*doctree.Node{values}
	}
	t.Releases = append(t.Releases, release)
}
