package terraform

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// Most modules that are not on disk make keys, queues and buckets. This file picks out those that could make pods.

var (
	// kubernetesWords tell of Kubernetes wherever they stand in a call.
	kubernetesWords = []string{"argo", "argocd", "eks", "flux", "helm", "k8s", "karpenter", "kube", "kubeconfig", "kubectl", "kubernetes", "kustomize"}
	// workloadWords do so in a module's source or name.
	workloadWords = []string{"addon", "addons", "chart", "controller", "cronjob", "daemonset", "deployment", "fargate", "ingress", "operator", "statefulset"}
	// accessWords name a module that only lets pods or people do something in AWS.
	accessWords = []string{"iam", "irsa", "kms", "policy", "role", "roles", "vpc"}
)

// speaksOfPods reports whether the source, name or arguments of a call suggest that it deploys to Kubernetes.
func speaksOfPods(call published.Call) bool {
	own, arguments := ownWords(call), envname.Words(strings.Join(call.Arguments, " "))
	switch {
	case hasAny(own, []string{"helm", "kubernetes", "k8s"}), hasAny(arguments, []string{"chart", "helm"}):
		return true
	case isForAWSAlone(own):
		return false
	}
	isGivenEndpoint := slices.Contains(call.Arguments, "cluster_endpoint")
	return isGivenEndpoint || hasAny(own, kubernetesWords) || hasAny(own, workloadWords) || hasAny(arguments, kubernetesWords)
}

// ownWords returns those of a call's name, and of its source from the repository's name on.
func ownWords(call published.Call) []string {
	repository, dir := splitSource(call.Source)
	return envname.Words(call.Name + " " + repository[strings.LastIndexByte(repository, '/')+1:] + " " + dir)
}

func isForAWSAlone(own []string) bool {
	return hasAny(own, accessWords) || slices.Contains(own, "ecs") && !slices.Contains(own, "eks")
}

// isGivenCluster reports whether a call in a module is passed a Kubernetes provider, or a value of an EKS cluster.
func isGivenCluster(module *config.Module, call *config.Declaration) bool {
	if isForAWSAlone(ownWords(describeCall(call, call.Literal("source")))) {
		return false
	}
	for name, argument := range call.Arguments {
		for _, names := range references(argument) {
			if name == "providers" && slices.Contains(kubernetesWords, names[0]) || isOfCluster(module, names) {
				return true
			}
		}
	}
	return false
}

// isOfCluster goes by the names in a reference, such as aws_eks_cluster.this.name or module.eks.cluster_endpoint.
func isOfCluster(module *config.Module, names []string) bool {
	if len(names) > 1 && names[0] == "module" && module.Declared["module."+names[1]] != nil {
		source := module.Declared["module."+names[1]].Literal("source")
		return slices.Contains(envname.Words(names[1]+" "+source), "eks")
	}
	if len(names) > 2 && names[1] == "terraform_remote_state" {
		return hasAny(envname.Words(names[2]), kubernetesWords)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "_eks_cluster") })
}

// mayMakePods is for a unit whose module is not on disk. One that depends on a unit called "eks", say, is given the cluster.
func (s *settings) mayMakePods(call published.Call) bool {
	isOnCluster := func(block *config.Block) bool {
		return block.Type == "dependency" && hasAny(envname.Words(strings.Join(block.Labels, " ")), kubernetesWords)
	}
	dependsOnCluster := slices.ContainsFunc(s.layers(), func(layer *settings) bool { return slices.ContainsFunc(layer.file.Blocks, isOnCluster) })
	return speaksOfPods(call) || dependsOnCluster && !isForAWSAlone(ownWords(call))
}

// noteUnfetched lists a module that is not on disk, and could make pods.
func (r *root) noteUnfetched(s *site, name, source string) {
	if why := r.unfetched(s, name, source); why != nil {
		r.Unfetched = append(r.Unfetched, why)
	}
}

// isWholeRoot reports whether a site is a root that makes nothing itself, and calls one module.
func isWholeRoot(s *site) bool {
	makes := func(d *config.Declaration) bool { return d.Type == "resource" }
	return s.parent == nil && len(s.module.Calls) == 1 && !slices.ContainsFunc(s.module.Resources, makes)
}

// unfetched returns the doubt of a module that is not on disk, or nil if it needs none.
func (r *root) unfetched(s *site, name, source string) *policy.Doubt {
	if s.notFetched != nil || published.MakesNoProfiles(source) { // the first is reported, and the second makes no pods either
		return nil
	}
	why := &policy.Doubt{Kind: policy.Remote, Ref: name, Origin: s.at}
	if isFetchable(source) && !r.Tree.CanFetch() {
		why.Cause, why.Missing = name+" is remote, and may make Fargate profiles or pods", "--fetch"
		why.Remedy = "pass --fetch, or run terraform init before the check"
	} else {
		why.Cause, why.Remedy = name+" is not on disk, and may make Fargate profiles or pods", initRemedy
	}
	if isLocalSource(source) {
		why.Remedy = localRemedy
	}
	return why
}
