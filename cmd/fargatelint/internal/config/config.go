// Package config reads and writes .fargatelint.yaml.
package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/policy/rules"
)

// FileName is what the file is called when it is searched for.
const FileName = ".fargatelint.yaml"

// A File is a configuration. The zero File is none. Its paths are relative to Dir.
type File struct {
	Version  int                       `yaml:"version"`
	Clusters []Cluster                 `yaml:"clusters"`
	Charts   []Chart                   `yaml:"charts"`
	Rules    map[RuleID]rules.Severity `yaml:"rules"`
	Quotas   Quotas                    `yaml:"quotas"`
	Prices   Prices                    `yaml:"prices"`
	Exclude  []string                  `yaml:"exclude"`
	Expect   []Expectation             `yaml:"expect"`
	Ignore   []Ignore                  `yaml:"ignore"`

	// Name is the file's name in reports, and Dir its absolute directory.
	Name string `yaml:"-"`
	Dir  string `yaml:"-"`

	root *yaml.Node
}

// A RuleID is the id of a rule that exists.
type RuleID string

// UnmarshalText refuses any other.
func (id *RuleID) UnmarshalText(text []byte) error {
	rule, err := rules.Find(string(text))
	*id = RuleID(rule.ID)
	return err
}

// A Cluster maps paths to a cluster.
type Cluster struct {
	Name        string   `yaml:"name" required:"true"`
	Profiles    []string `yaml:"profiles"`
	VarFiles    []string `yaml:"var-files"`
	Workspace   string   `yaml:"workspace"`
	Workloads   []string `yaml:"workloads"`
	Namespace   string   `yaml:"namespace"`
	FargateOnly *bool    `yaml:"fargate-only"`
}

// A Chart is a release of a local chart.
type Chart struct {
	Path      string   `yaml:"path" required:"true"`
	Release   string   `yaml:"release"`
	Namespace string   `yaml:"namespace"`
	Cluster   string   `yaml:"cluster"`
	Values    []string `yaml:"values"`
	Set       []string `yaml:"set"`
	SetString []string `yaml:"set-string"`
}

// Quotas are the account's, where AWS has raised them.
type Quotas struct {
	ProfilesPerCluster  int `yaml:"profiles-per-cluster"`
	SelectorsPerProfile int `yaml:"selectors-per-profile"`
	LabelsPerSelector   int `yaml:"labels-per-selector"`
}

// Prices are in dollars.
type Prices struct {
	VCPUHour float64 `yaml:"vcpu-hour"`
	GBHour   float64 `yaml:"gb-hour"`
}

// An Ignore silences a rule for the subjects that match a glob.
type Ignore struct {
	Rule    RuleID `yaml:"rule" required:"true"`
	Subject string `yaml:"subject"`
	Reason  string `yaml:"reason"`
}
