package rules

import (
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fargatelint/fargatelint/policy"
)

const efsDriver = "efs.csi.aws.com"

// A verdict says whether Fargate refuses a volume, and through which objects that was found.
type verdict struct {
	refused  policy.Match
	why, fix string
	trail    []Place
}

// agree returns the verdict of several objects that a name could mean. It is certain only if they all are.
func agree(objects []*policy.Object, judge func(*policy.Object) verdict) verdict {
	worst := judge(objects[0])
	for _, object := range objects[1:] {
		next := judge(object)
		differs := next.refused != worst.refused
		if next.refused > worst.refused {
			worst = next
		}
		if differs {
			worst.refused = policy.Maybe
		}
	}
	return worst
}

func notInInput(what string) verdict {
	return verdict{refused: policy.Maybe, why: "whose " + what + " is not in the input and may not be EFS", fix: "add it to the input, use a statically provisioned EFS volume"}
}

func (s *scope) judgeClaimNamed(name policy.Value, w *policy.Workload) verdict {
	claims := nearest(s.objects.named("PersistentVolumeClaim", w.Namespace, name), w, objectMeta)
	if len(claims) == 0 {
		return notInInput(fmt.Sprintf("claim %q", name))
	}
	return agree(claims, func(claim *policy.Object) verdict {
		found := s.judgeClaim(claimIn(claim), w)
		if claim.Origin != w.Origin && claim.Origin != "" && w.Origin != "" {
			found.refused = min(found.refused, policy.Maybe) // another overlay's claim may never meet this workload
		}
		found.trail = append([]Place{{policy.Locate(claim.Source, "spec", "storageClassName"), "its claim"}}, found.trail...)
		return found
	})
}

func (s *scope) judgeClaim(claim *policy.Claim, w *policy.Workload) verdict {
	var volumes []*policy.Object
	reservedFor := func(volume *policy.Object) policy.Value { return volume.Data.Scalar("spec", "claimRef", "name") }
	if claim.VolumeName.Is("") && claim.Class != nil {
		for _, volume := range s.objects.byKind["PersistentVolume"] {
			isFree := reservedFor(volume).Is("") || policy.Equal(reservedFor(volume), claim.Name) == policy.Yes
			if isFree && policy.Equal(volume.Data.Scalar("spec", "storageClassName"), *claim.Class) == policy.Yes {
				volumes = append(volumes, volume)
			}
		}
	} else {
		volumes = s.objects.named("PersistentVolume", policy.Value{}, claim.VolumeName)
	}
	if len(volumes) > 0 {
		found := agree(nearest(volumes, w, objectMeta), judgePersistentVolume)
		if claim.VolumeName.Is("") && claim.Class.Is("") && reservedFor(volumes[0]).Is("") {
			found.refused = min(found.refused, policy.Maybe) // any volume of no class would do, also one that is not here
		}
		return found
	}

	var classes []*policy.Object
	for _, class := range s.objects.byKind["StorageClass"] {
		isDefault := annotationsOf(class).Has("storageclass.kubernetes.io/is-default-class", "true") == policy.Yes
		if claim.Class == nil && isDefault || claim.Class != nil && policy.Equal(class.Name, *claim.Class) == policy.Yes {
			classes = append(classes, class)
		}
	}
	switch {
	case len(classes) > 0:
		found := agree(nearest(classes, w, objectMeta), judgeStorageClass)
		if isStatic := !claim.VolumeName.Is(""); isStatic && classes[0].Data.Scalar("provisioner").Is(efsDriver) {
			return verdict{}
		} else if isStatic && !w.FromCluster {
			found.refused = min(found.refused, policy.Maybe) // the volume that it names decides, and that is not here
		}
		return found
	case claim.Class != nil && strings.Contains(claim.Class.Text, "efs"):
		return verdict{}
	case !claim.VolumeName.Is("") || claim.Class != nil && claim.Class.Is(""):
		return notInInput("PersistentVolume")
	case claim.Class == nil:
		return notInInput("storage class, the cluster's default,")
	}
	return notInInput(fmt.Sprintf("storage class %q", claim.Class))
}

func judgePersistentVolume(volume *policy.Object) verdict {
	found := judgeDriver(driverIn(volume.Data.Get("spec")))
	found.trail = []Place{{policy.Locate(volume.Source, "spec", "csi", "driver"), "its PersistentVolume"}}
	return found
}

func judgeStorageClass(class *policy.Object) verdict {
	provisioner := class.Data.Scalar("provisioner")
	found := judgeDriver(provisioner)
	// An EFS class with no parameters only names static volumes.
	if provisioner.Is(efsDriver) && len(class.Data.List("parameters")) > 0 {
		found = verdict{refused: policy.Maybe, why: "which is provisioned dynamically on EFS, until the pod is recreated", fix: "create the PersistentVolume ahead of the claim"}
	}
	found.trail = []Place{{policy.Locate(class.Source, "provisioner"), "its StorageClass"}}
	return found
}

func judgeDriver(driver policy.Value) verdict {
	switch {
	case driver.Is(efsDriver) || driver.Is("nfs"):
		return verdict{}
	case driver.Is("awsElasticBlockStore") || driver.Is("kubernetes.io/aws-ebs") || strings.HasPrefix(driver.Text, "ebs.csi."):
		return verdict{refused: policy.Yes, why: "which is on EBS"}
	case driver.IsKnown() && strings.Contains(driver.Text, "csi"):
		return verdict{refused: policy.Yes, why: "which needs the CSI driver " + driver.String()}
	}
	return verdict{refused: policy.Maybe, why: "which is provided by " + driver.String()}
}

func claimIn(o *policy.Object) *policy.Claim {
	claim := &policy.Claim{Meta: o.Meta, VolumeName: o.Data.Scalar("spec", "volumeName")}
	if legacy, set := annotationsOf(o).Get(corev1.BetaStorageClassAnnotation); set {
		claim.Class = &legacy.Value
	} else if class := o.Data.Get("spec", "storageClassName"); class != nil {
		claim.Class = &class.Value
	}
	return claim
}

// driverIn returns the CSI driver of a PersistentVolume, or else the field for its type, such as "nfs".
func driverIn(spec *policy.Data) policy.Value {
	for field := range reflect.TypeFor[corev1.PersistentVolumeSource]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if len(spec.List(name)) == 0 {
			continue
		}
		if name == "csi" {
			return spec.Scalar("csi", "driver")
		}
		return policy.Known(name)
	}
	return policy.Value{}
}
