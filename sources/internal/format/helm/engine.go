package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

var renderer = child.Job[request, rendering]{Name: "helm", Do: runEngine}

func init() { renderer.Serve() }

// A request is one run of Helm. Each unknown in it is written as its [holes.Marker].
type request struct {
	Files           []*archive.BufferedFile
	Archive         []byte // instead of Files
	Name, Namespace string
	KubeVersion     string
	APIVersions     []string
	Values          []byte // JSON
	Set             []flag
	Picks           picks
	// Omitted are taken out of Values.
	Omitted []omission
	// Only holds the templates whose output is wanted. If it is nil, all are.
	Only []string
	// FailsAt asks for the Needs of a place in place of the output. It may be nil.
	FailsAt *stop
}

// A flag is the argument of one --set or --set-string.
type flag struct {
	Text     string
	AsString bool
}

// An omission takes one value away, so that the chart's default holds. With AndDefault, that goes too.
type omission struct {
	Path       []string
	AndDefault bool
}

func (o omission) apply(values map[string]any) {
	last := len(o.Path) - 1
	for _, key := range o.Path[:last] {
		if values[key] == nil {
			values[key] = map[string]any{}
		}
		inner, isMap := values[key].(map[string]any)
		if !isMap {
			return
		}
		values = inner
	}
	delete(values, o.Path[last])
	if o.AndDefault {
		values[o.Path[last]] = nil // which is how Helm is told to drop a default
	}
}

// A choice is an unknown's value, or the result of one call of a function on it.
type choice struct {
	Unknown int
	Call    string
}

// picks holds, as JSON, what to use for a choice instead of what comes first.
type picks map[choice]string

// A rendering is what came of a request.
type rendering struct {
	Chart string
	// Templates holds the output by the name that "# Source:" gives it.
	Templates map[string]string
	// Failure is Helm's reason for giving no output.
	Failure string
	// Missing are the enabled dependencies that are not vendored.
	Missing []string
	// StandIns holds, for each choice that was met, the other values worth trying.
	// It is empty for an unknown that could stand for too much to try.
	StandIns map[choice][]string
	// Switches holds those of them that may decide a branch.
	Switches map[choice][]string
	// Shortened holds the unknowns that are in a text which was cut to a length, as by trunc 63.
	// A longer value than the stand-in may push out what follows it.
	Shortened map[int]bool
	// Needs holds the absent values that may be why the chart fails at a place, the likeliest first.
	Needs []need
}

// runEngine does what "helm template" does, in the child process. It leaves out
// the values schema, whose references Helm would fetch.
func runEngine(r request) (rendering, error) {
	var result rendering
	if err := result.render(r); err != nil {
		result.Failure = err.Error()
	}
	size := 0
	for _, text := range result.Templates {
		size += len(text)
	}
	if size+len(result.Failure) > child.Output.Max {
		return rendering{}, child.Output
	}
	return result, nil
}

func (result *rendering) render(r request) error {
	loaded, err := r.load()
	if err != nil || loaded.Metadata.Type == "library" {
		return err
	}
	result.Chart = loaded.Name()
	values, err := r.values()
	if err != nil {
		return err
	}
	defaults, err := util.CoalesceValues(loaded, nil)
	if err != nil {
		return err
	}
	trial := newTrial(loaded, r.Picks)
	result.StandIns, result.Switches, result.Shortened = trial.standIns, trial.switches, trial.shortened
	trial.fillMap(values, defaults)
	options := common.ReleaseOptions{
		Name: trial.fillText(cmp.Or(r.Name, loaded.Name())), Namespace: trial.fillText(r.Namespace),
		Revision: 1, IsInstall: true,
	}

	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return err
	}
	result.Missing = missingDependencies(loaded)
	capabilities, err := r.capabilities()
	if err != nil {
		return err
	}
	const skipSchema = true
	top, err := util.ToRenderValuesWithSchemaValidation(loaded, values, options, capabilities, skipSchema)
	if err != nil {
		return err
	}
	if r.FailsAt != nil {
		values, _ := top["Values"].(common.Values)
		result.Needs = needsAt(*r.FailsAt, loaded, values)
		return nil
	}
	if r.Only != nil {
		muteOthers(loaded, r.Only)
	}
	result.Templates, err = engine.Engine{CustomTemplateFuncs: trial.functions()}.RenderWithContext(context.Background(), loaded, top)
	maps.DeleteFunc(result.Templates, func(name, text string) bool {
		return strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == ""
	})
	if err != nil {
		return withoutValues(err, loaded, top["Values"])
	}
	return nil
}

func (r request) capabilities() (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.APIVersions)
	if r.KubeVersion != "" {
		version, err := common.ParseKubeVersion(r.KubeVersion)
		if err != nil {
			return nil, fmt.Errorf("invalid kubeVersion: %w", err)
		}
		capabilities.KubeVersion = *version
	}
	return capabilities, nil
}

func (r request) values() (map[string]any, error) {
	values := map[string]any{}
	if err := json.Unmarshal(r.Values, &values); err != nil {
		return nil, err
	}
	for _, o := range r.Omitted {
		o.apply(values)
	}
	for _, set := range r.Set {
		parse := strvals.ParseInto
		if set.AsString {
			parse = strvals.ParseIntoString
		}
		if parse(set.Text, values) != nil {
			// Helm's reason quotes the part of the value that follows a comma.
			name, _, _ := strings.Cut(set.Text, "=")
			return nil, fmt.Errorf(`failed parsing --set data for %s; a comma in a value is written as \,`, name)
		}
	}
	return values, nil
}

func missingDependencies(c *chart.Chart) []string {
	var missing []string
	present := map[string]*chart.Chart{}
	for _, subchart := range c.Dependencies() {
		present[subchart.Name()] = subchart
	}
	for _, wanted := range c.Metadata.Dependencies {
		if subchart := present[wanted.Name]; subchart != nil {
			missing = append(missing, missingDependencies(subchart)...)
		} else {
			missing = append(missing, wanted.Name)
		}
	}
	return missing
}
