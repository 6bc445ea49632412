package pulumi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// parts splits urn:pulumi:STACK::PROJECT::TYPE::NAME.
func (res resource) parts() (stack, address, name string) {
	parts := strings.SplitN(strings.TrimPrefix(res.urn, "urn:pulumi:"), "::", 4)
	if len(parts) < 4 {
		return "", res.urn, res.urn
	}
	return parts[1] + "/" + parts[0], parts[2] + "::" + parts[3], parts[3]
}

// isExternal reports whether the program only looks the resource up.
func (res resource) isExternal() bool { return res.state.Scalar("external") == "true" }

func (res resource) isCluster() bool {
	return res.state.Scalar("type") == "aws:eks/cluster:Cluster" || res.state.Scalar("type") == "aws-native:eks:Cluster"
}

// grantsNodePolicy reports whether it is a role, or an attachment to one, with the policy that nodes need.
func (res resource) grantsNodePolicy() (found bool) {
	kind, inputs := res.state.Scalar("type"), res.state.Get("inputs")
	isOfIAM := strings.HasPrefix(kind, "aws:iam/") || strings.HasPrefix(kind, "aws-native:iam:")
	if isOfIAM && inputs != nil {
		inputs.Walk(func(n *doctree.Node) { found = found || strings.Contains(n.Text, "AmazonEKSWorkerNode") })
	}
	return found
}

// nodeMakers are the types that give a cluster nodes. The eks package makes its own with a CloudFormation stack.
var nodeMakers = []string{
	"aws:eks/nodeGroup:NodeGroup", "aws-native:eks:Nodegroup", "aws:autoscaling/group:Group", "aws-native:autoscaling:AutoScalingGroup", "aws:cloudformation/stack:Stack",
}

func (r *reader) addAll(resources []resource) {
	r.byURN, r.clusters = map[string]resource{}, map[string]input.Cluster{}
	for _, res := range resources {
		r.byURN[res.urn] = res
		if res.isCluster() {
			_, address, _ := res.parts()
			r.clusters[res.urn] = input.Cluster{Name: r.name(res, r.arguments(res), "name"), Ref: address, Creates: !res.isExternal(), Nodes: policy.Nodes{Declared: res.state.Span}}
			r.Clusters = append(r.Clusters, r.clusters[res.urn])
			if arguments := r.arguments(res); !res.isExternal() {
				in := input.ClusterRef{Name: r.clusters[res.urn].Name, Ref: address}
				if auto := arguments.Get("computeConfig", "enabled"); auto != nil && auto.Scalar() != "false" {
					r.NodeSigns = append(r.NodeSigns, input.NodeSign{Kind: input.AutoModeSign, In: in})
				}
				r.Addons = append(r.Addons, input.DefaultAddons(nil, in, arguments.Get("bootstrapSelfManagedAddons"), "false", arguments.Span)...)
			}
		}
	}
	for _, res := range resources {
		switch kind := res.state.Scalar("type"); {
		case kind == "aws:eks/fargateProfile:FargateProfile":
			r.addProfile(res, "subnetIds", input.SelectorKeys{Namespace: "namespace", Labels: "labels"})
		case kind == "aws-native:eks:FargateProfile":
			r.addProfile(res, "subnets", input.SelectorKeys{Namespace: "namespace", Labels: "labels", Key: "key", Value: "value"})
		case slices.Contains(nodeMakers, kind):
			r.NodeSigns = append(r.NodeSigns, input.NodeSign{Kind: input.NodeGroupSign})
		case res.grantsNodePolicy():
			r.NodeSigns = append(r.NodeSigns, input.NodeSign{Kind: input.NodeRoleSign})
		case kinds.InPulumi(kind) != nil:
			arguments := r.arguments(res)
			object := kinds.InPulumi(kind).Object(policy.Meta{Source: arguments}, nil, func(name string) *doctree.Node { return arguments.Get(kinds.CamelCase(name)) })
			_, object.Address, _ = res.parts()
			object.In = r.clusterNamedBy(res, arguments)
			r.Objects = append(r.Objects, object)
			if object.Kind == kinds.Addon {
				r.Addons = append(r.Addons, kinds.ReadAddon(object, kinds.CamelCase, func(key string) *doctree.Node { return arguments.Get(key) }, arguments))
			}
		case res.isExternal(), res.state.Scalar("custom") == "false":
			// The objects of a component, such as a Chart, are resources of their own.
		case kind == "kubernetes:helm.sh/v3:Release":
			r.addRelease(res)
		case strings.HasPrefix(kind, "kubernetes:") && !strings.HasSuffix(kind, "Patch"):
			r.addObject(res)
		}
	}
}

// name reads a name that Pulumi or AWS generates if the program gives none.
func (r *reader) name(res resource, arguments *doctree.Node, key string) policy.Value {
	node := arguments.Get(key)
	if node.Is(doctree.Null) && !res.created {
		_, _, name := res.parts()
		node = r.decode(res.state.Get("outputs", key), res.state.Scalar("type"), name+"."+key)
	}
	if !node.Is(doctree.Null) {
		return r.Text(node, key)
	}
	return policy.Value{Unknown: generated(res, key, arguments), Origin: arguments}
}

func generated(res resource, key string, at *doctree.Node) *policy.Doubt {
	_, address, name := res.parts()
	return &policy.Doubt{
		Kind: policy.AfterApply, Ref: address + "." + key,
		Cause: "the name of " + name + " is generated when it is created", Remedy: "set " + key, Origin: at,
	}
}

func (r *reader) addProfile(res resource, subnets string, keys input.SelectorKeys) {
	arguments := r.arguments(res)
	_, address, _ := res.parts()
	const nameKey = "fargateProfileName"
	name := r.name(res, arguments, nameKey)
	if prefix, isRandom := r.randomName(res, nameKey, name); isRandom {
		name.Text, name.Unknown = prefix, generated(res, nameKey, arguments)
	}

	named := r.clusterNamedBy(res, arguments)
	cluster := input.Cluster{Name: named.Name, Ref: named.Ref}
	cluster.Profiles = []*policy.Profile{{
		Name: name, Address: address, Replaced: res.replaced, Origin: arguments,
		Selectors: r.Selectors(arguments.Get("selectors"), keys),
		Settings:  input.ProfileSettings(arguments.Get("podExecutionRoleArn"), arguments.Get(subnets)),
	}}
	r.Clusters = append(r.Clusters, cluster)
}

func (r *reader) clusterNamedBy(res resource, arguments *doctree.Node) input.ClusterRef {
	name := r.Text(arguments.Get("clusterName"), "clusterName")
	if owner, found := r.clusterOf(res); found && !name.IsKnown() {
		return input.ClusterRef{Name: owner.Name, Ref: owner.Ref}
	}
	return input.ClusterRef{Name: name}
}

// clusterOf returns the one cluster on which a resource's clusterName depends.
func (r *reader) clusterOf(res resource) (input.Cluster, bool) {
	var clusters []input.Cluster
	for _, urn := range res.state.Get("propertyDependencies", "clusterName").Items() {
		if other, isCluster := r.clusters[urn.Text]; isCluster {
			clusters = append(clusters, other)
		}
	}
	if len(clusters) != 1 {
		return input.Cluster{}, false
	}
	return clusters[0], true
}

// context is where an object with no namespace goes: where it went before, or
// to its provider's namespace. Failing both, the kubeconfig decides.
func (r *reader) context(res resource) input.Context {
	stack, _, _ := res.parts()
	namespace := res.state.Get("outputs", "metadata", "namespace")
	if reference := res.state.Scalar("provider"); !namespace.Is(doctree.String) && strings.Contains(reference, "::") {
		namespace = r.byURN[reference[:strings.LastIndex(reference, "::")]].state.Get("inputs", "namespace")
	}
	return input.Context{Origin: "stack " + stack, IsFinal: true, Namespace: r.Text(r.decode(namespace, "pulumi:providers:kubernetes", "the provider's namespace"), "namespace")}
}

func (r *reader) addObject(res resource) {
	// The type is kubernetes:GROUP/VERSION:KIND.
	version, kind, _ := strings.Cut(strings.TrimPrefix(res.state.Scalar("type"), "kubernetes:"), ":")
	if row := kinds.InKubernetes("v1", kind); kind == "Secret" || row != nil && !row.Keeps(res.state.Scalar("inputs", "metadata", "name")) {
		return
	}
	object := r.arguments(res)
	object = object.With(doctree.NewString(strings.TrimPrefix(version, "core/"), object.Span), "apiVersion").
		With(doctree.NewString(kind, object.Span), "kind")
	r.Documents = append(r.Documents, input.Document{Root: object, Context: r.context(res)})
}

func (r *reader) addRelease(res resource) {
	arguments := r.arguments(res)
	release := input.Release{Context: r.context(res), Name: r.name(res, arguments, "name"), At: arguments.Span}
	_, _, logicalName := res.parts()
	release.Origin = "release " + logicalName + " in " + release.Origin
	if namespace := r.Text(arguments.Get("namespace"), "namespace"); !namespace.Is("") {
		release.Namespace = namespace
	}
	chart := r.Text(arguments.Get("chart"), "chart")
	release.RemoteChart = cmp.Or(chart.String(), logicalName)
	release.Address = input.ChartAddress(arguments.Get("repositoryOpts", "repo").Value(), chart)
	release.Version = r.Text(arguments.Get("version"), "version")
	inRepository := !arguments.Get("repositoryOpts", "repo").Value().Is("") || strings.Contains(chart.Text, "://")
	if chart.IsKnown() && chart.Text != "" && !chart.Sensitive && !inRepository && !path.IsAbs(chart.Text) {
		release.Chart = path.Join(r.dir(), chart.Text)
	}
	release.Hooks = input.NoHooks(arguments.Get("disableWebhooks"))
	release.Values = input.ReusedValues(arguments.Get("reuseValues"), arguments.Get("resetValues"))
	for _, file := range arguments.Get("valueYamlFiles").Items() {
		release.Values = append(release.Values, doctree.NewUnknown(&policy.Doubt{
			Kind: policy.NotEvaluated, Ref: logicalName + ".valueYamlFiles",
			Cause: "the valueYamlFiles of " + logicalName + " are not read", Remedy: "pass them as values instead", Origin: file,
		}, file.Span))
	}
	if values := r.Expect(arguments.Get("values"), "values", doctree.Map); !values.Is(doctree.Null) {
		release.Values = append(release.Values, values)
	}
	if renderer := arguments.Get("postrender"); !renderer.Value().Is("") {
		release.Patched = input.PostRenderer(renderer)
	}
	r.Releases = append(r.Releases, release)
}
