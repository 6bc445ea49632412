package rules

import "slices"

// pointAtValue moves a finding in a chart's output to the value that led to it, since that is the line which
// a user of a shared chart changes. The template becomes a related place. Where the value was passed to us
// with --values, the chart is what is being checked, so the two places are the other way round.
func (f *Finding) pointAtValue() {
	// The value may itself be the output of a chart, as in a chart of Argo CD Applications.
	for f.Severity > Notice && f.At.Tracer != nil {
		value, isFlag := f.At.Tracer.Trace()
		f.At.Tracer = nil
		isSameLine := value.File == f.At.File && value.Line == f.At.Line
		if value.File == "" || isSameLine {
			break
		}
		other := Place{value, "this value leads to it"}
		if !isFlag {
			f.At, other = other, f.At
			f.templates = append(slices.Clip(f.templates), other.Location)
		}
		f.Related = append(slices.Clip(f.Related), other)
	}
	// Reports compare places, and each release has tracers of its own.
	f.At.Tracer, f.Related = nil, slices.Clone(f.Related)
	for i := range f.Related {
		f.Related[i].Tracer = nil
	}
}
