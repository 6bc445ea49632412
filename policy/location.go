package policy

import "fmt"

// A Location is a span of one line of an input. The zero Location is no place,
// as for a profile from the EKS API.
type Location struct {
	File      string // relative to the repository root, with slashes
	Line      int    // from 1
	Column    int    // from 1, in characters
	EndColumn int    // just past the span
	Snippet   string // the whole line; empty if it is very long or holds a secret
	Untracked bool   // git does not hold the file, as with standard input
	// Tracer is set for a field that a chart rendered.
	Tracer *Tracer
}

// A Tracer finds the chart value that made a rendered field what it is. That takes
// more renderings, so it is asked only about the places of errors and warnings.
type Tracer struct {
	// Trace returns no place if the template alone decides, or if that cannot be told.
	// isFlag is set if the release was given values on our own command line.
	Trace func() (value Location, isFlag bool)
}

// A Locator finds a place on demand, since most places are never reported.
type Locator interface {
	// Locate returns the place of the field at path, or of the nearest field
	// above it that exists. List indexes are written in decimal.
	Locate(path ...string) Location
}

// Locate makes a Location its own [Locator].
func (l Location) Locate(...string) Location { return l }

// String returns file:line:column.
func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// Locate is l.Locate, or no place if l is nil.
func Locate(l Locator, path ...string) Location {
	if l == nil {
		return Location{}
	}
	return l.Locate(path...)
}
