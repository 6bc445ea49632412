package report

import (
	"cmp"
	"encoding/xml"
)

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// junitFindings has a case for each finding, which fails if the finding fails
// the run, and one for the run, so that a clean report is not an empty one.
func junitFindings(w *Writer, r *Report) error {
	suite := junitSuite{Name: "fargatelint"}
	for _, f := range r.listed() {
		at := anchor(f)
		// Viewers merge cases of one name, so it ends in a part of the fingerprint.
		c := junitCase{Name: Printable(cmp.Or(f.Subject, f.At.File, f.Rule)) + " " + f.Fingerprint[:8], Class: "fargatelint." + f.Rule, File: Printable(at.File), Line: at.Line}
		if r.Fails(f) {
			c.Failure = &junitFailure{Message: Printable(f.Message), Type: f.Severity.String(), Text: plain(f)}
			suite.Failures++
		} else {
			c.Output = f.Severity.String() + ": " + plain(f)
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, silencing := range r.Silencings {
		suite.Cases = append(suite.Cases, junitCase{Name: Printable("this change " + silencing.Message), Class: "fargatelint.silencing", File: Printable(silencing.File), Line: silencing.Line})
	}
	s := r.summary()
	run := junitCase{Name: "inputs", Class: "fargatelint", Output: s.covered() + ": " + r.findingCounts("")}
	if r.Failure != "" && suite.Failures == 0 {
		run.Failure, suite.Failures = &junitFailure{Message: r.Failure, Type: "error"}, 1
	}
	suite.Cases = append(suite.Cases, run)
	suite.Tests = len(suite.Cases)

	w.Printf("%s", xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	err := encoder.Encode(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite})
	w.Printf("\n")
	return err
}
