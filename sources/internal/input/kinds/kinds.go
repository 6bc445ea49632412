// Package kinds is the one table of the workloads, Kubernetes objects and AWS resources
// that are read. For a rule about another kind of object, add a row.
package kinds

import (
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	autoscalingv1 "k8s.io/api/autoscaling/v1"

	batchv1 "k8s.io/api/batch/v1"

	corev1 "k8s.io/api/core/v1"

	networkingv1 "k8s.io/api/networking/v1"

	policyv1 "k8s.io/api/policy/v1"

	storagev1 "k8s.io/api/storage/v1"
)

// A Role says what an object is to a cluster.
type Role int

// The roles.
const (
	Workload Role = iota
	Namespaced
	ClusterWide
	// EKS is a resource that names its cluster, in the field "cluster_name".
	EKS
	// Infrastructure is a resource that matters only beside a profile, such as a subnet.
	Infrastructure
)

// A Kind is one row of the table.
type Kind struct {
	// Name becomes [policy.Object.Kind].
	Name string
	Role Role
	// Fields are the dotted paths that [policy.Object.Data] keeps.
	Fields []string
	// Names, if it is set, are the only names that are kept, also with a prefix or suffix such as Kustomize adds.
	// Nothing else of another object is read.
	Names []string

	// APIVersion and Type are those of a Kubernetes kind, and OldGroup is where it used to be.
	// Terraform's values are converted to Type.
	APIVersion, OldGroup string
	Type                 reflect.Type
	// Unchecked keeps an object even if it does not decode as Type.
	Unchecked bool

	// Terraform holds the other resource types that declare it, less any "_v1" or "_v2".
	Terraform []string
	// CloudFormation and Pulumi hold the types of a resource there, whose properties are Fields in another letter case.
	CloudFormation string
	Pulumi         []string
	// Properties holds the fields, at any depth, for which CloudFormation and the provider awscc have other words.
	Properties map[string]string
	// AddsTo is the field that names the resource to which this one adds something. That may be another root's.
	AddsTo string
}

// PodIdentity is the kind that eksctl's associations are read as.
const PodIdentity = "aws_eks_pod_identity_association"

// The kinds that readers name.
const (
	Profile   = "aws_eks_fargate_profile"
	Cluster   = "aws_eks_cluster"
	NodeGroup = "aws_eks_node_group"
	Subnet    = "aws_subnet"
	// AutoScalingGroup may be a self-managed group of nodes.
	AutoScalingGroup = "aws_autoscaling_group"
	// Module stands for the resources of a module or nested stack that could not be read.
	Module = "module"
	// Command stands for the local-exec provisioners of a Terraform resource.
	Command = "local-exec"
)

// IsPolicy reports whether a field holds an IAM document, which readers parse.
func IsPolicy(field string) bool { return field == "assume_role_policy" || field == "policy" }

// ConfigMapData is the Terraform resource that writes some keys of a ConfigMap, and leaves the others.
const ConfigMapData = "kubernetes_config_map_v1_data"

const gatewayAPI = "gateway.networking.k8s.io/v1"

var routeFields = []string{"spec.parentRefs", "spec.rules"}

var table = []Kind{
	{Name: "Pod", APIVersion: "v1", Type: reflect.TypeFor[corev1.Pod](), Terraform: []string{"kubernetes_pod"}},
	{Name: "ReplicationController", APIVersion: "v1", Type: reflect.TypeFor[corev1.ReplicationController](), Terraform: []string{"kubernetes_replication_controller"}},
	{Name: "Deployment", APIVersion: "apps/v1", OldGroup: "extensions", Type: reflect.TypeFor[appsv1.Deployment](), Terraform: []string{"kubernetes_deployment"}},
	{Name: "StatefulSet", APIVersion: "apps/v1", Type: reflect.TypeFor[appsv1.StatefulSet](), Terraform: []string{"kubernetes_stateful_set"}},
	{Name: "DaemonSet", APIVersion: "apps/v1", OldGroup: "extensions", Type: reflect.TypeFor[appsv1.DaemonSet](), Terraform: []string{"kubernetes_daemonset", "kubernetes_daemon_set"}},
	{Name: "ReplicaSet", APIVersion: "apps/v1", OldGroup: "extensions", Type: reflect.TypeFor[appsv1.ReplicaSet]()},
	{Name: "Job", APIVersion: "batch/v1", Type: reflect.TypeFor[batchv1.Job](), Terraform: []string{"kubernetes_job"}},
	{Name: "CronJob", APIVersion: "batch/v1", Type: reflect.TypeFor[batchv1.CronJob](), Terraform: []string{"kubernetes_cron_job"}},

	{
		Name: "Namespace", Role: ClusterWide, Fields: []string{"metadata.labels", "metadata.annotations"},
		APIVersion: "v1", Type: reflect.TypeFor[corev1.Namespace](), Terraform: []string{"kubernetes_namespace"},
	},
	{
		Name: "PersistentVolumeClaim", Role: Namespaced, Fields: []string{"metadata.annotations", "spec.storageClassName", "spec.volumeName"},
		APIVersion: "v1", Type: reflect.TypeFor[corev1.PersistentVolumeClaim](), Terraform: []string{"kubernetes_persistent_volume_claim"},
	},
	{
		Name: "PersistentVolume", Role: ClusterWide, Fields: []string{"spec"},
		APIVersion: "v1", Type: reflect.TypeFor[corev1.PersistentVolume](), Terraform: []string{"kubernetes_persistent_volume"},
	},
	{
		Name: "StorageClass", Role: ClusterWide, Fields: []string{"metadata.annotations", "provisioner", "parameters"},
		APIVersion: "storage.k8s.io/v1", Type: reflect.TypeFor[storagev1.StorageClass](), Terraform: []string{"kubernetes_storage_class"},
	},
	{
		Name: "ServiceAccount", Role: Namespaced, Fields: []string{"metadata.annotations"}, Unchecked: true,
		APIVersion: "v1", Type: reflect.TypeFor[corev1.ServiceAccount](), Terraform: []string{"kubernetes_service_account"},
	},
	{ // There are as many as there are workloads, and decoding each would slow a run.
		Name: "Service", Role: Namespaced, Fields: []string{"metadata.annotations", "spec.selector", "spec.ports", "spec.type", "spec.loadBalancerClass"}, Unchecked: true,
		APIVersion: "v1", Type: reflect.TypeFor[corev1.Service](), Terraform: []string{"kubernetes_service"},
	},
	{ // Each version of the API spells a backend differently.
		Name: "Ingress", Role: Namespaced, Fields: []string{"metadata.annotations", "spec"}, Unchecked: true,
		APIVersion: "networking.k8s.io/v1", OldGroup: "extensions", Type: reflect.TypeFor[networkingv1.Ingress](), Terraform: []string{"kubernetes_ingress"},
	},
	{
		Name: "IngressClass", Role: ClusterWide, Fields: []string{"metadata.annotations", "spec"},
		APIVersion: "networking.k8s.io/v1", Type: reflect.TypeFor[networkingv1.IngressClass](), Terraform: []string{"kubernetes_ingress_class"},
	},
	{Name: "NodePool", Role: ClusterWide, Fields: []string{"spec.template.spec.nodeClassRef"}, APIVersion: "karpenter.sh/v1"},
	{Name: "Provisioner", Role: ClusterWide, APIVersion: "karpenter.sh/v1alpha5"},
	{Name: "IngressClassParams", Role: ClusterWide, Fields: []string{"spec.targetType"}, APIVersion: "elbv2.k8s.aws/v1beta1"},
	{Name: "TargetGroupBinding", Role: Namespaced, Fields: []string{"spec.serviceRef", "spec.targetType", "spec.targetGroupARN"}, APIVersion: "elbv2.k8s.aws/v1beta1"},
	{Name: "GatewayClass", Role: ClusterWide, Fields: []string{"spec.controllerName", "spec.parametersRef"}, APIVersion: gatewayAPI},
	{Name: "Gateway", Role: Namespaced, Fields: []string{"spec.gatewayClassName", "spec.infrastructure"}, APIVersion: gatewayAPI},
	{Name: "HTTPRoute", Role: Namespaced, Fields: routeFields, APIVersion: gatewayAPI},
	{Name: "GRPCRoute", Role: Namespaced, Fields: routeFields, APIVersion: gatewayAPI},
	{Name: "TCPRoute", Role: Namespaced, Fields: routeFields, APIVersion: gatewayAPI},
	{Name: "TLSRoute", Role: Namespaced, Fields: routeFields, APIVersion: gatewayAPI},
	{Name: "UDPRoute", Role: Namespaced, Fields: routeFields, APIVersion: gatewayAPI},
	{Name: "LoadBalancerConfiguration", Role: Namespaced, Fields: []string{"spec.defaultTargetGroupConfiguration"}, APIVersion: "gateway.k8s.aws/v1"},
	{Name: "TargetGroupConfiguration", Role: Namespaced, Fields: []string{"spec"}, APIVersion: "gateway.k8s.aws/v1"},
	{Name: "SecurityGroupPolicy", Role: Namespaced, Fields: []string{"spec"}, APIVersion: "vpcresources.k8s.aws/v1beta1"},
	{
		Name: "PodDisruptionBudget", Role: Namespaced, Fields: []string{"spec.selector", "spec.minAvailable", "spec.maxUnavailable"}, Unchecked: true,
		APIVersion: "policy/v1", Type: reflect.TypeFor[policyv1.PodDisruptionBudget](), Terraform: []string{"kubernetes_pod_disruption_budget"},
	},
	{
		Name: "LimitRange", Role: Namespaced, Fields: []string{"spec.limits"},
		APIVersion: "v1", Type: reflect.TypeFor[corev1.LimitRange](), Terraform: []string{"kubernetes_limit_range"},
	},
	{ // The fields that are kept are the same in every version.
		Name: "HorizontalPodAutoscaler", Role: Namespaced, Fields: []string{"spec.scaleTargetRef", "spec.minReplicas", "spec.maxReplicas"}, Unchecked: true,
		APIVersion: "autoscaling/v1", Type: reflect.TypeFor[autoscalingv1.HorizontalPodAutoscaler](),
		Terraform: []string{"kubernetes_horizontal_pod_autoscaler", "kubernetes_horizontal_pod_autoscaler_v2beta2"},
	},
	{
		Name: "ScaledObject", Role: Namespaced, APIVersion: "keda.sh/v1alpha1",
		Fields: []string{"metadata.annotations", "spec.scaleTargetRef", "spec.minReplicaCount", "spec.maxReplicaCount", "spec.idleReplicaCount", "spec.triggers"},
	},
	{
		Name: "HorizontalRunnerAutoscaler", Role: Namespaced, APIVersion: "actions.summerwind.dev/v1alpha1",
		Fields: []string{"spec.scaleTargetRef", "spec.minReplicas", "spec.maxReplicas"},
	},
	// A Rollout with a template of its own is a workload, in the table of operators.
	{Name: "Rollout", Role: Namespaced, APIVersion: "argoproj.io/v1alpha1", Fields: []string{"spec.workloadRef", "spec.replicas"}},
	{
		Name: "NetworkPolicy", Role: Namespaced, Fields: []string{"spec.podSelector"}, Unchecked: true,
		APIVersion: "networking.k8s.io/v1", Type: reflect.TypeFor[networkingv1.NetworkPolicy](), Terraform: []string{"kubernetes_network_policy"},
	},
	{
		Name: "ConfigMap", Role: Namespaced, Fields: []string{"data"}, Names: []string{"aws-logging", "aws-auth"}, Unchecked: true,
		APIVersion: "v1", Type: reflect.TypeFor[corev1.ConfigMap](), Terraform: []string{"kubernetes_config_map", ConfigMapData},
	},

	{
		Name: PodIdentity, Role: EKS, Fields: []string{"namespace", "service_account"},
		Terraform: []string{"awscc_eks_pod_identity_association"}, CloudFormation: "AWS::EKS::PodIdentityAssociation",
		Pulumi: []string{"aws:eks/podIdentityAssociation:PodIdentityAssociation", "aws-native:eks:PodIdentityAssociation"},
	},
	{
		Name: Addon, Role: EKS, Fields: []string{"addon_name", "service_account_role_arn"},
		Terraform: []string{"awscc_eks_addon"}, CloudFormation: "AWS::EKS::Addon", Pulumi: []string{"aws:eks/addon:Addon", "aws-native:eks:Addon"},
	},
	{
		Name: Profile, Role: EKS, Fields: []string{"cluster_name", "pod_execution_role_arn", "subnet_ids"},
		Terraform: []string{"awscc_eks_fargate_profile"}, CloudFormation: "AWS::EKS::FargateProfile",
		Properties: map[string]string{"subnet_ids": "Subnets"},
	},
	{
		Name: Cluster, Role: EKS, Fields: []string{"access_config", "compute_config", "vpc_config", "kubernetes_network_config"},
		Terraform: []string{"awscc_eks_cluster"}, CloudFormation: "AWS::EKS::Cluster",
		Properties: map[string]string{"vpc_config": "ResourcesVpcConfig"},
	},

	{
		Name: NodeGroup, Role: Infrastructure, Fields: []string{"cluster_name", "node_role_arn", "launch_template"},
		Terraform: []string{"awscc_eks_nodegroup"}, CloudFormation: "AWS::EKS::Nodegroup",
		Properties: map[string]string{"node_role_arn": "NodeRole"},
	},
	{
		Name: AutoScalingGroup, Role: Infrastructure, Fields: []string{"launch_template", "tag"},
		Terraform: []string{"awscc_autoscaling_auto_scaling_group"}, CloudFormation: "AWS::AutoScaling::AutoScalingGroup",
		Properties: map[string]string{"tag": "Tags", "id": "LaunchTemplateId"},
	},
	{
		Name: "aws_launch_template", Role: Infrastructure, Fields: []string{"vpc_security_group_ids", "network_interfaces", "iam_instance_profile"},
		Terraform: []string{"awscc_ec2_launch_template"}, CloudFormation: "AWS::EC2::LaunchTemplate",
		Properties: map[string]string{
			"vpc_security_group_ids": "LaunchTemplateData.SecurityGroupIds", "network_interfaces": "LaunchTemplateData.NetworkInterfaces",
			"security_groups": "Groups", "iam_instance_profile": "LaunchTemplateData.IamInstanceProfile",
		},
	},
	{
		Name: "aws_iam_instance_profile", Role: Infrastructure, Fields: []string{"role"},
		Terraform: []string{"awscc_iam_instance_profile"}, CloudFormation: "AWS::IAM::InstanceProfile",
		Properties: map[string]string{"role": "Roles"},
	},
	{
		Name: "aws_security_group", Role: Infrastructure, Fields: []string{"ingress"},
		Terraform: []string{"awscc_ec2_security_group"}, CloudFormation: "AWS::EC2::SecurityGroup",
		Properties: map[string]string{
			"ingress": "SecurityGroupIngress", "security_groups": "SourceSecurityGroupId",
			"cidr_blocks": "CidrIp", "ipv6_cidr_blocks": "CidrIpv6", "prefix_list_ids": "SourcePrefixListId", "protocol": "IpProtocol",
		},
	},
	{Name: "aws_default_security_group", Role: Infrastructure, Fields: []string{"vpc_id", "ingress"}},
	{
		Name: "aws_security_group_rule", Role: Infrastructure, AddsTo: "security_group_id",
		Fields: []string{"type", "security_group_id", "source_security_group_id", "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "protocol", "from_port", "to_port"},
	},
	{
		Name: "aws_vpc_security_group_ingress_rule", Role: Infrastructure, AddsTo: "security_group_id",
		Fields:    []string{"security_group_id", "referenced_security_group_id", "cidr_ipv4", "cidr_ipv6", "prefix_list_id", "ip_protocol", "from_port", "to_port"},
		Terraform: []string{"awscc_ec2_security_group_ingress"}, CloudFormation: "AWS::EC2::SecurityGroupIngress",
		Properties: map[string]string{
			"security_group_id": "GroupId", "referenced_security_group_id": "SourceSecurityGroupId",
			"cidr_ipv4": "CidrIp", "prefix_list_id": "SourcePrefixListId",
		},
	},

	{Name: "aws_vpc_endpoint_security_group_association", Role: Infrastructure, Fields: []string{"vpc_endpoint_id"}, AddsTo: "vpc_endpoint_id"},
	// Databases and file systems are all read as one kind, of which only the groups matter.
	{
		Name: "aws_db_instance", Role: Infrastructure, Fields: []string{"vpc_security_group_ids"},
		Terraform: []string{"aws_rds_cluster", "aws_docdb_cluster", "aws_neptune_cluster", "aws_redshift_cluster"}, CloudFormation: "AWS::RDS::DBCluster",
	},
	{
		Name: "aws_db_instance", Role: Infrastructure, Fields: []string{"vpc_security_group_ids"}, CloudFormation: "AWS::RDS::DBInstance",
		Properties: map[string]string{"vpc_security_group_ids": "VPCSecurityGroups"},
	},
	{
		Name: "aws_elasticache_replication_group", Role: Infrastructure, Fields: []string{"security_group_ids"},
		Terraform: []string{"aws_elasticache_cluster", "aws_elasticache_serverless_cache", "aws_memorydb_cluster"}, CloudFormation: "AWS::ElastiCache::ReplicationGroup",
	},
	{Name: "aws_efs_mount_target", Role: Infrastructure, Fields: []string{"security_groups"}, CloudFormation: "AWS::EFS::MountTarget"},
	{Name: "aws_lb_target_group", Role: Infrastructure, Fields: []string{"target_type"}, Terraform: []string{"aws_alb_target_group"}},

	{
		Name: "aws_vpc", Role: Infrastructure, Fields: []string{"enable_dns_support", "enable_dns_hostnames"},
		Terraform: []string{"awscc_ec2_vpc"}, CloudFormation: "AWS::EC2::VPC",
	},
	{ // "public" is ours: eksctl and the VPC module say so outright. So is "subnet_id", which eksctl gives a name.
		Name: Subnet, Role: Infrastructure, Fields: []string{"vpc_id", "public", "subnet_id"},
		Terraform: []string{"awscc_ec2_subnet"}, CloudFormation: "AWS::EC2::Subnet",
	},
	{
		Name: "aws_internet_gateway", Role: Infrastructure, Fields: []string{"vpc_id"},
		Terraform: []string{"awscc_ec2_internet_gateway"}, CloudFormation: "AWS::EC2::InternetGateway",
	},
	{
		Name: "aws_route_table", Role: Infrastructure, Fields: []string{"route", "propagating_vgws"},
		Terraform: []string{"awscc_ec2_route_table"}, CloudFormation: "AWS::EC2::RouteTable",
	},
	{Name: "aws_default_route_table", Role: Infrastructure, Fields: []string{"default_route_table_id", "route"}},
	{
		Name: "aws_route", Role: Infrastructure, AddsTo: "route_table_id", Terraform: []string{"awscc_ec2_route"}, CloudFormation: "AWS::EC2::Route",
		Fields:     []string{"route_table_id", "destination_cidr_block", "destination_ipv6_cidr_block", "gateway_id", "nat_gateway_id", "egress_only_gateway_id"},
		Properties: map[string]string{"egress_only_gateway_id": "EgressOnlyInternetGatewayId"},
	},
	{Name: "aws_vpn_gateway_route_propagation", Role: Infrastructure, Fields: []string{"route_table_id"}, AddsTo: "route_table_id"},
	{
		Name: "aws_nat_gateway", Role: Infrastructure, Fields: []string{"subnet_id", "connectivity_type"},
		Terraform: []string{"awscc_ec2_nat_gateway"}, CloudFormation: "AWS::EC2::NatGateway",
	},
	{
		Name: "aws_vpc_endpoint", Role: Infrastructure, AddsTo: "vpc_id", Terraform: []string{"awscc_ec2_vpc_endpoint"}, CloudFormation: "AWS::EC2::VPCEndpoint",
		Fields: []string{"vpc_id", "service_name", "vpc_endpoint_type", "private_dns_enabled", "route_table_ids", "subnet_ids", "security_group_ids"},
	},
	{
		Name: "aws_route_table_association", Role: Infrastructure, Fields: []string{"subnet_id", "route_table_id"}, AddsTo: "subnet_id",
		Terraform: []string{"awscc_ec2_subnet_route_table_association"}, CloudFormation: "AWS::EC2::SubnetRouteTableAssociation",
	},
	{Name: "aws_main_route_table_association", Role: Infrastructure, Fields: []string{"vpc_id", "route_table_id"}},

	{
		Name: "aws_iam_role", Role: Infrastructure, Fields: []string{"name", "name_prefix", "path", "assume_role_policy", "inline_policy", "managed_policy_arns"},
		Terraform: []string{"awscc_iam_role"}, CloudFormation: "AWS::IAM::Role",
		Properties: map[string]string{"name": "RoleName", "assume_role_policy": "AssumeRolePolicyDocument", "inline_policy": "Policies"},
	},
	{
		Name: "aws_iam_role_policy", Role: Infrastructure, Fields: []string{"role", "policy"}, AddsTo: "role",
		Terraform: []string{"awscc_iam_role_policy"}, CloudFormation: "AWS::IAM::RolePolicy",
		Properties: map[string]string{"role": "RoleName", "policy": "PolicyDocument"},
	},
	{Name: "aws_iam_policy", Role: Infrastructure, Fields: []string{"policy"}},
	{Name: "aws_iam_role_policy_attachment", Role: Infrastructure, Fields: []string{"role", "policy_arn"}, AddsTo: "role"},
	{Name: "aws_iam_role_policy_attachments_exclusive", Role: Infrastructure, Fields: []string{"role_name", "policy_arns"}, AddsTo: "role_name"},
	{
		Name: "aws_iam_policy_attachment", Role: Infrastructure, Fields: []string{"roles", "policy_arn", "policy"}, AddsTo: "roles",
		Terraform: []string{"awscc_iam_managed_policy"}, CloudFormation: "AWS::IAM::ManagedPolicy",
		Properties: map[string]string{"policy": "PolicyDocument"},
	},
	{
		Name: "aws_iam_policy_attachment", Role: Infrastructure, Fields: []string{"roles", "policy"}, CloudFormation: "AWS::IAM::Policy",
		Properties: map[string]string{"policy": "PolicyDocument"},
	},

	{Name: Module, Role: Infrastructure, Fields: []string{"uses"}},
	{Name: Command, Role: Infrastructure, Fields: []string{"commands"}},
}

// Where returns the rows that keep selects.
func Where(keep func(*Kind) bool) (rows []*Kind) {
	for i := range table {
		if keep(&table[i]) {
			rows = append(rows, &table[i])
		}
	}
	return rows
}

func first(is func(*Kind) bool) *Kind {
	for i := range table {
		if is(&table[i]) {
			return &table[i]
		}
	}
	return nil
}

// InGroup reports whether a Kubernetes kind is served in the API group of apiVersion. The core group is spelled "v1".
func (k *Kind) InGroup(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	own, _, _ := strings.Cut(k.APIVersion, "/")
	return group != "" && (group == own || group == k.OldGroup)
}

// Keeps reports whether an object of this kind is read. name is "" if it is not known.
func (k *Kind) Keeps(name string) bool {
	return k.Names == nil || slices.ContainsFunc(k.Names, func(kept string) bool { return strings.Contains(name, kept) })
}

// InKubernetes returns the row for an object, or nil.
func InKubernetes(apiVersion, kind string) *Kind {
	return first(func(k *Kind) bool { return k.Name == kind && k.InGroup(apiVersion) })
}

// InTerraform returns the row for a resource type, or nil.
func InTerraform(resourceType string) *Kind {
	plain := strings.TrimSuffix(strings.TrimSuffix(resourceType, "_v1"), "_v2")
	return first(func(k *Kind) bool {
		return k.Role >= EKS && k.Name == resourceType || slices.Contains(k.Terraform, plain)
	})
}

// InCloudFormation returns the row for a resource type, or nil.
func InCloudFormation(resourceType string) *Kind {
	return first(func(k *Kind) bool { return k.CloudFormation != "" && k.CloudFormation == resourceType })
}

// InPulumi returns the row for a resource type, or nil.
func InPulumi(resourceType string) *Kind {
	return first(func(k *Kind) bool { return slices.Contains(k.Pulumi, resourceType) })
}
