package tfplan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func (r *reader) malformed(at *doctree.Node, message string) {
	r.Found.Invalidf(at, "pass the file as Terraform wrote it", "%s", message)
	if !slices.Contains(r.MoreProfiles, policy.Malformed) {
		r.MoreProfiles = append(r.MoreProfiles, policy.Malformed)
	}
}

// header reads what all three formats say of a resource. It reports false for
// one that does not matter.
func header(entry *doctree.Node) (input.Resource, bool) {
	resource := input.Resource{Type: entry.Scalar("type"), Data: entry.Scalar("mode") == "data", Address: entry.Scalar("address")}
	return resource, tfresource.Wanted(resource.Type, resource.Data) != nil
}

// eachShown visits the resources that matter in a module as "show -json" writes
// it, and in those below it. A deposed object is only waiting to be destroyed.
func (r *reader) eachShown(module *doctree.Node, visit func(input.Resource, *doctree.Node)) {
	for _, entry := range r.list(module.Get("resources"), "resources") {
		if resource, wanted := header(entry); wanted && entry.Scalar("deposed_key") == "" {
			visit(resource, entry)
		}
	}
	for _, child := range r.list(module.Get("child_modules"), "child_modules") {
		r.eachShown(child, visit)
	}
}

func (r *reader) readState(module *doctree.Node, except map[string]bool) {
	r.eachShown(module, func(resource input.Resource, entry *doctree.Node) {
		if !except[resource.Address] {
			r.add(resource, entry, entry.Get("values"), nil, maskOf(entry.Get("sensitive_values")))
		}
	})
}

func (r *reader) readRawState(state *doctree.Node) {
	for _, entry := range r.list(state.Get("resources"), "resources") {
		resource, wanted := header(entry)
		if !wanted {
			continue
		}
		block := resource.Type + "." + entry.Scalar("name")
		if resource.Data {
			block = "data." + block
		}
		if module := entry.Scalar("module"); module != "" {
			block = module + "." + block
		}
		for _, instance := range r.list(entry.Get("instances"), "instances") {
			if instance.Scalar("deposed") != "" {
				continue
			}
			resource.Address = block + indexSuffix(instance.Get("index_key"))
			attributes := instance.Get("attributes")
			// An argument of any type is stored together with its type.
			if manifest := attributes.Get("manifest", "value"); manifest != nil && attributes.Get("manifest", "type") != nil {
				attributes = attributes.With(manifest, "manifest")
			}
			r.add(resource, instance, attributes, nil, maskOfPaths(instance.Get("sensitive_attributes")))
		}
	}
}

func indexSuffix(key *doctree.Node) string {
	switch {
	case key.Is(doctree.String):
		return "[" + strconv.Quote(key.Text) + "]"
	case key.Is(doctree.Number):
		return "[" + key.Text + "]"
	}
	return ""
}

// add records a resource whose arguments are values, placed at its entry in the file.
func (r *reader) add(resource input.Resource, entry, values *doctree.Node, unknown, sensitive *mask) {
	if !values.Is(doctree.Map) {
		r.malformed(entry, "the values of "+resource.Address+" are missing")
		return
	}
	resource.Body = &doctree.Node{Kind: doctree.Map, Span: entry.Span}
	resource.Region = cmp.Or(values.Scalar("region"), input.RegionOf(values.Scalar("arn")))
	for _, key := range []string{"id", "arn", "main_route_table_id"} {
		// A VPC stands for its main route table, which this other resource only takes over.
		if id := values.Scalar(key); id != "" && tfresource.NeedsProfile(resource.Type) && resource.Type != "aws_default_route_table" {
			r.addresses[id] = resource.Address
		}
	}
	for _, argument := range tfresource.Wanted(resource.Type, resource.Data) {
		key := argument
		// The provider hides every yaml_body, and gives plans this copy to print.
		if key == "yaml_body" && values.Scalar("yaml_body_parsed") != "" && len(values.Get("sensitive_fields").Items()) == 0 {
			key = "yaml_body_parsed"
		}
		if value := applyMasks(values.Get(key), unknown.at(key), sensitive.at(key), resource.Address+"."+argument, entry.Span); value != nil {
			value.Key = argument
			resource.Body.Children = append(resource.Body.Children, value)
		}
	}
	r.Resources = append(r.Resources, resource)
}
