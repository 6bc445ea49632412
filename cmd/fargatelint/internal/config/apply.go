package config

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

func (f *File) paths(written ...string) []string {
	paths := make([]string, len(written))
	for i, path := range written {
		paths[i] = path
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(f.Dir, filepath.FromSlash(path))
		}
	}
	return paths
}

// Sources returns the options from the flags, with the file's added.
func (f *File) Sources(opts sources.Options) sources.Options {
	opts.Exclude = slices.Clone(opts.Exclude)
	for _, pattern := range f.Exclude {
		if strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			dir, _ := filepath.Rel(opts.Dir, f.Dir) // both are absolute
			pattern = filepath.ToSlash(dir) + "/" + pattern
		}
		opts.Exclude = append(opts.Exclude, pattern)
	}
	for _, c := range f.Clusters {
		opts.Clusters = append(opts.Clusters, sources.ClusterPaths{
			Name: c.Name, Profiles: f.paths(c.Profiles...), Workloads: f.paths(c.Workloads...), VarFiles: f.paths(c.VarFiles...),
			Workspace: c.Workspace, Namespace: c.Namespace, FargateOnly: c.FargateOnly,
		})
	}
	for _, c := range f.Charts {
		opts.Charts = append(opts.Charts, sources.Chart{
			Path: f.paths(c.Path)[0], Release: c.Release, Namespace: c.Namespace, Cluster: c.Cluster,
			Values: sources.HelmValues{Files: f.paths(c.Values...), Set: c.Set, SetString: c.SetString},
		})
	}
	return opts
}

// RuleOptions returns the options from the flags, with the file's added.
func (f *File) RuleOptions(opts rules.Options) rules.Options {
	opts.Quotas, opts.Severities = rules.Quotas(f.Quotas), map[string]rules.Severity{}
	opts.Prices = policy.Prices{VCPU: f.Prices.VCPUHour, GB: f.Prices.GBHour}
	for id, severity := range f.Rules {
		// --strict raises the notices of a rule, and the flag wins.
		if rule, _ := rules.Find(string(id)); !opts.Strict || !rule.Has(rules.Healthy) {
			opts.Severities[rule.ID] = severity
		}
	}
	opts.Expectations = f.expectations()
	for i, ignore := range f.Ignore {
		opts.Ignores = append(opts.Ignores, policy.Ignore{
			Rule: string(ignore.Rule), Subject: ignore.Subject, Reason: ignore.Reason, Origin: f.Locate("ignore", strconv.Itoa(i)),
		})
	}
	return opts
}
