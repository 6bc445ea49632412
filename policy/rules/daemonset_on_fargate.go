package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var daemonSetOnFargate = Rule{
	ID: "daemonset-on-fargate", Severity: Error,
	Summary: "A DaemonSet tolerates the Fargate taint and does not exclude Fargate nodes",
	Explanation: `A DaemonSet in any namespace that tolerates the Fargate taint gets a pod for each Fargate node. None can start, and they block its rollouts. The usual cause is a bare "operator: Exists". Narrow the toleration, or require the node affinity eks.amazonaws.com/compute-type NotIn [fargate].

It is a warning if its node constraints, such as a zone, may already exclude Fargate.`,
	Evidence:      "aws/amazon-cloudwatch-agent-operator#183, kubernetes-sigs/aws-efs-csi-driver#340.",
	checkWorkload: checkDaemonSet,
}

func checkDaemonSet(s *scope, p *placed) {
	if p.Kind != "DaemonSet" && !p.Operator().IsDaemon || p.Pod.ToleratesFargate == nil {
		return
	}
	fits, _ := p.Pod.FitsFargateNode()
	i := slices.IndexFunc(s.cluster.Profiles, func(profile *policy.Profile) bool { return profile.Uncertain == nil })
	if fits == policy.No || i < 0 {
		return
	}
	f := Finding{
		Message: "will get a Pending pod for each Fargate node, which blocks its rollouts: it tolerates their taint and does not exclude them",
		Fix:     "require the node affinity " + policy.ComputeType + " NotIn [fargate]" + p.inValue("spec", "affinity") + ", or narrow the toleration",
		At:      Place{p.LocateInPod(p.Pod.ToleratesFargate...), "this tolerates the Fargate taint"},
		Related: []Place{{policy.Locate(s.cluster.Profiles[i].Origin), "this gives the cluster Fargate nodes"}},
	}
	if p.Pod.UnknownNodes == nil {
		f.Repair = p.offFargateNodesRepair()
	}
	if fits == policy.Maybe {
		f.doubts = weak
		f.Message = "may get a Pending pod for each Fargate node: it tolerates their taint, and its node constraints may admit them"
	}
	f.doubt(described(p.Workload))
	s.reportWorkload(p, f)
}

// offFargateNodesRepair narrows each term that admits a Fargate node, since a node need meet only one.
func (p *placed) offFargateNodesRepair() *policy.Repair {
	exclusion := policy.Setting{Key: "matchExpressions", Items: []policy.Setting{{Fields: []policy.Setting{
		{Key: "key", Text: policy.ComputeType}, {Key: "operator", Text: "NotIn"}, {Key: "values", Items: []policy.Setting{{Text: "fargate"}}},
	}}}}
	path := []string{"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}
	terms := policy.Setting{Key: "nodeSelectorTerms"}
	for _, term := range p.Pod.NodeAffinity {
		if fits, _ := (&policy.Pod{NodeAffinity: [][]policy.NodeRequirement{term}}).FitsFargateNode(); fits != policy.No {
			terms.Items = append(terms.Items, policy.Setting{Key: term[0].Path[len(path)+1], Fields: []policy.Setting{exclusion}})
		}
	}
	if len(p.Pod.NodeAffinity) == 0 {
		terms.Items = []policy.Setting{{Fields: []policy.Setting{exclusion}}}
	}
	return p.podRepair("require the node affinity "+policy.ComputeType+" NotIn [fargate]", false, path, terms)
}
