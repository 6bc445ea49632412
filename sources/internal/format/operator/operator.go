// Package operator reads the FargateProfile objects of Crossplane, of AWS
// Controllers for Kubernetes (ACK) and of Cluster API.
package operator

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const (
	upbound           = "eks.aws.upbound.io"
	upboundNamespaced = "eks.aws.m.upbound.io"
	contrib           = "eks.aws.crossplane.io"
	ack               = "eks.services.k8s.aws"
	clusterAPI        = "infrastructure.cluster.x-k8s.io"
)

// Markers are substrings of which every such object holds one.
var Markers = []string{upbound, upboundNamespaced, contrib, ack, "AWSFargateProfile"}

// fields are the parts of a profile, wherever its operator keeps them.
type fields struct{ name, cluster, selectors, role, subnets *doctree.Node }

// Format reads profiles that operators manage.
var Format = input.Format{Read: Read, Markers: Markers, HoldsProfiles: true}

// Read is an [input.Reader].
func Read(doc input.Document) (input.Result, bool) {
	var result input.Result
	if kind := doc.Root.Scalar("kind"); kind != "FargateProfile" && kind != "AWSFargateProfile" {
		return result, false
	}
	object := doctree.Placeholders(doc.Root)
	var found fields
	switch group, _, _ := strings.Cut(doc.Root.Scalar("apiVersion"), "/"); group {
	case upbound, upboundNamespaced:
		found = crossplaneFields(object, "selector", "subnetIds")
	case contrib:
		found = crossplaneFields(object, "selectors", "subnets")
	case ack:
		spec := object.Get("spec")
		found = fields{
			name: spec.Get("name"), cluster: first(spec.Get("clusterName"), spec.Get("clusterRef", "from", "name")),
			selectors: spec.Get("selectors"), role: first(spec.Get("podExecutionRoleARN"), spec.Get("podExecutionRoleRef")),
			subnets: first(spec.Get("subnets"), spec.Get("subnetRefs")),
		}
	case clusterAPI:
		found = clusterAPIFields(object, doc.NamespaceOf(doc.Root))
	default:
		return result, false
	}
	cluster := input.Cluster{Name: result.Text(found.cluster, "the cluster's name")}
	cluster.Profiles = []*policy.Profile{{
		Name:      result.Text(found.name, "a profile's name"),
		Selectors: result.Selectors(found.selectors, input.SelectorKeys{Namespace: "namespace", Labels: "labels"}),
		Settings:  input.ProfileSettings(found.role, found.subnets),
		Address:   "FargateProfile/" + object.Get("metadata", "name").Value().String(),
		Uncertain: doc.Uncertain, Origin: first(object.Get("metadata", "name"), object),
	}}
	result.Clusters = []input.Cluster{cluster}
	return result, true
}

func crossplaneFields(object *doctree.Node, selectors, subnets string) fields {
	get := func(path ...string) *doctree.Node {
		return first(object.Get("spec", "forProvider").Get(path...), object.Get("spec", "initProvider").Get(path...))
	}
	generated := doctree.NewUnknown(&policy.Doubt{
		Kind: policy.AfterApply, Ref: "crossplane.io/external-name",
		Cause: "the profile's name is generated", Remedy: "set the annotation crossplane.io/external-name", Origin: object,
	}, object.Span)
	return fields{
		name:      first(object.Get("metadata", "annotations", "crossplane.io/external-name"), object.Get("metadata", "name"), generated),
		cluster:   first(get("clusterName"), get("clusterNameRef", "name")),
		selectors: get(selectors),
		role:      first(get("podExecutionRoleArn"), get("podExecutionRoleArnRef")),
		subnets:   first(get(subnets), get(strings.TrimSuffix(subnets, "s")+"Refs")),
	}
}

func clusterAPIFields(object *doctree.Node, namespace policy.Value) fields {
	spec, name := object.Get("spec"), object.Get("metadata", "name")
	// The provider's default is NAMESPACE_NAME, and a hash if that is too long.
	generated := doctree.NewString(strings.ReplaceAll(namespace.Text+"_"+name.Scalar(), ".", "_"), first(name, object).Span)
	if !namespace.IsKnown() || namespace.Text == "" || name.Scalar() == "" || len(generated.Text) >= 100 {
		generated = doctree.NewUnknown(&policy.Doubt{
			Kind: policy.AfterApply, Ref: "spec.profileName",
			Cause: "the profile's name is generated", Remedy: "set spec.profileName", Origin: object,
		}, generated.Span)
	}
	return fields{
		name: first(spec.Get("profileName"), generated), cluster: spec.Get("clusterName"),
		selectors: spec.Get("selectors"), role: spec.Get("roleName"), subnets: spec.Get("subnetIDs"),
	}
}

// first returns the first node that is set, or nil.
func first(nodes ...*doctree.Node) *doctree.Node {
	for _, n := range nodes {
		if !n.Is(doctree.Null) {
			return n
		}
	}
	return nil
}
