package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

const starterEnd = `
# expect:
#   - subject: "*/payments/*"
#     runs-on: fargate
#     reason: card data needs a machine of its own

# rules:
#   near-miss: error
#   job-ttl: off

# exclude: [testdata]

# ignore:
#   - rule: unsupported-pod
#     subject: Deployment/shop/legacy-*
#     reason: moves to EC2 with the next release
`

// Starter returns a file that states the mapping that discovery found, for the
// root of the repository.
func Starter(inventory *policy.Inventory) string {
	// How many clusters have something in or under each path.
	users := map[string][]*policy.Cluster{}
	for _, cluster := range inventory.Clusters {
		for _, name := range slices.Concat(cluster.DeclaredIn, cluster.WorkloadsIn) {
			for ; name != path.Dir(name); name = path.Dir(name) {
				if !slices.Contains(users[name], cluster) {
					users[name] = append(users[name], cluster)
				}
			}
		}
	}
	var entries strings.Builder
	for _, cluster := range inventory.Clusters {
		if len(cluster.Profiles) > 0 {
			entries.WriteString(starterCluster(cluster, users))
		}
	}
	if entries.Len() == 0 {
		return "version: 1\n\n# No Fargate profile was found.\n# clusters:\n#   - name: prod\n#     profiles: [infra]\n#     workloads: [k8s]\n" + starterEnd
	}
	return "version: 1\n\nclusters:\n" + entries.String() + starterEnd
}

func starterCluster(cluster *policy.Cluster, users map[string][]*policy.Cluster) string {
	var profiles, own, shared []string
	for _, name := range cluster.DeclaredIn {
		// Naming the directory would bring in the other clusters below it. Naming one of its files loads only that module.
		for _, profile := range cluster.Profiles {
			if file := policy.Locate(profile.Origin).File; (name == "." || len(users[name]) > 1) && path.Dir(file) == name && (cluster.Environment == nil || name == ".") {
				name = file
			}
		}
		profiles = append(profiles, name)
	}
	for _, name := range cluster.WorkloadsIn {
		switch {
		case slices.Contains(cluster.DeclaredIn, name):
		case slices.ContainsFunc(users[name], func(user *policy.Cluster) bool { return hasOwnValues(user, name) }):
			own = append(own, name)
		case len(users[name]) != 1:
			shared = append(shared, path.Dir(name))
		default:
			// The directory above an environment's own is for the others too, once they have workloads.
			for len(users[path.Dir(name)]) == 1 && !namesEnvironment(path.Base(name), cluster.Environment) {
				name = path.Dir(name)
			}
			own = append(own, name)
		}
	}
	name := cmp.Or(strings.Trim(cluster.ID, "@."), "main")
	if cluster.Environment != nil && cluster.ID != cluster.Name.Text {
		name = cmp.Or(cluster.Name.String(), path.Base(cluster.DeclaredIn[0])) + "-" + cluster.Environment.Name
	}
	entry := fmt.Sprintf("  - name: %q\n    profiles: %s\n", name, flowList(sorted(profiles)))
	hints := "    # var-files: []\n"
	if environment := cluster.Environment; environment != nil {
		if len(environment.VarFiles) > 0 {
			entry, hints = entry+fmt.Sprintf("    var-files: %s\n", flowList(environment.VarFiles)), ""
		}
		if environment.Workspace != "" {
			entry += fmt.Sprintf("    workspace: %q\n", environment.Workspace)
		}
	}
	if len(own) > 0 {
		entry += fmt.Sprintf("    workloads: %s\n", flowList(sorted(own)))
	}
	if len(shared) > 0 {
		entry += fmt.Sprintf("    # These are as near to another cluster; add the ones of this cluster to workloads: %s\n", flowList(sorted(shared)))
	}
	return entry + hints + "    # namespace: default\n    # fargate-only: true\n"
}

func namesEnvironment(dir string, environment *policy.Environment) bool {
	return environment != nil && (strings.Contains(environment.Name, dir) || strings.Contains(dir, environment.Name))
}

// hasOwnValues reports whether a cluster gets a chart with a values file for it.
func hasOwnValues(cluster *policy.Cluster, chart string) bool {
	return slices.ContainsFunc(cluster.Workloads, func(w *policy.Workload) bool { return strings.HasPrefix(w.Origin, chart+" with ") })
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func flowList(names []string) string {
	quoted := slices.Clone(names)
	for i, name := range quoted {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
