package report

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// A GapLog writes what a watch sees as it happens, as text or JSON Lines.
type GapLog struct {
	w       *Writer
	cluster *policy.Cluster
	census  rules.Census
	open    int
}

// NewGapLog returns a log of the gaps of a cluster.
func NewGapLog(to io.Writer, cluster *policy.Cluster, asJSON, colour bool) *GapLog {
	log := &GapLog{w: NewWriter(to, Text), cluster: cluster}
	log.w.Colour = colour
	if asJSON {
		log.w.syntax = JSON
	}
	return log
}

type gapEvent struct {
	Version int    `json:"version"`
	Time    string `json:"time"`
	Event   string `json:"event"`
	Gaps    int    `json:"gaps"`
}

type gapPod struct {
	Subject string  `json:"subject"`
	Profile *string `json:"profile"`
	Command string  `json:"command"`
}

func (l *GapLog) event(at time.Time, name string) gapEvent {
	return gapEvent{Version: 1, Time: at.UTC().Format(time.RFC3339), Event: name, Gaps: l.open}
}

func (l *GapLog) describe(pod *policy.Workload) gapPod {
	gap := gapPod{Subject: pod.Subject(), Command: rules.RestartCommand(pod)}
	if name, known := l.census.Of(l.cluster, pod).ProfileName(); known {
		gap.Profile = new(name.String())
	}
	return gap
}

func (g gapPod) String() string {
	if g.Profile == nil {
		return Printable(g.Subject) + ", selected by a profile whose name is not known"
	}
	return fmt.Sprintf("%s, selected by profile %q", Printable(g.Subject), *g.Profile)
}

// Change writes the line for a gap that has opened or closed.
func (l *GapLog) Change(at time.Time, pod *policy.Workload, open bool) error {
	name, style, step := "closed", green, -1
	if open {
		name, style, step = "opened", red, 1
	}
	l.open += step
	if l.w.syntax == JSON {
		_ = json.NewEncoder(l.w).Encode(struct { // the Writer keeps its error for Flush
			gapEvent
			gapPod
		}{l.event(at, name), l.describe(pod)})
	} else {
		l.w.Printf("%s %s %s (%d open)\n", at.Format(time.TimeOnly), l.w.paint(style, name), l.describe(pod), l.open)
	}
	return l.w.Flush()
}

// End writes the gaps that remain, and the commands that would close them.
func (l *GapLog) End(at time.Time, remaining []*policy.Workload) error {
	gaps := make([]gapPod, len(remaining))
	for i, pod := range remaining {
		gaps[i] = l.describe(pod)
	}
	switch {
	case l.w.syntax == JSON:
		_ = json.NewEncoder(l.w).Encode(struct { // the Writer keeps its error for Flush
			gapEvent
			Remaining []gapPod `json:"remaining"`
		}{l.event(at, "end"), gaps})
	case len(gaps) == 0:
		l.w.Printf("%s %s\n", at.Format(time.TimeOnly), l.w.paint(green, "no gap remains"))
	default:
		l.listRemaining(gaps)
	}
	return l.w.Flush()
}

func (l *GapLog) listRemaining(gaps []gapPod) {
	l.w.Printf("\n%s\n", l.w.paint(red, fmt.Sprintf("Gaps that remain (%d):", len(gaps))))
	for _, gap := range gaps {
		l.w.Printf("  %s\n", gap)
	}
	l.w.Printf("\n%s\n", l.w.paint(bold, "To close them:"))
	written := map[string]bool{}
	for _, gap := range gaps {
		if !written[gap.Command] {
			written[gap.Command] = true
			l.w.Printf("  %s\n", Printable(gap.Command))
		}
	}
}
