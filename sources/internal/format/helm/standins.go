package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

// chance is the number of the unknown that stands for random and time functions.
const chance = 0

// numberMarker is the stand-in by which an unknown number is recognised.
func numberMarker(unknown int) int { return 1237 + unknown }

// A trial puts values in the place of the unknowns for one run of the engine,
// and notes which other values could give another result.
type trial struct {
	chart    *chart.Chart
	picks    picks
	prefixes map[int]string
	standIns map[choice][]string
	// switches holds those of the stand-ins that may decide a branch.
	switches map[choice][]string
	// numbers holds the unknowns whose [numberMarker] may be in use.
	numbers map[int]bool
	// shortened holds the unknowns that are in a text which was cut to a length.
	shortened map[int]bool
}

func newTrial(c *chart.Chart, chosen picks) *trial {
	return &trial{
		chart: c, picks: chosen, prefixes: map[int]string{}, standIns: map[choice][]string{}, switches: map[choice][]string{},
		numbers: map[int]bool{}, shortened: map[int]bool{},
	}
}

func (t *trial) suggest(c choice, values ...any) { addStandIns(t.standIns, c, values) }

func addStandIns(to map[choice][]string, c choice, values []any) {
	for _, value := range values {
		text, err := json.Marshal(value)
		if err == nil && !slices.Contains(to[c], string(text)) {
			to[c] = append(to[c], string(text))
		}
	}
}

// choose returns the value that was picked for an unknown, or else the first.
func (t *trial) choose(unknown int, first any, others ...any) any {
	t.suggest(choice{Unknown: unknown}, others...)
	var picked any
	if json.Unmarshal([]byte(t.picks[choice{Unknown: unknown}]), &picked) == nil {
		return picked
	}
	return first
}

// fillText fills in a string that is never empty: a release's name or namespace, or one that goes on after an unknown.
func (t *trial) fillText(text string) string {
	prefix, unknown, rest, found := holes.Cut(text)
	if !found {
		return text
	}
	t.prefixes[unknown] = prefix
	return fmt.Sprint(t.choose(unknown, prefix+holes.Marker(unknown), prefix+holes.OtherMarker(unknown))) + t.fillText(rest)
}

func (t *trial) fillMap(values, defaults map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		values[key] = t.fill(key, values[key], defaults[key])
	}
}

// fill returns value with stand-ins for its unknowns. The chart's default for
// the same key tells which type an unknown has.
func (t *trial) fill(key string, value, byDefault any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = t.fill("", value[i], nil)
		}
	case map[string]any:
		defaults, _ := byDefault.(map[string]any)
		for member := range value {
			if _, unknown, _, open := holes.Cut(member); open {
				delete(value, member)
				t.fillMap(value, defaults)
				maps.Copy(value, t.moreMembers(unknown, key, defaults))
				return value
			}
		}
		t.fillMap(value, defaults)
	case string:
		prefix, unknown, rest, found := holes.Cut(value)
		if found && rest == "" {
			return t.standIn(unknown, prefix, key, byDefault)
		}
		return t.fillText(value)
	}
	return value
}

func (t *trial) standIn(unknown int, prefix, key string, byDefault any) any {
	t.prefixes[unknown] = prefix
	first, second := prefix+holes.Marker(unknown), prefix+holes.OtherMarker(unknown)
	if prefix != "" {
		return t.choose(unknown, first, second)
	}
	switch byDefault := byDefault.(type) {
	case bool:
		t.suggestSwitch(choice{Unknown: unknown}, false)
		return t.choose(unknown, true)
	case float64:
		t.numbers[unknown] = true
		t.switchIfTested(unknown, key, 0)
		return t.choose(unknown, 1.0, numberMarker(unknown), byDefault, 0)
	case []any:
		t.switchIfTested(unknown, key, []any{first})
		return t.choose(unknown, []any{}, []any{first}, []any{map[string]any{first: first}})
	case map[string]any:
		return t.moreMembers(unknown, key, byDefault)
	case string:
		t.switchIfTested(unknown, key, "")
		return t.choose(unknown, first, second, byDefault, "")
	}
	t.switchIfTested(unknown, key, "")
	return t.choose(unknown, first, second, "")
}

// moreMembers returns stand-ins for the unknown members of a map. That works for
// one that is copied out whole, such as podLabels, but not for one whose members
// the chart knows by name.
func (t *trial) moreMembers(unknown int, key string, defaults map[string]any) map[string]any {
	if len(defaults) > 0 || mentions(t.chart, "."+key+".") {
		t.standIns[choice{Unknown: unknown}] = nil
		return map[string]any{}
	}
	t.switchIfTested(unknown, key, map[string]any{})
	members, _ := t.choose(unknown, map[string]any{holes.Marker(unknown): holes.Marker(unknown)}, map[string]any{}).(map[string]any)
	return members
}

func mentions(c *chart.Chart, text string) bool {
	return slices.ContainsFunc(c.Templates, func(f *common.File) bool { return bytes.Contains(f.Data, []byte(text)) }) ||
		slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return mentions(subchart, text) })
}
