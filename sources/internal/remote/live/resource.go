package live

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Resource is a type of object that a server can list.
type Resource struct {
	Kind        string
	id          schema.GroupVersionResource
	clusterWide bool
}

// The resources that need no looking up.
var (
	Pods           = Resource{Kind: "Pod", id: schema.GroupVersionResource{Version: "v1", Resource: "pods"}}
	Claims         = Resource{Kind: "PersistentVolumeClaim", id: schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}}
	Volumes        = Resource{Kind: "PersistentVolume", id: schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumes"}, clusterWide: true}
	StorageClasses = Resource{Kind: "StorageClass", id: schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"}, clusterWide: true}
)

// APIVersion returns the apiVersion of the resource's objects.
func (r Resource) APIVersion() string { return r.id.GroupVersion().String() }

// String returns plural.group.
func (r Resource) String() string { return r.id.GroupResource().String() }

func (r Resource) path(namespace string) string {
	if namespace == "" {
		return path.Join(versionPath(r.id.GroupVersion()), r.id.Resource)
	}
	return path.Join(versionPath(r.id.GroupVersion()), "namespaces", namespace, r.id.Resource)
}

func versionPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return path.Join("/api", version.Version)
	}
	return path.Join("/apis", version.Group, version.Version)
}

// IsPods reports whether name is one of kubectl's names for pods.
func IsPods(name string) bool {
	return slices.Contains([]string{"pods", "pod", "po"}, strings.ToLower(name))
}

// ValidateResource refuses a name that no server could have.
func ValidateResource(name string) error {
	if len(validation.IsDNS1123Subdomain(strings.ToLower(name))) > 0 {
		return failure.Failf(failure.ErrUsage, "--resource %q is not of the form PLURAL.GROUP, as in rollouts.argoproj.io", name)
	}
	return nil
}

// Find looks up a name such as rollouts.argoproj.io, in the most preferred
// version that has it. It asks the server about that one group only.
func (c *Client) Find(ctx context.Context, name string) (Resource, error) {
	if IsPods(name) {
		return Pods, nil
	}
	resource, found, err := c.find(ctx, schema.ParseGroupResource(strings.ToLower(name)))
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return resource, c.failure(ctx, "", err)
	case !found:
		return resource, failure.Failf(failure.ErrUsage, "the cluster has no resource %q to list: write PLURAL.GROUP, as kubectl api-resources -o name does", name)
	}
	return resource, nil
}

func (c *Client) find(ctx context.Context, wanted schema.GroupResource) (Resource, bool, error) {
	group := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}
	if wanted.Group != "" {
		var err error
		if group, err = discover[metav1.APIGroup](ctx, c, path.Join("/apis", wanted.Group)); err != nil {
			return Resource{}, false, err
		}
	}
	for _, served := range group.Versions { // in order of preference
		version := schema.GroupVersion{Group: wanted.Group, Version: served.Version}
		list, err := discover[metav1.APIResourceList](ctx, c, versionPath(version))
		if err != nil {
			return Resource{}, false, err
		}
		for _, r := range list.APIResources {
			if slices.Contains(append(r.ShortNames, r.Name, r.SingularName), wanted.Resource) && slices.Contains(r.Verbs, "list") {
				return Resource{Kind: r.Kind, id: version.WithResource(r.Name), clusterWide: !r.Namespaced}, true, nil
			}
		}
	}
	return Resource{}, false, nil
}

func discover[T any](ctx context.Context, c *Client, path string) (reply T, err error) {
	body, err := c.get(ctx, path, nil)
	if err != nil {
		return reply, err
	}
	defer body.Close()
	err = json.UnmarshalRead(body, &reply)
	return reply, err
}
