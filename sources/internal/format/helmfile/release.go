package helmfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// changers are the fields by which a release gives other objects than its chart and values do.
var changers = []string{"strategicMergePatches", "jsonPatches", "transformers", "postRenderer", "forceNamespace", "dependencies", "reuseValues"}

func (s *state) value(n *doctree.Node) policy.Value {
	value := holes.Value(n.Scalar(), s.doubts)
	if n != nil {
		value.Origin = n
	}
	return value
}

func (s *state) addRelease(written *doctree.Node) {
	entry, isRead := s.withTemplates(s.inherited(written, 0))
	if !isRead {
		s.isPartial = true
		return
	}
	if entry.Scalar("name") == "" || entry.Scalar("chart") == "" {
		s.found.Invalidf(written, "give it both", "a release of helmfile must have a name and a chart")
		return
	}
	release := input.Release{Name: s.value(entry.Get("name")), At: cmp.Or(written.Get("name"), written).Span}
	release.Namespace = s.value(cmp.Or(s.top.Get("namespace"), entry.Get("namespace")))
	release.Target = s.target()
	command, isFound := s.locate(entry, &release)
	isInstalled, why := s.isInstalled(entry)
	if !isInstalled {
		s.idle = append(s.idle, release.Chart)
	}
	if !isInstalled || !isFound {
		return
	}
	release.Uncertain = policy.Existence(why)
	command.IsPartial = !s.addValues(entry, &release)
	for _, field := range changers {
		if set := cmp.Or(entry.Get(field), s.top.Get("helmDefaults", field)); len(set.Items()) > 0 || set.Scalar() != "" && set.Scalar() != "false" {
			s.leaveUnchecked(policy.NotEvaluated, "the release "+release.Name.String()+" has "+field, set.Span)
			command.IsPartial = true
		}
	}
	if command.IsPartial {
		release.Uncertain = s.notFollowed(policy.MayNotExist, "only some of the release "+release.Name.String()+" is known", release.At)
	}
	release.Origin = input.ReleaseOrigin(release)
	if s.environment != "default" {
		release.Origin += " for " + s.environment
	}
	command.Context = release.Context
	if command.Release == nil && !release.Namespace.IsKnown() {
		s.leaveUnchecked(policy.Unset, "the namespace of "+release.Name.String()+" is not known", release.At)
		command.IsPartial = true
	}
	if !command.IsPartial || command.Path != "" {
		s.found.Commands = append(s.found.Commands, command)
	}
}

// mostUnknowns keeps a run quick, since a local chart is rendered several times for each unknown in its values.
const mostUnknowns = 48

// dropMostUnknown lists the releases with the most unknowns as not checked, until those of the rest are within [mostUnknowns].
func (r *reader) dropMostUnknown() {
	var local []*input.Command
	counts := map[*input.Command]int{}
	for i, command := range r.found.Commands {
		if command.Release != nil && command.Path != "" {
			local = append(local, &r.found.Commands[i])
			counts[&r.found.Commands[i]] = countUnknowns(command.Release.Values)
		}
	}
	slices.SortStableFunc(local, func(a, b *input.Command) int { return counts[a] - counts[b] })
	total := 0
	for _, command := range local {
		total += counts[command]
		if total > mostUnknowns {
			r.leaveUnchecked(policy.Unset, "too many values of the release "+command.Release.Name.String()+" are known only when it runs", command.Release.At)
			command.Release, command.IsPartial = nil, true
		}
	}
}

func countUnknowns(layers []*doctree.Node) (count int) {
	for _, layer := range layers {
		layer.Walk(func(n *doctree.Node) {
			if n.Unknown != nil {
				count++
			}
		})
	}
	return count
}

// target returns the clusters that the environment stands for.
func (s *state) target() input.Target {
	switch {
	case s.environment == "default":
		return input.Target{}
	case envname.Of(s.environment) != "":
		return input.Target{By: policy.ByPath, Name: s.environment}
	}
	return input.Target{By: policy.ByCommand, Name: s.environment}
}

// inherited returns a release over the templates that it inherits.
func (s *state) inherited(release *doctree.Node, level int) *doctree.Node {
	var base *doctree.Node
	for _, parent := range release.Get("inherit").Items() {
		if level > depth.Max || !s.spend(parent.Span) {
			break
		}
		template := merge(s.inherited(s.top.Get("templates", parent.Scalar("template")), level+1))
		template.Children = slices.DeleteFunc(slices.Clone(template.Children), func(field *doctree.Node) bool {
			return slices.ContainsFunc(parent.Get("except").Items(), func(name *doctree.Node) bool { return name.Text == field.Key })
		})
		base = extend(base, template)
	}
	return extend(base, release)
}

// templated are the fields of a release that may hold templates of its own, in an order in which each can use those before it.
var templated = []string{"name", "namespace", "chart", "version", "labels", "installedTemplate", "values", "valuesTemplate", "secrets", "setTemplate"}

// withTemplates returns a release with those filled in, and reports whether that could be done.
func (s *state) withTemplates(release *doctree.Node) (_ *doctree.Node, isRead bool) {
	isRead = true
	for _, field := range templated {
		written := release.Get(field)
		if written == nil {
			continue
		}
		filled := written.Rewrite(func(n *doctree.Node) {
			// A map under "values" goes to the chart as it is, which may have templates of its own.
			isForChart := field == "values" && (n.Key != "" || !slices.ContainsFunc(written.Children, func(item *doctree.Node) bool { return item.Text == n.Text }))
			if !n.Is(doctree.String) || isForChart || !strings.Contains(n.Text, "{{") || !isRead {
				return
			}
			output, fault := s.execute(n.Text, s.data(release), n.Span)
			if fault != nil {
				s.report(fault)
			}
			n.Text, isRead = output, fault == nil
		})
		release = release.With(filled, field)
	}
	return release, isRead
}

// isInstalled goes by "installed" and "condition". It gives a doubt if either is not known.
func (s *state) isInstalled(release *doctree.Node) (bool, *policy.Doubt) {
	switches := []*doctree.Node{cmp.Or(release.Get("installedTemplate"), release.Get("installed"))}
	if condition := release.Scalar("condition"); condition != "" {
		switches = append(switches, cmp.Or(s.values().Get(strings.Split(condition, ".")...), doctree.NewString("false", release.Span)))
	}
	var why *policy.Doubt
	for _, written := range switches {
		if strings.TrimSpace(written.Scalar()) == "false" {
			return false, nil
		}
		why = cmp.Or(why, s.value(written).Unknown)
	}
	return true, why
}

// locate finds the chart of a release, which may also be an overlay or a directory of manifests.
func (s *state) locate(entry *doctree.Node, release *input.Release) (command input.Command, isFound bool) {
	chart := entry.Scalar("chart")
	alias, name, _ := strings.Cut(chart, "/")
	repositories := s.top.Get("repositories").Items()
	known := slices.IndexFunc(repositories, func(repository *doctree.Node) bool { return repository.Scalar("name") == alias })
	local := s.find(chart)
	switch {
	case hasHole(chart):
		s.leaveUnchecked(policy.Unset, "a chart depends on "+s.nameOfHole(chart), release.At)
		s.isPartial = true
		return command, false
	case len(local) == 1 && helm.IsChart(s.tree, local[0]):
		release.Chart = local[0]
		return input.Command{Path: local[0], Release: release}, true
	case len(local) == 1 && kustomize.FileIn(s.tree, local[0]) != "":
		return input.Command{Path: local[0], Kind: input.OverlayUnit}, true
	case len(local) == 1 && known < 0:
		return input.Command{Path: local[0], Recurse: true}, true
	case strings.HasPrefix(chart, ".") || path.IsAbs(chart):
		s.leaveUnchecked(policy.Unreadable, "the chart "+chart+" is not in the repository", release.At)
		return command, false
	}
	var url string
	if known >= 0 {
		url, chart = repositories[known].Scalar("url"), name
		if repositories[known].Scalar("oci") == "true" && !strings.Contains(url, "://") {
			url = "oci://" + url
		}
	}
	text := func(text string) policy.Value { return holes.Value(text, s.doubts) }
	release.RemoteChart, release.Version = remote.Redact(chart), s.value(entry.Get("version"))
	release.Address = input.ChartAddress(text(remote.Redact(url)), text(release.RemoteChart))
	release.Download = input.ChartDownload(text(url), text(chart), release.Version)
	return input.Command{Release: release}, true
}

// addValues gives a release its values and settings, and reports whether they could all be read.
func (s *state) addValues(entry *doctree.Node, release *input.Release) bool {
	isOptional := isLenient(entry, s.top)
	templates, hasTemplates := s.layers(entry.Get("valuesTemplate"), s.data(entry), isOptional)
	values, hasValues := s.layers(entry.Get("values"), s.data(entry), isOptional)
	secrets, hasSecrets := s.secrets(entry.Get("secrets"), isOptional)
	withHoles := func(n *doctree.Node) *doctree.Node {
		n = n.Rewrite(func(*doctree.Node) {})
		holes.Fill(n, s.doubts)
		return n
	}
	for _, layer := range slices.Concat(templates, values, secrets) {
		if !layer.Is(doctree.Null) {
			release.Values = append(release.Values, withHoles(layer))
		}
	}
	for _, field := range []string{"setTemplate", "set", "setString"} {
		for _, set := range entry.Get(field).Items() {
			value := cmp.Or(set.Get("value"), set.Get("values"), doctree.NewString("", set.Span)).Rewrite(func(n *doctree.Node) {
				n.Text = strings.NewReplacer(",", `\,`, "{", `\{`, "}", `\}`).Replace(n.Text)
			})
			if set.Get("file") != nil {
				value = doctree.NewString(s.hole("the file of a setting", set.Span), set.Span)
			}
			release.Set = append(release.Set, input.Setting{Name: s.value(set.Get("name")), Value: withHoles(value), AsString: field == "setString"})
		}
	}
	return hasTemplates && hasValues && hasSecrets
}
