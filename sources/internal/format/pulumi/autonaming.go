package pulumi

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

const defaultPattern = "${name}-${hex(7)}"

// autonaming is one level of the setting pulumi:autonaming.
type autonaming struct {
	Mode, Pattern        string
	Providers, Resources map[string]autonaming
}

// pattern returns the pattern that the preview's configuration has for a type of resource.
// It is "" if the preview does not show its configuration.
func (r *reader) pattern(kind string) string {
	var all autonaming
	setting := r.top.Get("config", "pulumi:autonaming")
	if !r.top.Get("config").Is(doctree.Map) || setting != nil && json.Unmarshal([]byte(setting.Text), &all) != nil {
		return ""
	}
	provider, _, _ := strings.Cut(kind, ":")
	for _, level := range []autonaming{all.Providers[provider].Resources[kind], all.Providers[provider], all} {
		switch {
		case level.Pattern != "":
			return level.Pattern
		case level.Mode == "default":
			return defaultPattern
		case level.Mode != "": // verbatim or disabled
			return "${name}"
		}
	}
	return defaultPattern
}

// randomName reports whether the name that a preview shows for a new resource may have a
// random part, which the update draws again. If so, it returns what comes before that part.
func (r *reader) randomName(res resource, key string, name policy.Value) (prefix string, isRandom bool) {
	_, _, logicalName := res.parts()
	if !res.created || !name.IsKnown() || name.Text == logicalName || name.Text == res.old.Scalar("inputs", key) {
		return "", false
	}
	// A bridged provider lists the inputs that it filled in. A native one marks nothing.
	defaults := res.state.Get("inputs", "__defaults")
	isGenerated := slices.ContainsFunc(defaults.Items(), func(n *doctree.Node) bool { return n.Text == key })
	pattern := r.pattern(res.state.Scalar("type"))
	if defaults != nil && !isGenerated && (pattern == "" || pattern == defaultPattern) {
		return "", false
	}
	if prefix, isRandom, matches := matchPattern(cmp.Or(pattern, defaultPattern), res, name.Text); matches {
		return prefix, isRandom
	}
	// With no configuration to go by, the logical name with digits around it may come from any pattern.
	before, after, hasName := strings.Cut(name.Text, logicalName)
	return "", isGenerated || pattern == "" && hasName && strings.ContainsAny(before+after, "0123456789")
}

// matchPattern reports whether a pattern can give a name, whether it has a random part, and what is certain of the name's start.
func matchPattern(pattern string, res resource, name string) (prefix string, isRandom, matches bool) {
	projectAndStack, _, logicalName := res.parts()
	project, stack, _ := strings.Cut(projectAndStack, "/")
	known := map[string]string{"name": logicalName, "project": project, "stack": stack}
	alphabets := map[string]string{"hex": "[0-9a-f]", "alphanum": "[0-9a-zA-Z]", "string": "[a-zA-Z]", "num": "[0-9]"}
	const longest = 1000 // of a pattern that is worth compiling; EKS takes names of 100 characters
	if len(pattern)+len(res.urn) > longest {
		return "", true, true
	}
	expression, isOpen := "^", false
	literal := func(text string) {
		expression += regexp.QuoteMeta(text)
		if !isOpen {
			prefix += text
		}
	}
	for pattern != "" {
		text, rest, found := strings.Cut(pattern, "${")
		if literal(text); !found {
			break
		}
		var part string
		part, pattern, _ = strings.Cut(rest, "}")
		function, length, _ := strings.Cut(strings.TrimSuffix(part, ")"), "(")
		switch value, isKnown := known[part]; {
		case isKnown:
			literal(value)
		case alphabets[function] != "":
			expression, isOpen, isRandom = expression+alphabets[function]+"{"+regexp.QuoteMeta(length)+"}", true, true
		case part == "uuid":
			expression, isOpen, isRandom = expression+"[0-9a-f-]{36}", true, true
		default: // the organization, or a value from the configuration
			expression, isOpen = expression+".*", true
		}
	}
	matches, err := regexp.MatchString(expression+"$", name)
	return prefix, isRandom, matches || err != nil
}
