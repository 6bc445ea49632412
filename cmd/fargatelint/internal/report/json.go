package report

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

const jsonVersion = 1

func writeJSON[T any](w *Writer, document T) error {
	err := json.MarshalWrite(w, document, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	w.Printf("\n")
	return err
}

// A lazyList is written item by item, so that a large census is never held whole.
type lazyList[T any] iter.Seq[T]

func (list lazyList[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for item := range list {
		if err := json.MarshalEncode(encoder, item); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}

type jsonPlace struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message,omitzero"`
}

func toJSONPlace(at policy.Location, message string) *jsonPlace {
	if at.File == "" {
		return nil
	}
	return &jsonPlace{at.File, at.Line, at.Column, message}
}

func toJSONPlaces(places []rules.Place) []*jsonPlace {
	var all []*jsonPlace
	for _, place := range places {
		if place.File != "" {
			all = append(all, toJSONPlace(place.Location, place.Message))
		}
	}
	return all
}

// orNull makes null of an empty text.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// known makes null of an unknown value, and hides a sensitive one.
func known(value policy.Value) *string {
	if !value.IsKnown() {
		return nil
	}
	return new(value.String())
}

func clusterName(cluster *policy.Cluster) *string {
	if cluster.Name.Text == "" {
		return nil
	}
	return known(cluster.Name)
}

type jsonFinding struct {
	Rule        string       `json:"rule"`
	Severity    string       `json:"severity"`
	Subject     *string      `json:"subject"`
	Cluster     *string      `json:"cluster"`
	ClusterIDs  []string     `json:"cluster_ids"`
	Origin      *string      `json:"origin"`
	AssignedBy  *string      `json:"assigned_by"`
	Count       int          `json:"count"`
	Existing    bool         `json:"existing"`
	Message     string       `json:"message"`
	Fix         string       `json:"fix"`
	FixExample  string       `json:"fix_example,omitzero"`
	Fingerprint string       `json:"fingerprint"`
	Location    *jsonPlace   `json:"location"`
	Related     []*jsonPlace `json:"related"`
	Edits       []jsonEdit   `json:"edits"`
	EditsUnsafe bool         `json:"edits_unsafe"`
}

func toJSONFindings(findings []*rules.Finding) []jsonFinding {
	all := make([]jsonFinding, len(findings))
	for i, f := range findings {
		all[i] = jsonFinding{
			Rule: f.Rule, Severity: f.Severity.String(), Subject: orNull(f.Subject), Count: f.Count, Existing: f.Existing,
			Message: f.Message, Fix: f.Fix, FixExample: strings.Join(f.Example, "\n"), Fingerprint: f.Fingerprint,
			Location: toJSONPlace(f.At.Location, ""), Related: toJSONPlaces(f.Related),
		}
		for _, cluster := range f.Clusters {
			all[i].ClusterIDs = append(all[i].ClusterIDs, cluster.ID)
		}
		if len(f.Clusters) == 1 {
			all[i].Cluster = clusterName(f.Clusters[0])
		}
		if f.Workload != nil {
			all[i].Origin, all[i].AssignedBy = orNull(f.Workload.Origin), orNull(string(f.Workload.By))
		}
	}
	return all
}

type jsonMove struct {
	Subject       string         `json:"subject"`
	Part          string         `json:"part,omitzero"`
	Cluster       *string        `json:"cluster"`
	Origin        *string        `json:"origin"`
	Before        jsonSide       `json:"before"`
	After         jsonSide       `json:"after"`
	OwnEdit       bool           `json:"own_edit"`
	Location      *jsonPlace     `json:"location"`
	MonthlyChange *float64       `json:"monthly_cost_change"`
	ChangeRange   *jsonCostRange `json:"monthly_cost_change_range,omitzero"`
}

type jsonSide struct {
	Class   string  `json:"class"`
	Profile *string `json:"profile"`
}

func toJSONSide(p policy.Placement) jsonSide {
	side := jsonSide{Class: p.Class.String()}
	if name, isKnown := p.ProfileName(); isKnown {
		side.Profile = known(name)
	}
	return side
}

func jsonFindings(w *Writer, r *Report) error {
	document := struct {
		Version    int             `json:"version"`
		Summary    summary         `json:"summary"`
		Findings   []jsonFinding   `json:"findings"`
		Unchecked  []jsonUnchecked `json:"unchecked"`
		Moves      []jsonMove      `json:"moves"`
		Silencings []*jsonPlace    `json:"silencings"`
		Cost       *jsonCost       `json:"cost,omitzero"`
	}{Version: jsonVersion, Summary: r.summary(), Findings: toJSONFindings(r.listed()), Silencings: toJSONPlaces(r.Silencings)}
	document.Unchecked = toJSONUnchecked(r.Unchecked)
	addJSONEdits(document.Findings, r.Fixes())
	for _, m := range r.moves() {
		monthly, _ := m.costChange.amounts()
		document.Moves = append(document.Moves, jsonMove{
			Subject: m.subject, Part: m.Workload.Part(), Cluster: clusterName(m.cluster), Origin: orNull(m.Workload.Origin), Before: toJSONSide(m.From), After: toJSONSide(m.To),
			OwnEdit: m.OwnEdit, Location: toJSONPlace(m.Cause, ""), MonthlyChange: monthly, ChangeRange: m.costChange.monthlyRange(),
		})
	}
	document.Cost = r.toJSONCost()
	return writeJSON(w, document)
}
