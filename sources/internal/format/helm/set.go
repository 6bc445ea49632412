package helm

import (
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// ParseSet returns the settings in the argument of one --set, such as
// "a.b=1,c={x,y}". Names and values keep Helm's syntax, escapes included.
func ParseSet(flag string, asString bool) ([]input.Setting, error) {
	if _, err := strvals.Parse(flag); err != nil {
		return nil, fmt.Errorf("it is not of the form NAME=VALUE: %w", err)
	}
	var settings []input.Setting
	for flag != "" {
		name, rest := cutUnescaped(flag, '=')
		if name == flag {
			return nil, fmt.Errorf("it is not of the form NAME=VALUE: key %q has no value", name)
		}
		var value string
		if strings.HasPrefix(rest, "{") {
			value, rest = cutUnescaped(rest, '}')
			value, flag = value+"}", strings.TrimPrefix(rest, ",")
		} else {
			value, flag = cutUnescaped(rest, ',')
		}
		settings = append(settings, input.Setting{Name: policy.Known(name), Value: doctree.NewString(value, filetext.Span{}), AsString: asString})
	}
	return settings, nil
}

func cutUnescaped(text string, separator byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}
