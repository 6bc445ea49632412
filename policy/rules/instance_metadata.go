package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

var instanceMetadata = Rule{
	ID: "instance-metadata", Severity: Error,
	Summary: "A controller on Fargate relies on EC2 instance metadata, which Fargate lacks",
	Explanation: `The AWS Load Balancer Controller asks the instance metadata for its VPC, and exits if it gets no answer. On Fargate, set the chart's value vpcId or vpcTags.

That controller, Karpenter and the EBS and EFS controllers also cannot use a node's role. It is a warning if the inputs create their service account without the annotation eks.amazonaws.com/role-arn, and the pod has no keys.`,
	Evidence:      "EKS User Guide (fargate), aws-quickstart/cdk-eks-blueprints#312. The need for a role is inferred.",
	checkWorkload: checkInstanceMetadata,
}

func checkInstanceMetadata(s *scope, p *placed) {
	client := p.Pod.AWS
	if client == nil || !p.isBound() {
		return
	}
	if client.LacksVPC != nil {
		f := Finding{
			cause:   "vpc",
			Message: "will exit at start: it is not told its VPC, and Fargate has no instance metadata to ask",
			Fix:     "pass --aws-vpc-id, which in the chart is the value vpcId",
			At:      Place{p.LocateInPod(client.LacksVPC...), "this gives it no VPC"},
		}
		if p.Assumed != nil {
			f.Fix = "set the value vpcId to the id of the cluster's VPC (an empty one does not count, nor does vpcTags before chart 1.12.0)"
		}
		s.reportOnFargate(p, f)
	}
	account := s.accountWithoutRole(p.Workload)
	if account == nil || client.HasKeys || s.podIdentityOf(p.Workload) != nil { // pod-identity reports the last
		return
	}
	f := Finding{
		cause: "role", doubts: weak,
		Message: fmt.Sprintf("may get no AWS credentials: its service account %q has no IAM role, and Fargate has no node role to fall back on", p.Pod.ServiceAccount),
		Fix:     p.roleFix(),
		At:      Place{policy.Locate(account.Source, "metadata", "annotations"), "no role is given here"},
	}
	s.reportOnFargate(p, f)
}

// accountWithoutRole returns the service account of w, if the inputs have it and nothing may give it a role.
func (s *scope) accountWithoutRole(w *policy.Workload) (found *policy.Object) {
	for _, account := range s.cluster.Objects {
		if account.Kind != "ServiceAccount" {
			continue
		}
		isIts := min(policy.Equal(account.Namespace, w.Namespace), policy.Equal(account.Name, w.Pod.ServiceAccount))
		annotations := account.Data.Labels("metadata", "annotations")
		role, hasRole := annotations.Get(policy.RoleAnnotation)
		switch {
		case isIts == policy.No:
		case hasRole && !role.Value.Is("") || annotations.More != nil:
			return nil
		case isIts == policy.Yes && (found == nil || account.Origin == w.Origin):
			found = account
		}
	}
	return found
}
