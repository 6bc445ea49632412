package rules

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var nodeConstraint = Rule{
	ID: "node-constraint", Severity: Error, traits: keepsPending,
	Summary:       "A pod bound for Fargate asks for a node that Fargate does not have",
	Explanation:   `A nodeSelector or node affinity does not keep a pod off Fargate: EKS takes the pod first, and it then stays Pending. A Fargate node is Linux on amd64, and has labels only for its compute type, system, architecture, host name, region and zone. Remove the constraint, or opt out with the pod annotation eks.amazonaws.com/compute-type: ec2.`,
	Evidence:      "kubernetes-sigs/aws-ebs-csi-driver#496, kubernetes-sigs/aws-efs-csi-driver#1068, and for Arm and Windows the EKS User Guide (fargate).",
	checkWorkload: checkNodeConstraint,
}

func checkNodeConstraint(s *scope, p *placed) {
	if !s.hasYetToStart(p) {
		return
	}
	fits, blamed := p.Pod.FitsFargateNode()
	if fits != policy.No {
		return
	}
	asks := blamed.Key.String() + " " + blamed.Operator
	if len(blamed.Values) > 0 {
		values := make([]string, len(blamed.Values))
		for i, value := range blamed.Values {
			values[i] = value.String()
		}
		asks += " [" + strings.Join(values, ", ") + "]"
	}
	s.reportOnFargate(p, Finding{
		Message: "will stay Pending: a profile takes it whatever nodes it asks for, and no Fargate node meets " + asks,
		Fix:     "remove the constraint" + p.inValue(blamed.Path[:2]...),
		At:      Place{p.LocateInPod(blamed.Path...), "no Fargate node meets this"},
	})
}
