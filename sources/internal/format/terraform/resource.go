package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

const afterApply = "is known only after apply"

// resourceValue is what a reference to one instance of a resource sees: its
// configured arguments, and unknowns for the rest.
func (m *instance) resourceValue(d *config.Declaration, rep *repetition) *lang.Value {
	resourceType := strings.TrimSuffix(d.Address, "."+d.Name())
	reference := lang.Reference{Kind: policy.AfterApply, Path: rep.address, Predicate: afterApply, Remedy: lang.PlanRemedy, At: m.place(d.Block)}
	if d.Type == "data" {
		reference.Predicate = "is read when Terraform runs"
	}
	configured := m.configured(d.Block, rep.scope, reference)
	reference.Resource = wanted(d) != nil && strings.HasPrefix(d.Labels[0], "aws")
	if reference.Resource {
		m.types[rep.address] = d.Labels[0]
	}
	reference.Attribute = func(name string) *lang.Value {
		v := m.derive(resourceType, name, configured, rep)
		if v == nil {
			v = configured(name)
		}
		switch {
		case v == nil && resourceType == "data.aws_iam_policy_document" && strings.HasSuffix(name, "json"):
			v = m.policyText(d, rep, reference, name)
		case v == nil && resourceType == "data.terraform_remote_state" && name == "outputs":
			v = m.once(rep.address+".outputs()", m.at, func() *lang.Value { return m.remoteOutputs(configured, reference) })
		case v == nil:
		case isSecretAttribute(resourceType, name):
			v = m.MarkSensitive(v)
		case reference.Resource && lang.Identifies(name) && m.types[v.Refers] != d.Labels[0]: // a data source stands for what it looks up
			v = v.Copy()
			v.Refers, v.MayNotRefer = rep.address, false
		}
		return v
	}
	return m.Refer(reference)
}

// configured returns the look-up of a block's arguments and nested blocks,
// which gives nil for what is left to the provider.
func (m *instance) configured(block *config.Block, scope lang.Scope, reference lang.Reference) func(string) *lang.Value {
	return func(name string) *lang.Value {
		path := reference.Path + "." + name
		return m.once(path, m.place(block), func() *lang.Value {
			if expression, set := block.Arguments[name]; set {
				if v := m.Eval(expression, scope, path); v.Kind != lang.Null {
					return v
				}
				return nil
			}
			items, secrecy := m.nested(block, name, scope, path, func(nested *config.Block, scope lang.Scope, path string) *lang.Value {
				inner := reference
				inner.Path = path
				inner.Attribute = m.configured(nested, scope, inner)
				return m.Refer(inner)
			})
			if items == nil {
				return nil
			}
			return m.Collect(lang.List, items).With(secrecy)
		})
	}
}

// isSecretAttribute knows the arguments that providers mark as sensitive and
// that a name or label might be taken from.
func isSecretAttribute(resourceType, name string) bool {
	return slices.Contains([]string{"password", "master_password", "secret_string", "set_sensitive", "sensitive_content", "data_json"}, name) ||
		strings.HasPrefix(resourceType, "kubernetes_secret") && strings.HasSuffix(name, "data") && name != "metadata" ||
		resourceType == "aws_ssm_parameter" && name == "value" ||
		resourceType == "local_sensitive_file" && name == "content"
}

// derive returns an attribute that the provider works out from the arguments alone, or nil.
func (m *instance) derive(resourceType, name string, configured func(string) *lang.Value, rep *repetition) *lang.Value {
	path := rep.address + "." + name
	call := func(function string, args ...*lang.Value) *lang.Value {
		if slices.Contains(args, nil) {
			return nil
		}
		return m.Call(rep.scope, path, function, args...)
	}
	variables := func(names ...string) *lang.Value {
		var layers []*lang.Value
		for _, name := range names {
			layers = append(layers, cmp.Or(configured(name), lang.NewNull()))
		}
		return call("merge", layers...)
	}
	var compute func() *lang.Value
	switch resourceType + "." + name {
	case "aws_eks_cluster.id", "data.aws_eks_cluster.id", "awscc_eks_cluster.id", "aws_iam_role.id":
		return configured("name")
	case "terraform_data.output":
		return configured("input")
	case "kubernetes_namespace.id", "kubernetes_namespace_v1.id", "data.kubernetes_namespace.id", "data.kubernetes_namespace_v1.id":
		return call("lookup", call("one", configured("metadata")), lang.NewString("name"))
	case "data.aws_vpc_endpoint_service.service_name":
		compute = func() *lang.Value {
			why := m.Doubt(policy.AfterApply, path, path+" is read when Terraform runs", lang.PlanRemedy, m.at)
			region := notNull(lang.NewUnknown(why), lang.String)
			return call("format", lang.NewString("com.amazonaws.%s.%s"), region, configured("service"))
		}
	case "data.local_file.content":
		compute = func() *lang.Value { return call("file", configured("filename")) }
	case "data.template_file.rendered":
		compute = func() *lang.Value { return call("templatestring", configured("template"), variables("vars")) }
	case "data.kubectl_file_documents.documents", "data.kubectl_file_documents.manifests":
		compute = func() *lang.Value { return m.splitDocuments(path, configured("content")) }
	case "data.kubectl_path_documents.documents", "data.kubectl_path_documents.manifests":
		compute = func() *lang.Value {
			pattern := configured("pattern")
			if pattern == nil || pattern.Kind != lang.String || strings.ContainsAny(call("dirname", pattern).Text, "*?[") {
				return nil
			}
			dir := call("dirname", pattern)
			var texts []*lang.Value
			for _, item := range call("fileset", dir, call("basename", pattern)).Items() {
				file := call("format", lang.NewString("%s/%s"), dir, item.Value)
				if literal := configured("disable_template"); literal != nil && literal.IsTrue() {
					texts = append(texts, call("file", file))
				} else {
					texts = append(texts, call("templatefile", file, variables("vars", "sensitive_vars")))
				}
			}
			return m.splitDocuments(path, texts...)
		}
	default:
		return nil
	}
	return m.once(path+"()", m.at, compute)
}

// splitDocuments returns one text for each YAML document: as a list, or for the
// attribute "manifests", as a map whose keys are left unknown.
func (m *instance) splitDocuments(path string, texts ...*lang.Value) *lang.Value {
	kind, key := lang.List, (*lang.Value)(nil)
	if strings.HasSuffix(path, ".manifests") {
		why := m.Doubt(policy.NotEvaluated, "the keys of "+path, "the keys of "+path+" are made by the provider", lang.PlanRemedy, m.at)
		kind, key = lang.Map, notNull(lang.NewUnknown(why), lang.String)
	}
	var items []lang.Item
	for _, text := range texts {
		if text == nil {
			return nil
		}
		documents, ok := m.Documents(text)
		if !ok && text.Why != nil {
			return lang.NewUnknown(text.Why)
		}
		if !ok {
			return nil
		}
		for _, document := range documents {
			items = append(items, lang.Item{Key: key, Value: m.Encoded(document, path)})
		}
	}
	return m.Collect(kind, items)
}
