package commands

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// An installation is a "helm install" that is being read.
type installation struct {
	*command
	release input.Release
	// gap is the first reason why the release is not all that the command deploys, or "".
	gap string
	// isLost is set if what is known of the release says too little to be checked.
	isLost bool
}

func (in *installation) lack(reason string) { in.gap = cmp.Or(in.gap, reason) }

func (c *command) install() {
	c.installIn(cmp.Or(c.last("-n", "--namespace"), c.Variable("HELM_NAMESPACE")))
}

func (c *command) installIn(namespace string) {
	in := installation{command: c, release: input.Release{Context: c.context(namespace), At: c.At}}
	name, chart := in.nameAndChart()
	in.release.Name = c.value(name)
	if !in.release.Namespace.IsKnown() {
		in.lack(c.dependsOn("its namespace", cmp.Or(namespace, c.namespace)))
		in.isLost = true
	}
	if c.isOn("--reuse-values", "--reset-then-reuse-values") {
		in.lack("it keeps values from the release's last revision")
	}
	if c.has("--post-renderer") {
		in.lack("a post-renderer patches the release")
	}
	if c.isOn("--no-hooks") {
		setting := doctree.NewString(cmp.Or(c.last("--no-hooks"), "true"), c.At)
		c.Fill(setting)
		in.release.Hooks = input.NoHooks(setting)
	}
	in.addSettings()
	choices := in.valueFiles()

	var local []string
	if !c.has("--repo") {
		local = c.Find(c.Dir, chart, func(name string) bool { return helm.IsChart(c.Tree, name) })
	}
	if c.Why(chart) != nil {
		in.lack(c.dependsOn("its chart", chart))
		in.isLost = true
	} else if local == nil {
		in.setRemoteChart(chart)
	}
	if in.gap != "" {
		c.leaveUnchecked(policy.NotEvaluated, in.gap)
	}
	if local == nil && in.gap == "" {
		local = []string{""}
	}
	for _, dir := range local {
		for _, files := range choices {
			in.add(dir, files, len(choices) > 1 || slices.ContainsFunc(c.list("-f", "--values"), func(file string) bool { return c.Why(file) != nil }))
		}
	}
}

// add records the release of a local chart, or of the remote one if dir is empty. isGuess is set if a hole chose the files.
func (in *installation) add(dir string, files []string, isGuess bool) {
	release := in.release
	release.Chart, release.ValueFiles = dir, files
	if isGuess || in.gap != "" || dir == "" {
		release.Uncertain = input.MayNotRun(in.At)
	}
	release.Origin = input.ReleaseOrigin(release)
	found := input.Command{Context: release.Context, Path: dir, Release: &release, IsPartial: in.gap != ""}
	if in.isLost {
		found.Release = nil
	}
	in.Found.Commands = append(in.Found.Commands, found)
}

// nameAndChart returns the two operands. Any other may hold flags, unless it follows one that we do not know.
func (in *installation) nameAndChart() (name, chart string) {
	operands := in.operands[1:]
	if len(operands) == 1 { // with --generate-name, or Helm 2's --name
		return cmp.Or(in.last("--name", "--name-template"), in.Hole("the name that Helm generates", in.At)), operands[0]
	}
	isHole := func(word string) bool { return in.Pattern(word) == "*" }
	if len(operands) != 2 {
		if i := slices.IndexFunc(operands, isHole); i >= 0 {
			in.lack("some of its arguments are known only when it runs")
		} else {
			in.lack("its arguments are not understood")
		}
	}
	for len(operands) > 2 && isHole(operands[0]) && !in.mayBeChart(operands[1]) {
		operands = operands[1:]
	}
	operands = append(slices.Clip(operands), "", "")
	return operands[0], operands[1]
}

func (in *installation) mayBeChart(word string) bool {
	return strings.Contains(word, "/") || len(in.Find(in.Dir, word, in.IsDir)) > 0
}

func (in *installation) setRemoteChart(chart string) {
	repository := in.last("--repo")
	if alias, name, _ := strings.Cut(chart, "/"); repository == "" && in.repositories[alias] != "" {
		repository, chart = in.repositories[alias], name
	}
	isPath := strings.HasPrefix(chart, ".") || path.IsAbs(chart) || strings.Count(chart, "/") != 1
	if repository == "" && isPath && !strings.Contains(chart, "://") {
		in.lack("its chart is not in the repository")
		return
	}
	r := &in.release
	r.RemoteChart, r.Version = remote.Redact(chart), in.value(in.last("--version"))
	r.Address = input.ChartAddress(in.value(remote.Redact(repository)), in.value(r.RemoteChart))
	r.Download = input.ChartDownload(in.value(repository), in.value(chart), r.Version)
}

// valueFiles returns each list of values files that the command may use. There are several if
// one path has a hole, as values-$ENV.yaml does. The files that cannot be found are left out.
func (in *installation) valueFiles() [][]string {
	choices := [][]string{nil}
	for _, written := range in.list("-f", "--values") {
		found := in.Find(in.Dir, written, in.IsFile)
		if in.Why(written) != nil && (len(found) == 0 || len(choices) > 1 || path.Base(in.Pattern(written)) == "*") {
			in.lack(in.dependsOn("a values file", written))
			continue
		}
		if len(found) == 0 {
			in.lack("a values file is not in the repository")
			continue
		}
		var longer [][]string
		for _, files := range choices {
			for _, name := range found {
				longer = append(longer, append(slices.Clip(files), name))
			}
		}
		if in.Spend(len(longer)) {
			choices = longer
		}
	}
	return choices
}

// addSettings adds the flags of the --set family, in the order in which Helm applies them.
func (in *installation) addSettings() {
	for _, text := range in.all("--set-json") {
		in.addJSON(text)
	}
	for _, name := range []string{"--set", "--set-string", "--set-file", "--set-literal"} {
		for _, text := range in.all(name) {
			if name == "--set-literal" {
				text = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
			}
			settings, err := helm.ParseSet(text, name != "--set")
			if err != nil {
				in.lack("a " + name + " is not of the form NAME=VALUE")
			}
			for _, setting := range settings {
				if name == "--set-file" {
					setting.Value.Text = in.Hole("the file of a --set-file", in.At)
				}
				in.addSetting(setting)
			}
		}
	}
}

func (in *installation) addSetting(setting input.Setting) {
	name, text := setting.Name.Text, setting.Value.Text
	if in.Why(name) != nil {
		in.lack(in.dependsOn("the name of a setting", name))
		return
	}
	if filetext.SetsSecret(name + "=" + text) {
		text = in.Hole("a secret", in.At)
	}
	setting.Name, setting.Value = in.value(name), doctree.NewString(text, in.At)
	in.Fill(setting.Value)
	in.release.Set = append(in.release.Set, setting)
}

// addJSON adds one --set-json, if it is an object or sets one plain name.
func (in *installation) addJSON(text string) {
	var keys []string
	if !strings.HasPrefix(text, "{") {
		var name string
		name, text, _ = strings.Cut(text, "=")
		keys = strings.Split(name, ".")
	}
	name := strings.Join(keys, ".")
	documents, err := yamljson.ParseJSON(in.At.Holds([]byte(text)))
	if err != nil || len(documents) != 1 || strings.ContainsAny(name, `\[`) || filetext.SetsSecret(name+"="+text) {
		in.lack("a --set-json is not evaluated")
		return
	}
	documents[0].Walk(func(n *doctree.Node) { n.Span = in.At })
	values := (*doctree.Node)(nil).With(documents[0], keys...)
	in.Fill(values)
	in.release.Values = append(in.release.Values, values)
}
