package sources

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
	"github.com/fargatelint/fargatelint/sources/internal/stage/settle"
)

// installs returns the releases that commands make of the charts in dirs. The configuration wins over
// any command, and another input that deploys a chart wins over one that may never be run.
func installs(commands []input.Command, dirs []string, configured map[string]bool, owned settle.Owners, clusters []string) (releases []read.Chart) {
	for i, command := range commands {
		givesWay := configured[command.Path] || owned[command.Path] && command.Uncertain != nil
		if command.Release == nil || givesWay || !slices.Contains(dirs, command.Path) {
			continue
		}
		chart := read.Chart{Release: *command.Release, Command: &commands[i]}
		for _, file := range chart.ValueFiles {
			chart.Environment = cmp.Or(environment.OfValuesFile(file, clusters), chart.Environment)
		}
		if command.Target.By == policy.ByPath {
			chart.Environment = &policy.Environment{Name: command.Target.Name}
		}
		releases = append(releases, chart)
	}
	return releases
}

// appliedBases returns the kustomizations among dirs that a pipeline applies, and that are not built by themselves because another includes them.
func appliedBases(commands []input.Command, dirs, built []string) (bases []string) {
	for _, command := range commands {
		isSure := command.Kind == input.OverlayUnit && command.Uncertain == nil && !command.IsPartial
		if isSure && slices.Contains(dirs, command.Path) && !slices.Contains(built, command.Path) && !slices.Contains(bases, command.Path) {
			bases = append(bases, command.Path)
		}
	}
	return bases
}
