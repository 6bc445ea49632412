package helm

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

// Helm's errors quote the values that a template stumbles over, and nothing says which values are passwords.

// shortestSecret is the length below which a value is more likely to be a word of the message.
const shortestSecret = 4

// withoutValues returns the error of a template with "(value)" in the place of each value that it quotes.
// A text that the templates have themselves, or that is a part of their names, stays.
func withoutValues(err error, c *chart.Chart, values any) error {
	message := err.Error()
	var quoted []string
	for _, text := range scalars(values) {
		if _, _, _, isUnknown := holes.Cut(text); isUnknown || len(text) < shortestSecret {
			continue
		}
		escaped := strconv.Quote(text)
		for _, form := range []string{text, escaped[1 : len(escaped)-1], base64.StdEncoding.EncodeToString([]byte(text))} {
			if strings.Contains(message, form) && !isChartText(c, form) {
				quoted = append(quoted, form)
			}
		}
	}
	// One value may be a part of another.
	slices.SortFunc(quoted, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range quoted {
		pairs = append(pairs, form, "(value)")
	}
	return errors.New(strings.NewReplacer(pairs...).Replace(message))
}

// scalars returns the strings and numbers within a value, as a template prints them.
func scalars(value any) (texts []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			texts = append(texts, scalars(member)...)
		}
	case common.Values:
		return scalars(value.AsMap())
	case []any:
		for _, item := range value {
			texts = append(texts, scalars(item)...)
		}
	case string, float64, int64:
		return []string{fmt.Sprint(value)}
	}
	return texts
}

func isChartText(c *chart.Chart, text string) bool {
	inTemplate := func(f *common.File) bool {
		return strings.Contains(c.ChartFullPath()+"/"+f.Name, text) || bytes.Contains(f.Data, []byte(text))
	}
	return slices.ContainsFunc(c.Templates, inTemplate) ||
		slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return isChartText(subchart, text) })
}

// loadError returns why a chart does not load. For a values.yaml it leaves out the parser's
// words, which quote a password that starts with "*" as the name of an anchor.
func (r request) loadError(err error) error {
	for _, file := range r.Files {
		if file.Name != "values.yaml" && !strings.HasSuffix(file.Name, "/values.yaml") {
			continue
		}
		if _, parseErr := loader.LoadValues(bytes.NewReader(file.Data)); parseErr != nil {
			return fmt.Errorf("its %s is not a map in valid YAML; helm lint gives the details", file.Name)
		}
	}
	return err
}
