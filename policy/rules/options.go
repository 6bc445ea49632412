package rules

import "github.com/fargatelint/fargatelint/policy"

// Options adjust the rules. The zero value gives the defaults.
type Options struct {
	// Strict makes an error of every workload that is bound for Fargate without a pin.
	Strict bool
	// AllowMoves makes notices of the moves and outages that a change causes.
	AllowMoves bool
	// Severities replaces the severity of each finding of a rule, by its id.
	Severities map[string]Severity
	Quotas     Quotas
	// Expectations are the team's own policy.
	Expectations []Expectation
	// Prices are those for what a finding says could be saved. A zero stands for the list price.
	Prices policy.Prices
	// Ignores apply along with those of the inventory.
	Ignores []policy.Ignore
}

// Quotas are the account's EKS quotas. A zero stands for AWS's default.
type Quotas struct {
	ProfilesPerCluster, SelectorsPerProfile, LabelsPerSelector int
}
