// Package components gives the workloads of EKS add-ons and of well-known charts, which
// are not in the inputs. Each is a file in descriptions, and descriptions/README.md is their syntax.
package components

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

//go:embed descriptions/*.yaml
var descriptions embed.FS

var parsed sync.Map // of *doctree.Node, by name

// find returns the description of a chart or add-on, or nil.
func find(name string) *doctree.Node {
	if description, found := parsed.Load(name); found {
		return description.(*doctree.Node)
	}
	text, err := descriptions.ReadFile("descriptions/" + name + ".yaml")
	if err != nil {
		return nil
	}
	documents, errs := yamljson.ParseYAML(filetext.NewSource(name, text))
	if len(errs) > 0 {
		panic(errs[0])
	}
	parsed.Store(name, documents[0])
	return documents[0]
}

// Knows reports whether the chart at an address, as [input.ChartAddress] spells it, is described.
func Knows(address string) bool {
	publisher, name := path.Split(address)
	return publisher != "" && slices.ContainsFunc(find(name).Get("publishers").Items(), func(url *doctree.Node) bool {
		_, address, _ := strings.Cut(url.Text, "://")
		return strings.EqualFold(address+"/", publisher)
	})
}

// Chart returns the documents of a release of a chart that it [Knows], whose values
// files have been read. If an unknown could change any of them, it returns only that.
func Chart(release input.Release) (result input.Result, open *policy.Doubt) {
	name := path.Base(release.Address)
	description := find(name)
	given, open := userValues(release)
	if hasNoPods := len(description.Get("workloads").Items()) == 0; hasNoPods && release.Patched == nil {
		return result, nil // whatever the values are
	}
	open = cmp.Or(release.Patched, open)
	if open != nil {
		return result, open
	}
	in := installation{description: description, chart: name, Context: release.Context, at: release.At, release: release.Name, remedy: release.Remedy}
	if release.Subchart != "" {
		in.chart, in.valuePrefix = release.Subchart, release.Subchart+"."
	}
	in.Assumed = &policy.Assumption{Component: name}
	var differs string
	in.version, differs = chooseVersion(description, release.Version)
	if differs == "" {
		in.pinned = release.Version.Text
	} else {
		in.Assumed.Doubt = &policy.Doubt{Kind: policy.Described, Ref: name, Cause: differs}
	}
	if release.Name.Is("") {
		in.release = policy.Known(name)
	}
	if !release.TemplateNamespace.Is("") && !in.OverrideNamespace {
		in.Namespace = release.TemplateNamespace
	}
	return in.documents(given), nil
}

// Addon returns the documents and Pod Identity associations of an add-on. One that is not described has none.
func Addon(addon input.Addon) (result input.Result) {
	if why := addon.Name.Unknown; why != nil {
		return input.Result{Unresolved: []*policy.Doubt{why}}
	}
	description := find(addon.Name.Text)
	own := description.Get("addon")
	if own == nil || addon.Name.Sensitive {
		return result
	}
	chart := cmp.Or(own.Scalar("chart"), addon.Name.Text)
	description = find(chart)
	in := installation{description: description, chart: chart, Context: addon.Context, at: addon.At, release: policy.Known(addon.Name.Text)}
	in.Origin = "" // a cluster has an add-on only once
	in.Assumed = &policy.Assumption{Component: addon.Name.Text, Addon: true, Default: addon.Default}
	if in.Namespace.Is("") {
		in.Namespace = policy.Known(own.Scalar("namespace"))
	}
	if description.Get("publishers") != nil {
		in.version, _ = chooseVersion(description, chartVersionOf(addon, own))
		in.Assumed.Doubt = &policy.Doubt{
			Kind: policy.Described, Ref: addon.Name.Text, Cause: "the add-on is taken to be like the chart " + chart + " " + in.version.String(),
		}
	}
	const what = "the add-on's configuration"
	var unpacker input.Unpacker
	configured := result.Expect(unpacker.Unpack(&result, addon.Values, what), what, doctree.Map)
	given := in.object()
	if !configured.Is(doctree.Null) {
		given = configured
	}
	if fixed := in.evaluate(own.Get("fixed")); fixed != nil {
		given = doctree.Overlay(given, fixed)
	}
	if account := own.Scalar("serviceAccount"); account != "" && !addon.Role.Is(doctree.Null) && !addon.Role.Value().Is("") {
		given = given.With(addon.Role, append(strings.Split(account, "."), "annotations", policy.RoleAnnotation)...)
	}
	result.Add(in.documents(given))
	if name := given.Get(append(strings.Split(own.Scalar("serviceAccount"), "."), "name")...); name != nil && addon.UsualPodIdentity != nil {
		addon.PodIdentities = append(slices.Clip(addon.PodIdentities), doctree.NewString(name.Text, addon.UsualPodIdentity.Span))
	}
	for _, account := range addon.PodIdentities {
		fields := map[string]*doctree.Node{"namespace": in.node(in.Namespace), "service_account": account}
		association := kinds.InTerraform(kinds.PodIdentity).Object(policy.Meta{Source: account}, cmp.Or(in.Uncertain, account.Uncertain),
			func(name string) *doctree.Node { return fields[name] })
		association.In = addon.In
		result.Objects = append(result.Objects, association)
	}
	return result
}
