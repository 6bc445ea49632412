package kinds

import (
	"reflect"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"

	corev1 "k8s.io/api/core/v1"
)

// FillTypedLists derives the typed lists of a cluster's objects from [policy.Objects.All].
// An object that may not exist is left out of them.
func FillTypedLists(to *policy.Objects) {
	classes := findIngressClasses(to.All)
	for _, o := range to.All {
		if o.Uncertain != nil {
			continue
		}
		spec, annotations := o.Data.Get("spec"), o.Data.Labels("metadata", "annotations")
		switch o.Kind {
		case "Namespace":
			to.Namespaces = append(to.Namespaces, policy.Namespace{Meta: o.Meta, Labels: o.Data.Labels("metadata", "labels"), Annotations: annotations})
		case "PersistentVolumeClaim":
			to.Claims = append(to.Claims, claim(o.Meta, o.Data))
		case "PersistentVolume":
			to.PersistentVolumes = append(to.PersistentVolumes, policy.PersistentVolume{
				Meta: o.Meta, Class: spec.Scalar("storageClassName"), ClaimName: spec.Scalar("claimRef", "name"), Driver: driver(spec),
			})
		case "StorageClass":
			to.StorageClasses = append(to.StorageClasses, policy.StorageClass{
				Meta: o.Meta, Provisioner: o.Data.Scalar("provisioner"), HasParameters: len(o.Data.List("parameters")) > 0,
				Default: annotations.Has("storageclass.kubernetes.io/is-default-class", "true") == policy.Yes,
			})
		case "Service":
			if len(spec.List("selector")) > 0 {
				if to.Services == nil {
					to.Services = make([]policy.Service, 0, len(to.All)) // most objects are Services, and they are large
				}
				to.Services = append(to.Services, policy.Service{
					Meta: o.Meta, Selector: spec.Labels("selector"), Annotations: annotations,
					LoadBalancer: spec.Scalar("type").Is("LoadBalancer"), LoadBalancerClass: spec.Scalar("loadBalancerClass"),
				})
			}
		case "Ingress":
			if targetType, isALB := classes.of(spec, annotations); isALB {
				to.Ingresses = append(to.Ingresses, policy.Ingress{Meta: o.Meta, Annotations: annotations, Services: backends(nil, spec), ClassTargetType: targetType})
			}
		case PodIdentity:
			to.PodIdentities = append(to.PodIdentities, policy.PodIdentity{
				Namespace: o.Data.Scalar("namespace"), ServiceAccount: o.Data.Scalar("service_account"), Source: o.Source,
			})
		}
	}
}

func claim(meta policy.Meta, data *policy.Data) policy.Claim {
	claim := policy.Claim{Meta: meta, VolumeName: data.Scalar("spec", "volumeName")}
	if legacy, set := data.Labels("metadata", "annotations").Get(corev1.BetaStorageClassAnnotation); set {
		claim.Class = &legacy.Value
	} else if class := data.Get("spec", "storageClassName"); class != nil {
		claim.Class = &class.Value
	}
	return claim
}

// driver returns the CSI driver of a PersistentVolume, or else the field for its type.
func driver(spec *policy.Data) policy.Value {
	for field := range reflect.TypeFor[corev1.PersistentVolumeSource]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if source := spec.Get(name); source == nil || len(source.Items) == 0 {
			continue
		} else if name == "csi" {
			return source.Scalar("driver")
		}
		return policy.Known(name)
	}
	return policy.Value{}
}

// backends appends the Services that an Ingress routes to, in any version of the API.
func backends(services []policy.Value, data *policy.Data) []policy.Value {
	for _, item := range data.List() {
		name := item.Value
		if item.Key == "service" {
			name = item.Scalar("name")
		} else if item.Key != "serviceName" {
			services = backends(services, item)
			continue
		}
		if !slices.ContainsFunc(services, func(v policy.Value) bool { return v.Text == name.Text }) {
			services = append(services, name)
		}
	}
	return services
}
