package helm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// supplyValues is for a chart that failed to render, and that a pipeline may give more values than we have.
// It makes unknown one absent value after another, and keeps each with which the chart gets further.
// It returns the exploration that renders, or else x and its failure.
func (x *exploration) supplyValues(ctx context.Context, release input.Release, failure error) (*exploration, error) {
	current, stopsAt, trials := x, failure, 0
	for needs := current.needs(ctx, stopsAt); len(needs) > 0 && trials < maxTrials; {
		with := release
		at, _ := stopOf(stopsAt)
		with.Values = append(slices.Clip(release.Values), x.unknownValues(needs[0], at))
		next := x.withValues(x.request, with)
		err := next.start(ctx)
		if err == nil {
			return next, nil
		}
		trials += next.trials
		needs = needs[1:]
		if holes.Spell(err.Error()) != holes.Spell(stopsAt.Error()) {
			current, stopsAt, release = next, err, with
			needs = current.needs(ctx, stopsAt)
		}
	}
	return x, failure
}

// needs returns the absent values that may be why the chart failed.
func (x *exploration) needs(ctx context.Context, failure error) []need {
	at, found := stopOf(failure)
	if _, isRefused := errors.AsType[refusal](failure); !isRefused || !found {
		return nil
	}
	r := x.request
	r.FailsAt = &at
	output, _ := renderer.Run(ctx, r) // without an answer, the first failure is reported
	return output.Needs
}

// unknownValues returns a values file in which those of a need are unknown.
func (x *exploration) unknownValues(wanted need, at stop) (values *doctree.Node) {
	span := x.chart.spanOf(at)
	for _, value := range wanted {
		name := strings.Join(value.Path, ".")
		unknown := doctree.NewUnknown(&policy.Doubt{
			Kind: policy.Unset, Ref: "value " + name + " of " + x.chart.title(),
			Cause: "the chart " + x.chart.title() + " needs the value " + name + ", which no input gives", Remedy: valuesRemedy, Origin: span,
		}, span)
		if value.IsCollection {
			unknown.Kind = doctree.Map
		}
		values = values.With(unknown, value.Path...)
	}
	return values
}

// lacksValues is the doubt about all that a chart gives once it is known to be deployed with more values than we have.
func (x *exploration) lacksValues(release input.Release) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unset, Ref: "the values of " + x.chart.title(),
		Cause: "the chart " + x.chart.title() + " is deployed with values that no input gives", Remedy: valuesRemedy, Origin: release.At,
	}
}
