package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

var podIdentity = Rule{
	ID: "pod-identity", Severity: Warning,
	Summary:       "A pod on Fargate has a service account with an EKS Pod Identity association",
	Explanation:   `EKS Pod Identity needs an agent on the node, which Fargate cannot run. The pod starts, but gets no AWS credentials. Use an IAM role for the service account (IRSA) instead. From version 21, the EKS module's karpenter submodule makes an association by default.`,
	Evidence:      "EKS User Guide.",
	checkWorkload: checkPodIdentity,
}

func checkPodIdentity(s *scope, p *placed) {
	if !p.isBound() {
		return
	}
	if association := s.podIdentityOf(p.Workload); association != nil {
		s.reportOnFargate(p, Finding{
			Message: fmt.Sprintf("will get no AWS credentials: its service account %q relies on EKS Pod Identity, which Fargate lacks", p.Pod.ServiceAccount),
			Fix:     "in the place of the association, " + p.roleFix(),
			At:      Place{p.LocateInPod("spec", "serviceAccountName"), "this service account"},
			Related: []Place{{policy.Locate(association.Source), "its association"}},
		})
	}
}

func (s *scope) podIdentityOf(w *policy.Workload) *policy.Object {
	for _, association := range s.objects.byKind["aws_eks_pod_identity_association"] {
		namespace, account := association.Data.Scalar("namespace"), association.Data.Scalar("service_account")
		if min(policy.Equal(namespace, w.Namespace), policy.Equal(account, w.Pod.ServiceAccount)) == policy.Yes {
			return association
		}
	}
	return nil
}
