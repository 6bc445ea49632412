package sources

import (
	"context"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote/live"
)

// A storageNeed is what the volumes of some live workloads lead to.
type storageNeed struct {
	// claims holds namespace/name, and volumes the names of PersistentVolumes.
	claims, volumes map[string]bool
	namespaces      []string
	// hasUnbound is set if a claim has yet to get its volume.
	hasUnbound bool
}

// storageNeedOf looks at the workloads that are bound for Fargate, and do not run there already.
func storageNeedOf(workloads []*policy.Workload, clusters []*policy.Cluster) storageNeed {
	need := storageNeed{claims: map[string]bool{}, volumes: map[string]bool{}}
	for _, w := range workloads {
		if len(w.Pod.Volumes) == 0 || !slices.ContainsFunc(clusters, func(c *policy.Cluster) bool {
			p := c.Place(w)
			return p.IsBound(w) && (p.Class != policy.OnFargate || w.Phase != "Running")
		}) {
			continue
		}
		for _, volume := range w.Pod.Volumes {
			if volume.Template != nil {
				need.addVolume(volume.Template.VolumeName)
			} else if volume.Type == "persistentVolumeClaim" {
				need.claims[w.Namespace.Text+"/"+volume.ClaimName.Text] = true
				need.namespaces = append(need.namespaces, w.Namespace.Text)
			}
		}
	}
	return need
}

func (need *storageNeed) addVolume(name policy.Value) {
	if name.Is("") {
		need.hasUnbound = true
	} else {
		need.volumes[name.Text] = true
	}
}

// read follows the claims to their volumes, and failing those to their classes. It lists only what the step before leaves open.
func (need *storageNeed) read(ctx context.Context, client *live.Client, params live.ListParams) (objects []input.Object, err error) {
	list := func(resource live.Resource, keep func(*input.Object) bool) error {
		found, err := live.ListIfAllowed(ctx, client, live.Scope{Namespaces: need.namespaces}.Queries(resource), params, func(raw []byte) (input.Object, bool) {
			if read := readLiveObject(resource, raw).Objects; len(read) > 0 && keep(&read[0]) {
				return read[0], true
			}
			return input.Object{}, false
		})
		objects = append(objects, found...)
		return err
	}
	if len(need.claims) > 0 {
		if err := list(live.Claims, func(claim *input.Object) bool { return need.claims[claim.Namespace.Text+"/"+claim.Name.Text] }); err != nil {
			return nil, err
		}
	}
	for _, claim := range objects {
		need.addVolume(claim.Data.Scalar("spec", "volumeName"))
	}
	if len(need.volumes) > 0 || need.hasUnbound {
		if err := list(live.Volumes, need.mayUse); err != nil {
			return nil, err
		}
	}
	for _, volume := range objects {
		if volume.Kind == live.Volumes.Kind {
			delete(need.volumes, volume.Name.Text)
		}
	}
	if len(need.volumes) > 0 || need.hasUnbound {
		err = list(live.StorageClasses, func(*input.Object) bool { return true })
	}
	return objects, err
}

// mayUse reports whether one of the claims has a volume, or could get it.
func (need *storageNeed) mayUse(volume *input.Object) bool {
	owner := volume.Data.Get("spec", "claimRef")
	return need.volumes[volume.Name.Text] ||
		need.hasUnbound && (owner == nil || need.claims[owner.Scalar("namespace").Text+"/"+owner.Scalar("name").Text])
}
