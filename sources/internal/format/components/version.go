package components

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// chooseVersion returns the version of the chart to go by, and why the real chart may differ from its description.
func chooseVersion(description *doctree.Node, written policy.Value) (version *semver.Version, doubt string) {
	oldest, newest := semver.MustParse(description.Scalar("versions", "0")), semver.MustParse(description.Scalar("versions", "1"))
	const longest = 100 // a longer text is no version, and would fill the message
	if !written.IsKnown() || written.Sensitive || len(written.Text) > longest {
		return newest, fmt.Sprintf("the chart's version is not known, so %s is assumed", newest)
	}
	version, err := semver.StrictNewVersion(strings.TrimPrefix(written.Text, "v"))
	if err == nil {
		if version.LessThan(oldest) || version.GreaterThan(newest) || version.Prerelease() != "" {
			doubt = fmt.Sprintf("the chart is known from %s to %s, and this is %s", oldest, newest, version)
		} else if isExcepted(description, version) {
			doubt = fmt.Sprintf("version %s of the chart differs from its description", version)
		}
		return version, doubt
	}
	version = newest
	// A range that leaves out the newest version is taken at the first one that it names.
	if allowed, err := semver.NewConstraint(written.Text); err == nil && !allowed.Check(newest) {
		if named, err := semver.NewVersion(regexp.MustCompile(`\d+(\.\d+){0,2}`).FindString(written.Text)); err == nil {
			version = named
		}
	}
	return version, fmt.Sprintf("the chart's version is not pinned, so %s is assumed", version)
}

// chartVersionOf returns the version of the chart that an add-on is built from: 2.1.1 for v2.1.1-eksbuild.1.
// It is zero, for the newest, unless the description says that the two are numbered alike.
func chartVersionOf(addon input.Addon, described *doctree.Node) policy.Value {
	if described.Scalar("numberedAsChart") != "true" {
		return policy.Value{}
	}
	version := addon.Version
	version.Text, _, _ = strings.Cut(version.Text, "-")
	return version
}

// isVersion reports whether the installed version is in a range of the description's.
func (in *installation) isVersion(constraint string) bool { return inRange(in.version, constraint) }

// isExcepted reports whether a version is one of the few in the description's range that it does not hold for.
func isExcepted(description *doctree.Node, version *semver.Version) bool {
	except := description.Scalar("except")
	return except != "" && inRange(version, except)
}

func inRange(version *semver.Version, constraint string) bool {
	allowed, err := semver.NewConstraint(constraint)
	if err != nil {
		panic(err)
	}
	return allowed.Check(semver.New(version.Major(), version.Minor(), version.Patch(), "", ""))
}
