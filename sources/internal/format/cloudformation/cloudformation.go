// Package cloudformation reads CloudFormation templates, among them those that
// the CDK synthesises.
package cloudformation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

const (
	clusterType     = "AWS::EKS::Cluster"
	profileType     = "AWS::EKS::FargateProfile"
	cdkClusterType  = "Custom::AWSCDK-EKS-Cluster"
	cdkProfileType  = "Custom::AWSCDK-EKS-FargateProfile"
	cdkManifestType = "Custom::AWSCDK-EKS-KubernetesResource"
	nodeGroupType   = "AWS::EKS::Nodegroup"
	cdkChartType    = "Custom::AWSCDK-EKS-HelmChart"
)

// Markers are the resource types that are read. Every template that matters holds one.
var Markers = append(eksTypes(), nodeGroupType, cdkClusterType, cdkProfileType, cdkManifestType, cdkChartType)

func eksTypes() (types []string) {
	for _, row := range kinds.Where(func(k *kinds.Kind) bool { return k.Role == kinds.EKS && k.CloudFormation != "" }) {
		types = append(types, row.CloudFormation)
	}
	return types
}

// Format reads templates.
var Format = input.Format{Read: Read, Markers: Markers, HoldsProfiles: true}

// Stacks reads the templates that only hold other stacks.
var Stacks = input.Format{Read: Read, Markers: StackMarkers}

// Read reads a template and those nested in it. It reports false if they have nothing of EKS in them.
func Read(doc input.Document) (input.Result, bool) {
	if !mayHaveEKS(doc.Root) {
		return input.Result{}, false
	}
	t := newTemplate(doc.Root, &shared{
		tree: doc.Tree, nested: map[string]*doctree.Node{}, emptyDefaults: map[filetext.Span]*policy.Doubt{},
		ofRun: doc.Root.Span.Account().Counter(expansionOfARun, expansionAllowed),
	})
	if !t.read() {
		return input.Result{}, false
	}
	if slices.ContainsFunc(t.Clusters, func(c input.Cluster) bool { return len(c.Profiles) > 0 }) {
		t.addInfrastructure()
	}
	t.addOrder()
	return t.Result, true
}

// read reports whether the template, or one nested in it, has anything of EKS.
func (t *template) read() bool {
	resources := t.root.Get("Resources")
	matters := declares(resources, Markers...)
	// Clusters go first, so that a profile can tell which of them it names.
	for _, resource := range resources.Children {
		if isCluster(resource) {
			t.addCluster(resource)
		}
		t.addNodeSign(resource)
	}
	var more []*policy.Doubt
	for _, resource := range resources.Children {
		if resource.Key == "Fn::Transform" || strings.HasPrefix(resource.Key, "Fn::ForEach") && declares(resource, profileType, cdkProfileType) {
			more = append(more, &policy.Doubt{
				Kind: policy.NotEvaluated, Ref: t.prefix + resource.Key,
				Cause: resource.Key + " is expanded by CloudFormation", Remedy: passProcessed, Origin: resource,
			})
		} else if slices.Contains(StackMarkers, resource.Scalar("Type")) {
			matters = t.addStack(resource) || matters
		} else {
			t.addResource(resource)
		}
	}
	if matters {
		t.MayHaveMore(more...)
	}
	return matters
}

// mayHaveEKS reports whether a template has a resource of EKS, or a nested stack.
func mayHaveEKS(root *doctree.Node) bool {
	resources := root.Get("Resources")
	return resources.Is(doctree.Map) && (declares(resources, Markers...) || declares(resources, StackMarkers...))
}

// declares reports whether n holds a resource of one of the types, at any depth.
func declares(n *doctree.Node, types ...string) bool {
	if n.Key == "Type" && slices.Contains(types, n.Text) {
		return true
	}
	return n.Key != "Properties" && slices.ContainsFunc(n.Children, func(child *doctree.Node) bool { return declares(child, types...) })
}

func isCluster(resource *doctree.Node) bool {
	return resource.Scalar("Type") == clusterType || resource.Scalar("Type") == cdkClusterType
}

func (t *template) addResource(resource *doctree.Node) {
	kind := resource.Scalar("Type")
	if !slices.Contains(Markers, kind) || isCluster(resource) || kind == nodeGroupType {
		return
	}
	exists, doubt := t.exists(resource)
	if row := rowOf(resource); exists && row != nil {
		object := t.addObject(resource, row, doubt, t.clusterOf(resource, keyIn(resource, "ClusterName")))
		if row.Name == kinds.Addon {
			t.Addons = append(t.Addons, kinds.ReadAddon(object, kinds.PascalCase, func(key string) *doctree.Node {
				if key == "ConfigurationValues" {
					return t.embedded(resource, key)
				}
				return t.property(resource, key)
			}, resource))
		}
	}
	switch {
	case !exists:
	case kind == profileType:
		t.addProfile(resource, doubt, input.SelectorKeys{Namespace: "Namespace", Labels: "Labels", Key: "Key", Value: "Value"})
	case kind == cdkProfileType:
		t.addProfile(resource, doubt, input.SelectorKeys{Namespace: "namespace", Labels: "labels"})
	case kind == cdkManifestType:
		t.addManifests(resource, doubt)
	case kind == cdkChartType:
		t.addChart(resource, doubt)
	}
}

// exists applies a resource's condition. The doubt is set if that is unknown.
func (t *template) exists(resource *doctree.Node) (exists bool, doubt *policy.Doubt) {
	name := resource.Get("Condition")
	if name.Is(doctree.Null) {
		return true, t.doubt
	}
	holds := t.condition(name)
	return holds.Text != "false", cmp.Or(t.doubt, holds.Unknown)
}

// written returns a property as the template has it.
func (t *template) written(resource *doctree.Node, key string) *doctree.Node {
	properties := resource.Get("Properties")
	searched := len(properties.Items())
	if hasCDKConfig(resource) {
		properties = properties.Get("Config")
	}
	if !t.afford(searched+len(properties.Items()), resource) {
		return doctree.NewUnknown(policy.Malformed, resource.Span)
	}
	if name, _ := function(properties); name != "" || properties.Get(key) == nil && properties.Get("Fn::Transform") != nil {
		return t.eval(properties).Get(key)
	}
	return properties.Get(key)
}

// property returns the value of a property.
func (t *template) property(resource *doctree.Node, key string) *doctree.Node {
	return doctree.Placeholders(t.eval(t.written(resource, key)).Rewrite(func(n *doctree.Node) {
		if why := t.emptyDefaults[n.Span]; why != nil && n.Is(doctree.String) && n.Text == "" {
			n.Kind, n.Unknown = doctree.Unknown, why
		}
	}))
}

// name returns a name that CloudFormation generates if the template gives none.
func (t *template) name(resource *doctree.Node, key string) *doctree.Node {
	if name := t.property(resource, key); !name.Is(doctree.Null) {
		return name
	}
	return t.unknown(policy.AfterApply, resource.Key, resource, "the name of "+t.prefix+resource.Key+" is generated when it is created", "set its name")
}

// keyIn returns a property's name as a resource spells it: the CDK's cluster and profile start theirs in lower case.
func keyIn(resource *doctree.Node, key string) string {
	if hasCDKConfig(resource) {
		return strings.ToLower(key[:1]) + key[1:]
	}
	return key
}

func hasCDKConfig(resource *doctree.Node) bool {
	return resource.Scalar("Type") == cdkClusterType || resource.Scalar("Type") == cdkProfileType
}

func (t *template) addCluster(resource *doctree.Node) {
	exists, doubt := t.exists(resource)
	if !exists {
		return
	}
	key := keyIn(resource, "Name")
	if writer, written := t.whereWritten(t.written(resource, key)); written != nil {
		writer.clusterRefs[string(written.AppendJSON(nil))] = t.prefix + resource.Key
	}
	cluster := input.ClusterRef{Name: t.Text(t.name(resource, key), key), Ref: t.prefix + resource.Key}
	t.Clusters = append(t.Clusters, input.Cluster{Name: cluster.Name, Ref: cluster.Ref, Creates: true, Nodes: policy.Nodes{Declared: resource.Span}})
	t.addObject(resource, rowOf(resource), doubt, cluster)
	t.Addons = append(t.Addons, input.DefaultAddons(doubt, cluster, t.property(resource, keyIn(resource, "BootstrapSelfManagedAddons")), "false", resource.Span)...)
}

// clusterRef tells apart clusters with unknown names: those that are written
// alike are one.
func (t *template) clusterRef(written *doctree.Node, profile string) string {
	if name, target := function(written); name == "Ref" && isCluster(t.resources[target.Text]) {
		return t.prefix + target.Text
	}
	text := string(written.AppendJSON(nil))
	t.clusterRefs[text] = cmp.Or(t.clusterRefs[text], profile)
	return t.clusterRefs[text]
}

// clusterOf returns the cluster that a property of a resource names.
func (t *template) clusterOf(resource *doctree.Node, key string) input.ClusterRef {
	cluster := input.ClusterRef{Name: t.Text(t.property(resource, key), key)}
	if !cluster.Name.IsKnown() {
		writer, written := t.whereWritten(t.written(resource, key))
		cluster.Ref = writer.clusterRef(written, t.prefix+resource.Key)
	}
	return cluster
}

func (t *template) addProfile(resource *doctree.Node, doubt *policy.Doubt, keys input.SelectorKeys) {
	property := func(key string) *doctree.Node { return t.property(resource, keyIn(resource, key)) }
	named, nameKey := t.clusterOf(resource, keyIn(resource, "ClusterName")), keyIn(resource, "FargateProfileName")
	cluster := input.Cluster{Name: named.Name, Ref: named.Ref}
	cluster.Profiles = []*policy.Profile{{
		Name:      t.Text(t.name(resource, nameKey), nameKey),
		Selectors: t.Selectors(property("Selectors"), keys),
		Settings:  input.ProfileSettings(property("PodExecutionRoleArn"), property("Subnets")),
		Address:   t.prefix + resource.Key, Uncertain: doubt, Origin: resource,
	}}
	if !hasCDKConfig(resource) {
		cluster.Profiles[0].Form = policy.CloudFormationForm
	}
	t.Clusters = append(t.Clusters, cluster)
}
