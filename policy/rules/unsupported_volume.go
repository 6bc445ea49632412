package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var unsupportedVolume = Rule{
	ID: "unsupported-volume", Severity: Error, traits: keepsPending,
	Summary: "A pod bound for Fargate has a volume that Fargate cannot mount",
	Explanation: `Fargate refuses hostPath, inline CSI volumes, EBS, and claims of any CSI driver but EFS. Use an emptyDir or a statically provisioned EFS volume, or keep the pod off Fargate.

It is a warning for other volume types, block devices, dynamic EFS provisioning, and a claim or StorageClass that is not in the inputs. A missing class with "efs" in its name passes.`,
	Evidence:      "EKS User Guide (fargate), aws/containers-roadmap#1764, kubernetes-sigs/aws-ebs-csi-driver#810, kubernetes-sigs/aws-efs-csi-driver#793. Other volume types and block devices are inferred.",
	checkWorkload: checkUnsupportedVolumes,
}

func checkUnsupportedVolumes(s *scope, p *placed) {
	if !s.hasYetToStart(p) {
		return
	}
	for i := range p.Pod.Volumes {
		volume := &p.Pod.Volumes[i]
		verdict := s.judgeVolume(volume, p.Workload)
		if verdict.refused == policy.No {
			continue
		}
		f := refusal(fmt.Sprintf("volume %s, %s", volume.Name, verdict.why), verdict.refused == policy.Yes)
		f.cause, f.Related = volume.Name.String(), verdict.trail
		f.Fix = cmp.Or(verdict.fix, "use an emptyDir or a statically provisioned EFS volume") + p.inValue("spec", "volumes")
		f.At = Place{policy.Locate(p.Source, volume.Path...), "this volume"}
		s.reportOnFargate(p, f)
	}
	for _, container := range p.Pod.Containers {
		if container.HasBlockDevices {
			f := refusal(fmt.Sprintf("raw block devices (container %s)", container.Name), false)
			f.Fix, f.At = "mount a file system instead", Place{p.LocateInPod(append(slices.Clip(container.Path), "volumeDevices")...), "these devices"}
			s.reportOnFargate(p, f)
		}
	}
}

func (s *scope) judgeVolume(volume *policy.Volume, w *policy.Workload) verdict {
	switch volume.Type {
	case "hostPath":
		return verdict{refused: policy.Yes, why: "a hostPath"}
	case "csi":
		return verdict{refused: policy.Yes, why: "an inline CSI volume"}
	case "awsElasticBlockStore":
		return verdict{refused: policy.Yes, why: "which is on EBS"}
	case "persistentVolumeClaim":
		if volume.Template != nil {
			return s.judgeClaim(volume.Template, w)
		}
		return s.judgeClaimNamed(volume.ClaimName, w)
	case "ephemeral":
		if volume.Template != nil {
			if found := s.judgeClaim(volume.Template, w); found.refused == policy.Yes {
				return found
			}
		}
	}
	return verdict{refused: policy.Maybe, why: "whose type " + volume.Type + " it is not known to take"}
}
