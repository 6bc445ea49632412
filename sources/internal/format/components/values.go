package components

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// mostLayers bounds the work of merging, since each layer copies what it changes.
const mostLayers = 1000

// userValues merges a release's values and settings as Helm does, or returns an unknown that could set any value.
func userValues(release input.Release) (*doctree.Node, *policy.Doubt) {
	if len(release.Values)+len(release.Set) > mostLayers {
		return nil, &policy.Doubt{
			Kind: policy.PastLimit, Ref: "the values of release " + release.Name.String(),
			Cause: fmt.Sprintf("the release has more than %d values files and settings", mostLayers), Remedy: pipeRemedy, Origin: release.At,
		}
	}
	if release.NoDefaults {
		return nil, &policy.Doubt{
			Kind: policy.Remote, Ref: "the default values of release " + release.Name.String(),
			Cause: "the release takes its default values from other files of the chart", Remedy: cmp.Or(release.Remedy, pipeRemedy), Origin: release.At,
		}
	}
	values := &doctree.Node{Kind: doctree.Map, Span: release.At}
	for _, layer := range release.Values {
		if layer != nil && cmp.Or(layer.Unknown, layer.Uncertain) != nil {
			return nil, cmp.Or(layer.Unknown, layer.Uncertain)
		}
		if layer.Is(doctree.Map) {
			values = doctree.Overlay(values, layer)
		}
	}
	for _, setting := range release.Set {
		layer, open := parseSetting(setting)
		if open != nil {
			return nil, open
		}
		values = set(values, layer, strings.Contains(setting.Name.Text, "["))
	}
	return values, nil
}

// Helm fills a list up to the index that is set.
var hugeIndex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[+0]*\d{3}`) })

// parseSetting returns the values that one --set gives.
func parseSetting(setting input.Setting) (*doctree.Node, *policy.Doubt) {
	if !setting.Name.IsKnown() {
		return nil, setting.Name.Unknown
	}
	// What is not a known scalar takes the place of this text afterwards.
	const whole = "\x00"
	value, text := setting.Value, whole
	if value.Is(doctree.Null) {
		text = "null"
	} else if value.FirstUnknown() == nil && !value.Is(doctree.List) && !value.Is(doctree.Map) {
		text = value.Text
	}
	parse, line := strvals.Parse, setting.Name.Text+"="+text
	if setting.AsString {
		parse = strvals.ParseString
	}
	// Helm's reason is left out, since it may quote a secret.
	malformed := &policy.Doubt{
		Kind: policy.Invalid, Ref: setting.Name.String(),
		Cause: "Helm cannot parse the setting " + setting.Name.String(), Remedy: `write a comma in its value as \,`, Origin: setting.Name.Origin,
	}
	if hugeIndex().MatchString(line) {
		return nil, malformed
	}
	parsed, err := parse(line)
	if err != nil {
		return nil, malformed
	}
	var convert func(from any) *doctree.Node
	convert = func(from any) *doctree.Node {
		n := &doctree.Node{Span: value.Span, Sensitive: setting.Name.Sensitive, FromEnv: cmp.Or(setting.Name.FromEnv, value.FromEnv)}
		switch from := from.(type) {
		case map[string]any:
			n.Kind = doctree.Map
			for _, key := range slices.Sorted(maps.Keys(from)) {
				n.Children = append(n.Children, convert(from[key]).Keyed(key))
			}
			n.Sensitive = n.Sensitive || value.Sensitive && strings.Contains(text, "=") // the value may have made keys
			return n
		case []any:
			n.Kind = doctree.List
			for _, item := range from {
				n.Children = append(n.Children, convert(item))
			}
		case string:
			if from == whole {
				return value
			}
			n.Kind, n.Text = doctree.String, from
		case bool:
			n.Kind, n.Text = doctree.Bool, fmt.Sprint(from)
		case int64:
			n.Kind, n.Text = doctree.Number, fmt.Sprint(from)
		}
		n.Sensitive = n.Sensitive || value.Sensitive
		return n
	}
	return convert(parsed), nil
}

// set lays one setting over values. Unlike a values file, one whose name has an index changes a list in place.
func set(base, top *doctree.Node, indexed bool) *doctree.Node {
	switch {
	case !indexed:
		return doctree.Overlay(base, top)
	case top.Is(doctree.Map) && base.Is(doctree.Map):
		for _, member := range top.Children {
			base = base.With(set(base.Get(member.Key), member, true), member.Key)
		}
		return base
	case top.Is(doctree.List) && base.Is(doctree.List):
		merged := *base
		merged.Children = slices.Clone(base.Children)
		for i, item := range top.Children {
			if i >= len(merged.Children) {
				merged.Children = append(merged.Children, item)
			} else if !item.Is(doctree.Null) {
				merged.Children[i] = set(merged.Children[i], item, true)
			}
		}
		return &merged
	case base.Is(doctree.Unknown) && top.Is(doctree.List):
		return base
	}
	return doctree.Overlay(base, top)
}
