package read

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// followCommands installs the remote charts and the declared releases of some commands. The rest deploy what has a unit of its own, and are left for the settle stage.
func (d *deployer) followCommands(p *Part, commands []input.Command) {
	for _, command := range commands {
		if command.Path == "" || command.IsDeclared {
			d.install(p, *command.Release)
		} else {
			d.unit.Commands = append(d.unit.Commands, command)
		}
	}
}

// install deploys the release of a command, in parts of its own. If the command may never
// be run, it claims nothing, and what is wrong with it is only listed.
func (d *deployer) install(p *Part, release input.Release) {
	first, claims := len(d.unit.Parts), d.unit.Claims
	d.unit.Parts = append(d.unit.Parts, &Part{Dirs: p.Dirs, Target: release.Target, ValueFiles: release.ValueFiles, IsByCommand: true})
	d.deployRelease(d.unit.Parts[first], release, nil)
	for _, part := range d.unit.Parts[first:] {
		part.IsByCommand = true
		if release.Uncertain != nil {
			problemsToUnknowns(&part.Result)
			part.Unchecked, part.Unresolved = append(part.Unchecked, part.Unresolved...), nil
			part.Unchecked = slices.DeleteFunc(part.Unchecked, func(why *policy.Doubt) bool { return why == policy.Malformed })
			d.unit.Claims = claims
		}
	}
}
