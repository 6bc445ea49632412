package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// within returns settings below the maps and list items of a path.
func within(path []string, settings ...policy.Setting) []policy.Setting {
	for _, key := range slices.Backward(path) {
		if _, err := strconv.Atoi(settings[0].Key); err == nil && len(settings[0].Fields) > 0 {
			settings = []policy.Setting{{Key: key, Items: settings}}
		} else {
			settings = []policy.Setting{{Key: key, Fields: settings}}
		}
	}
	return settings
}

func (p *placed) meta() policy.Meta {
	meta := policy.Meta{Name: p.Name, Namespace: p.Namespace, Origin: p.Origin, Source: p.Source}
	if p.Assumed != nil && p.Installer != nil {
		meta.Source = p.Installer.Source // it holds the values, while the workload may be placed at an entry of its for_each
	}
	return meta
}

// podRepair sets fields below a path within the pod. For a known chart it sets the value that gives that path.
func (p *placed) podRepair(summary string, unsafe bool, path []string, settings ...policy.Setting) *policy.Repair {
	// The template of a Job cannot be changed once it exists, so the next apply would fail.
	unsafe = unsafe || p.Kind == "Job" || p.Operator().UnsafeEdits
	repair := &policy.Repair{Summary: summary + p.inValue(path...), Unsafe: unsafe, Object: p.meta()}
	switch value := p.Assumed.ValueFor(path...); {
	case value != "":
		repair.Target, repair.Set = policy.ChartValues, within(strings.Split(value, "."), settings...)
	case p.Assumed != nil, p.editPath(path) == nil:
		return nil
	default:
		repair.Set = within(p.editPath(path), settings...)
	}
	return repair
}
