package helm

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

const (
	// PipeRemedy is the way to check any chart.
	PipeRemedy   = "pipe in the rendered chart: helm template NAME CHART | fargatelint check . -"
	valuesRemedy = "give the chart its values with --values or --set, or " + PipeRemedy
)

var templatePlace = lazy.Regexp(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`)

// A stop is where in a chart Helm stopped.
type stop struct {
	// Template is the name that "# Source:" gives it.
	Template string
	// Line is 0 if the template ran, and its output is no YAML.
	Line int
}

// stopOf returns the outermost place that an error of Helm names.
func stopOf(err error) (stop, bool) {
	named := templatePlace().FindStringSubmatch(err.Error())
	if named == nil {
		return stop{}, false
	}
	line, _ := strconv.Atoi(named[2])
	return stop{named[1], line}, true
}

func (c chartDir) spanOf(p stop) filetext.Span {
	source, at := c.template(p.Template)
	if source != nil && p.Line > 0 && source.Line(p.Line) != nil {
		return source.At(p.Line, 0)
	}
	return at
}

// fail records why a chart gave no manifests.
func (x *exploration) fail(err error, release input.Release, result *input.Result) {
	if limit, past := errors.AsType[limits.Limit](err); past {
		result.Problems = append(result.Problems, limit.Problem(x.chart.span()))
		return
	}
	why := &policy.Doubt{
		Kind: policy.NotRendered, Ref: x.chart.title(),
		Remedy: valuesRemedy, Origin: release.At,
	}
	if remote.IsFetched(x.chart.dir) {
		why.Remedy = "correct the values of the release, or " + PipeRemedy
	}
	reason := err.Error()
	if place, found := stopOf(err); found {
		why.Origin = x.chart.spanOf(place)
	}
	if _, unknown, _, found := holes.Cut(reason); found && unknown < len(x.values.unknowns) {
		why.Remedy = x.values.unknowns[unknown].Remedy
	}
	for _, missing := range x.missing(nil) {
		if missing == policy.Malformed || missing.IsFailedFetch() {
			result.Unresolved = append(result.Unresolved, x.missing(nil)...)
			return // the rest may only follow from that
		}
		why.Remedy = missing.Remedy
	}
	reason = holes.Spell(strings.Join(strings.Fields(reason), " "))
	if x.values.secrets.exist() {
		reason = "Helm's reason is left out, since it may quote a sensitive value"
	}
	why.Cause = fmt.Sprintf("the chart %s does not render: %s", x.chart.title(), failure.OneLine(reason))
	result.Unresolved = append(result.Unresolved, why)
}
