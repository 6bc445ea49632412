package tfresource

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

func (b *builder) addRelease(resource input.Resource) {
	body := resource.Body
	if body == nil {
		return
	}
	release := input.Release{Context: b.context(resource), Name: b.Text(body.Get("name"), "name"), At: cmp.Or(resource.Entry, body.Span)}
	release.Origin = "release " + release.Name.String()
	if b.root.Dir != "." {
		release.Origin += " in " + b.root.Dir
	}
	release.Installer = &policy.Object{
		Kind: resource.Type, Meta: policy.Meta{Origin: b.root.Dir, Source: body.Span}, Address: resource.Address, Order: resource.Order,
		Data: &policy.Data{Items: []*policy.Data{{Key: "wait", Value: body.Get("wait").Detached()}}},
	}
	// It is a list of blocks before version 3 of the provider, and an object since.
	if renderer := body.Get("postrender"); len(renderer.Items()) > 0 || renderer.FirstUnknown() != nil {
		release.Patched = input.PostRenderer(renderer)
		release.Uncertain = cmp.Or(release.Uncertain, release.Patched)
	}
	if namespace := b.Text(body.Get("namespace"), "namespace"); !namespace.Is("") {
		release.Namespace = namespace
	}
	repository, chart := b.Text(body.Get("repository"), "repository"), b.Text(body.Get("chart"), "chart")
	release.Chart, release.RemoteChart = b.chart(repository, chart)
	release.Address, release.Version = input.ChartAddress(repository, chart), b.Text(body.Get("version"), "version")
	release.Hooks = input.NoHooks(body.Get("disable_webhooks")) // despite its name
	wanted := release.Version
	if wanted.Is("") && body.Scalar("devel") == "true" {
		wanted.Text = ">0.0.0-0"
	}
	release.Download = input.ChartDownload(repository, chart, wanted)
	release.Values = append(input.ReusedValues(body.Get("reuse_values"), body.Get("reset_values")), b.values(b.Expect(body.Get("values"), "values", doctree.List))...)
	// This is the order in which the provider applies them.
	for _, argument := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		settings := b.settings(body.Get(argument), argument)
		if revision := body.Get("set_wo_revision"); argument == "set_wo" {
			settings = writeOnly(resource.Address, settings, revision)
		}
		release.Set = append(release.Set, settings...)
	}
	names := &policy.Data{Key: "set"}
	for _, setting := range body.Get("set").Items() {
		names.Items = append(names.Items, &policy.Data{Value: setting.Get("name").Detached()})
	}
	release.Installer.Data.Items = append(release.Installer.Data.Items, names)
	b.Releases = append(b.Releases, release)
}

// writeOnly returns the settings of set_wo, which the provider applies only if its revision is above 0.
func writeOnly(address string, settings []input.Setting, revision *doctree.Node) []input.Setting {
	if why := revision.FirstUnknown(); why != nil {
		for i := range settings {
			settings[i].Value = doctree.NewUnknown(why, revision.Span)
		}
		return settings
	}
	if number, _ := strconv.Atoi(revision.Scalar()); number <= 0 {
		return nil
	}
	if len(settings) == 0 {
		// A plan or state never holds them.
		hidden := doctree.NewUnknown(&policy.Doubt{
			Kind: policy.Unset, Ref: address + ".set_wo",
			Cause: "set_wo is write-only, so its values are not stored", Remedy: "check the configuration instead", Origin: revision,
		}, revision.Span)
		return []input.Setting{{Name: hidden.Value(), Value: hidden}}
	}
	return settings
}

// claimChart speaks for the chart of a release that deploys nothing.
func (b *builder) claimChart(body *doctree.Node) {
	var unused input.Result // nothing is wrong with what is never applied
	if local, _ := b.chart(unused.Text(body.Get("repository"), "repository"), unused.Text(body.Get("chart"), "chart")); local != "" {
		b.Claims = append(b.Claims, local)
	}
}

// chart returns the chart's path in the tree if it may be local, and its name
// if it may be remote.
func (b *builder) chart(repository, chart policy.Value) (local, title string) {
	title = cmp.Or(chart.String(), "(unknown)")
	for _, part := range []policy.Value{repository, chart} {
		if !part.IsKnown() || part.Sensitive || strings.Contains(part.Text, "://") {
			return "", title
		}
	}
	name := chart.Text
	if repository.Text != "" && !strings.Contains(name, "/") {
		name = repository.Text + "/" + name // a directory of charts, or a repository's alias
	}
	switch {
	case name == "":
		return "", title
	case path.IsAbs(name):
		return "", path.Base(name)
	case strings.HasPrefix(name, ".") && b.root.File == "":
		// A plan may have been made in another directory, so its chart may be missing.
		title = ""
	}
	return remote.Join(b.root.Dir, name), title
}

func (b *builder) values(list *doctree.Node) []*doctree.Node {
	var values []*doctree.Node
	for _, text := range list.Items() {
		parsed := b.Expect(b.unpacker.Unpack(&b.Result, text, "values"), "each item of values", doctree.Map)
		if doubt := cmp.Or(list.Uncertain, text.Uncertain); doubt != nil {
			parsed = doctree.NewUnknown(doubt, text.Span)
		}
		if !parsed.Is(doctree.Null) {
			values = append(values, parsed)
		}
	}
	if list != nil && list.Unknown != nil {
		values = append(values, doctree.NewUnknown(list.Unknown, list.Span))
	}
	return values
}

// settings reads set and its kin, which are blocks before version 3 of the
// provider and lists since. Both have one shape here.
func (b *builder) settings(list *doctree.Node, argument string) []input.Setting {
	list = b.Expect(list, argument, doctree.List)
	var settings []input.Setting
	for _, item := range list.Items() {
		item = b.Expect(item, "each item of "+argument, doctree.Map)
		if item.Is(doctree.Null) {
			continue
		}
		value := item.Get("value")
		if value.Is(doctree.Null) {
			value = doctree.NewString("", item.Span)
		}
		if doubt := cmp.Or(list.Uncertain, item.Uncertain, item.Get("type").FirstUnknown()); doubt != nil {
			value = doctree.NewUnknown(doubt, value.Span)
		}
		value = value.Rewrite(func(n *doctree.Node) {
			if n.Is(doctree.Number) || n.Is(doctree.Bool) {
				n.Kind = doctree.String // Helm gets the text, and picks a type itself
			}
			n.Sensitive = n.Sensitive || argument == "set_sensitive" || argument == "set_wo"
		})
		if at := value.Span; value.Sensitive && at.Source != nil {
			at.Source.Hide(int(at.Line), int(at.Line))
		}
		settings = append(settings, input.Setting{
			Name: b.Text(item.Get("name"), "a setting's name"), Value: value,
			AsString: item.Scalar("type") == "string" || item.Scalar("type") == "literal",
		})
	}
	if list != nil && list.Unknown != nil {
		rest := doctree.NewUnknown(list.Unknown, list.Span)
		settings = append(settings, input.Setting{Name: rest.Value(), Value: rest})
	}
	return settings
}
