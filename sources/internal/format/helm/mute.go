package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// muteOthers keeps Helm from running the templates that are not wanted. Each becomes a partial, whose name starts
// with an underscore. Another template may still include it, as for a checksum, so its old name is defined to lead there.
func muteOthers(c *chart.Chart, wanted []string) {
	var templates []*common.File
	var aliases []byte
	for _, file := range c.Templates {
		dir, base := path.Split(file.Name)
		name := path.Join(c.ChartFullPath(), file.Name)
		if !slices.Contains(wanted, name) && !strings.HasPrefix(base, "_") {
			file = &common.File{Name: dir + "_" + base + ".muted", Data: file.Data}
			aliases = fmt.Appendf(aliases, "{{ define %q }}{{ template %q . }}{{ end }}", name, path.Join(c.ChartFullPath(), file.Name))
		}
		templates = append(templates, file)
	}
	c.Templates = append(templates, &common.File{Name: "templates/_muted", Data: aliases})
	for _, subchart := range c.Dependencies() {
		muteOthers(subchart, wanted)
	}
}
