package input

import (
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Command is a deploy that a script, a pipeline or a helmfile asks for. Unlike a [Release] or a [Folder], it does not
// claim what it deploys: the settle stage decides how far it takes the place of checking that by itself.
type Command struct {
	// Context has an Uncertain if the command may never be run.
	Context
	// Path is the chart, overlay, file or directory that it deploys. It is empty for a remote chart.
	Path string
	// Kind tells an overlay from plain files, and Recurse is kubectl's flag.
	Kind    UnitKind
	Recurse bool
	// Release is set for a chart, unless too little is known to render it.
	Release *Release
	// IsPartial is set if some of the command could not be followed. What it deploys is then checked by itself too.
	IsPartial bool
	// IsDeclared is set for a release of a helmfile that is known in full. It claims its chart, as any [Release] does.
	IsDeclared bool
	// IsElsewhere is set by the settle stage if the Target is none of the clusters that are declared.
	IsElsewhere bool
}

// Covers reports whether the command deploys a unit, by its name and kind.
func (c *Command) Covers(name string, kind UnitKind) bool {
	switch {
	case kind == ChartUnit:
		return name == c.Path && (c.Release != nil || c.IsPartial)
	case c.Release != nil || kind != c.Kind:
		return false
	case kind == OverlayUnit:
		return name == c.Path
	}
	isBelow := c.Path == "." || strings.HasPrefix(name, c.Path+"/")
	return name == c.Path || path.Dir(name) == c.Path || c.Recurse && isBelow
}

// MayNotRun returns the doubt of what rests on the command at a place.
func MayNotRun(at filetext.Span) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.MayNotExist, Ref: at.Source.File,
		Cause: "that rests on a command in " + at.Source.File, Remedy: "name the chart or folder in .fargatelint.yaml", Origin: at,
	}
}

// ReleaseOrigin returns the origin of a command's release. For a local chart it is spelled
// as when the chart is checked by itself, so that a finding keeps its fingerprint.
func ReleaseOrigin(release Release) string {
	origin := release.Chart
	if origin == "" {
		origin = "release " + release.Name.String()
	}
	for i, file := range release.ValueFiles {
		if name := strings.TrimPrefix(file, release.Chart+"/"); i == len(release.ValueFiles)-1 && name != "values.yaml" {
			origin += " with " + name
		}
	}
	return origin
}
