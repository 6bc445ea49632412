package published

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// withVersion adds to a stand-in's name the release that terraform init would pick, as "@12403" for 1.24.3, with
// a "~" unless the call pins a known one. lastOfEach is the last known release of each major version, in order.
func withVersion(name, written string, lastOfEach ...string) string {
	var candidates []*semver.Version
	for _, text := range lastOfEach {
		candidates = append(candidates, semver.MustParse(text))
	}
	newest := candidates[len(candidates)-1]
	var conditions []string
	for part := range strings.SplitSeq(written, ",") {
		match := constraint().FindStringSubmatch(part)
		if match == nil {
			continue
		}
		named, err := semver.NewVersion(match[2] + match[3])
		if err != nil {
			continue
		}
		operator := match[1]
		if operator == "~>" && strings.Count(match[3], ".") < 2 {
			operator = "^" // it lets the minor version rise
		}
		conditions = append(conditions, operator+named.String())
		candidates = append(candidates, named, semver.New(named.Major(), named.Minor(), 99, "", ""))
	}
	picked, isPinned := newest, false
	if allowed, err := semver.NewConstraint(strings.Join(conditions, ",")); err == nil && conditions != nil {
		candidates = slices.DeleteFunc(candidates, func(v *semver.Version) bool { return !allowed.Check(v) })
		if len(candidates) > 0 {
			picked = slices.MaxFunc(candidates, (*semver.Version).Compare)
			isPinned = !strings.ContainsAny(written, "<>~!") && !picked.GreaterThan(newest)
		}
	}
	name += fmt.Sprint("@", picked.Major()*10000+picked.Minor()*100+picked.Patch())
	if !isPinned {
		name += "~"
	}
	return name
}

// versionLocals returns the text that tells a stand-in what [withVersion] added to its name.
func versionLocals(added string) string {
	number, isOpen := strings.CutSuffix(added, "~")
	return fmt.Sprintf("locals {\n  version = %s\n  is_pinned = %t\n}\n", number, !isOpen)
}
