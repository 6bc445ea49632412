package helm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A switch is a stand-in that may decide a branch: false, a value that the unknown is compared with, or an empty one that
// a condition tests. A branch may need several at once, as "if and (not .Values.a) .Values.b (not .Values.c)" does.

// maxCombinations is enough for five booleans. Past it the release is listed as not checked in full.
const maxCombinations = 32

// suggestSwitch is [trial.suggest] for values that are switches.
func (t *trial) suggestSwitch(c choice, values ...any) {
	t.suggest(c, values...)
	addStandIns(t.switches, c, values)
}

// switchIfTested takes the stand-in for which "if" gives the other answer. It is a switch if a condition may test the unknown's key.
func (t *trial) switchIfTested(unknown int, key string, opposite any) {
	if key != "" && isTested(t.chart, key) {
		addStandIns(t.switches, choice{Unknown: unknown}, []any{opposite})
	}
}

// testingWords finds the words by which an action tests a value, or hands it to a variable or a named template that may.
var testingWords = lazy.Regexp(`\b(?:if|with|and|or|not|empty|ternary|include|template)\b|\$\w+\s*:?=`)

func isTested(c *chart.Chart, key string) bool {
	for _, file := range c.Templates {
		// A key is written as a field, or in quotes for index, get and dig.
		if followsTest(file.Data, "."+key) || followsTest(file.Data, `"`+key+`"`) {
			return true
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return isTested(subchart, key) })
}

// followsTest reports whether some action of a template has a text after one of the testing words.
func followsTest(template []byte, text string) bool {
	pieces := bytes.Split(template, []byte(text))
	return slices.ContainsFunc(pieces[:len(pieces)-1], func(before []byte) bool {
		action := before[max(bytes.LastIndex(before, []byte("{{")), 0):]
		return testingWords().Match(action)
	})
}

func (x *exploration) learnSwitches(found map[choice][]string) {
	for c, standIns := range found {
		for _, standIn := range standIns {
			if !slices.Contains(x.switches[c], standIn) && standIn != x.base[c] {
				x.switches[c] = append(x.switches[c], standIn)
			}
		}
	}
}

// combinations returns each way to set the switches. It reports false if there are too many.
func (x *exploration) combinations() ([]attempt, bool) {
	all := []attempt{{picks: x.base}}
	for _, c := range slices.SortedFunc(maps.Keys(x.switches), compareChoices) {
		if len(all)*(1+len(x.switches[c])) > maxCombinations {
			return nil, len(x.switches) == 1 // whose values have each been tried
		}
		for _, shorter := range slices.Clone(all) {
			for _, standIn := range x.switches[c] {
				next := attempt{maps.Clone(shorter.picks), c}
				next.picks[c] = standIn
				all = append(all, next)
			}
		}
	}
	return all, true
}

// combine renders each combination that has not been rendered, and reports whether that was all of them.
func (x *exploration) combine(ctx context.Context) bool {
	for {
		all, isFew := x.combinations()
		if !isFew {
			return false
		}
		// A rendering may reach a branch that suggests more stand-ins and switches.
		all = slices.DeleteFunc(append(all, x.untried...), func(next attempt) bool { return x.tried[fmt.Sprint(next.picks)] })
		if len(all) == 0 {
			return true
		}
		for i, next := range all {
			if !x.canAfford(ctx, len(all)-i) {
				return false
			}
			x.compare(ctx, next.picks, x.values.unknowns[next.added.Unknown])
		}
	}
}

func compareChoices(a, b choice) int {
	return cmp.Or(a.Unknown-b.Unknown, cmp.Compare(a.Call, b.Call))
}

// untriedCombinations is the doubt of a release for which [exploration.combine] gave up.
func untriedCombinations(origin string, at policy.Locator) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: "the unknown values of " + origin, Origin: at,
		Cause:  origin + " branches on too many unknown values for each combination of them to be tried",
		Remedy: "give some of the values, or " + PipeRemedy,
	}
}
