package helm

import (
	"cmp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// A need is values that a chart may not render without. Where a whole map is absent, it is all
// that the templates read in that map, since whoever gives one of them may give the others too.
type need []neededValue

type neededValue struct {
	Path         []string
	IsCollection bool
}

// needsAt returns what a template reads at a place and finds absent or empty, the likeliest cause of a failure first.
func needsAt(at stop, c *chart.Chart, values map[string]any) (needs []need) {
	uses := findUses(c)
	suspects := slices.DeleteFunc(slices.Clone(uses), func(u use) bool {
		return u.template != at.Template || at.Line > 0 && !u.covers(at.Line)
	})
	rank := func(u use) int {
		switch absent := firstAbsent(values, u.path); {
		case u.role == required, absent >= 0 && absent < len(u.path)-1:
			return 0
		case u.role == tested:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(suspects, func(a, b use) int { return cmp.Compare(rank(a), rank(b)) })
	seen := map[string]bool{}
	for _, u := range suspects {
		absent := firstAbsent(values, u.path)
		// Output that is no YAML comes from what is printed. To skip the block that prints it would hide the fault.
		if absent < 0 || u.role == tested && at.Line == 0 {
			continue
		}
		root := u.path[:absent+1]
		if name := strings.Join(root, "\x00"); !seen[name] {
			seen[name] = true
			needs = append(needs, readBelow(root, uses))
		}
	}
	return needs
}

// firstAbsent returns the index of the first key of a path that has no value or an empty string, or -1.
func firstAbsent(values map[string]any, path []string) int {
	for i, key := range path {
		if values[key] == nil || values[key] == "" {
			return i
		}
		inner, isMap := values[key].(map[string]any)
		if !isMap {
			break
		}
		values = inner
	}
	return -1
}

// readBelow returns the innermost values that the templates read at or below a path.
func readBelow(root []string, uses []use) (values need) {
	below := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !startsWith(u.path, root) })
	slices.SortStableFunc(below, func(a, b use) int { return slices.Compare(a.path, b.path) })
	for _, u := range below {
		last := len(values) - 1
		switch {
		case last >= 0 && slices.Equal(u.path, values[last].Path):
			values[last].IsCollection = values[last].IsCollection || u.isCollection
		case last >= 0 && startsWith(u.path, values[last].Path):
			values[last] = neededValue{u.path, u.isCollection}
		default:
			values = append(values, neededValue{u.path, u.isCollection})
		}
	}
	return values
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}
