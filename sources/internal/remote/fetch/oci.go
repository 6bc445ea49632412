package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	oci "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

const mostTags = 100_000

// ociChart takes a reference without its scheme, which may end in a tag or a digest.
func (j job) ociChart(written, version string) (*bundle, error) {
	// A tag cannot hold the "+" of a version, so Helm writes "_".
	reference, u, err := j.parseReference(strings.ReplaceAll(written, "+", "_"))
	if err != nil {
		return nil, err
	}
	if reference.Reference == "" && !isExactVersion(version) {
		tags, err := inRepository(j, reference, func(r *oci.Repository) ([]string, error) { return listVersions(j.ctx, r) })
		if err != nil {
			return nil, err
		}
		if version, err = pickChartVersion(tags, version); err != nil {
			return nil, err
		}
	}
	reference.Reference = cmp.Or(reference.Reference, strings.ReplaceAll(version, "+", "_"))
	return j.once(keyOf("oci chart", u, reference.Reference), func() (*bundle, error) {
		archive, err := j.pull(reference, "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
		if err != nil {
			return nil, err
		}
		return j.unpackChart(archive, isPinnedReference(reference))
	})
}

// ociModule takes OpenTofu's oci://HOST/REPOSITORY?tag=TAG, or ?digest=DIGEST.
func (j job) ociModule(written *url.URL) (*bundle, error) {
	reference, u, err := j.parseReference(written.Host + written.Path)
	if err != nil {
		return nil, err
	}
	reference.Reference = cmp.Or(written.Query().Get("digest"), written.Query().Get("tag"), "latest")
	return j.once(keyOf("oci module", u, reference.Reference), func() (*bundle, error) {
		archive, err := j.pull(reference, "archive/zip")
		if err != nil {
			return nil, err
		}
		return unpack(j.ctx, archive, isPinnedReference(reference))
	})
}

func (j job) parseReference(written string) (registry.Reference, *url.URL, error) {
	reference, err := registry.ParseReference(written)
	if err != nil {
		return reference, nil, errMalformed
	}
	u, err := j.parse("https://" + reference.Registry + "/" + reference.Repository)
	return reference, u, err
}

func isPinnedReference(reference registry.Reference) bool {
	return reference.ValidateReferenceAsDigest() == nil || isExactVersion(strings.ReplaceAll(reference.Reference, "_", "+"))
}

func listVersions(ctx context.Context, r *oci.Repository) (versions []string, err error) {
	count := 0
	err = r.Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			if version := strings.ReplaceAll(tag, "_", "+"); isExactVersion(version) {
				versions = append(versions, version)
			}
		}
		count += len(tags)
		if count > mostTags {
			return errors.New("the repository has too many tags to search")
		}
		return nil
	})
	return versions, err
}

// pull returns the layer of an artifact that has one of some media types.
func (j job) pull(reference registry.Reference, mediaTypes ...string) ([]byte, error) {
	return inRepository(j, reference, func(r *oci.Repository) ([]byte, error) {
		descriptor, body, err := r.FetchReference(j.ctx, reference.Reference)
		if err != nil {
			return nil, err
		}
		text, err := readVerified(body, descriptor, indexSize)
		if err != nil {
			return nil, err
		}
		var manifest ocispec.Manifest
		_ = json.Unmarshal(text, &manifest) // a malformed one has no layer
		i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return slices.Contains(mediaTypes, layer.MediaType) })
		if i < 0 || manifest.Layers[i].Digest.Validate() != nil {
			return nil, remedied{errors.New("it has no layer of the type " + mediaTypes[0]), correct}
		}
		if body, err = r.Blobs().Fetch(j.ctx, manifest.Layers[i]); err != nil {
			return nil, err
		}
		return readVerified(body, manifest.Layers[i], downloadSize)
	})
}

func readVerified(body io.ReadCloser, descriptor ocispec.Descriptor, limit limits.Limit) ([]byte, error) {
	defer func() { _ = body.Close() }()
	if descriptor.Size > int64(limit.Max) {
		return nil, limit
	}
	data, err := io.ReadAll(&limited{body, new(int64(limit.Max)), limit})
	if err != nil {
		return nil, err
	}
	return data, verify(data, descriptor.Digest.String())
}

// inRepository calls do with a client that has the user's credentials, and words its errors.
func inRepository[T any](j job, reference registry.Reference, do func(*oci.Repository) (T, error)) (T, error) {
	credential := func(ctx context.Context, host string) (auth.Credential, error) {
		found, err := registryCredential(ctx, host)
		j.markPrivate(found != auth.EmptyCredential)
		return found, err
	}
	client := &auth.Client{
		Client: j.client(login{}), Credential: credential, Cache: auth.NewCache(), Header: http.Header{"User-Agent": {userAgent}},
		BlockedRealmPrefixes: []netip.Prefix{}, // the guard decides, and knows the allowed hosts
	}
	result, err := withScheme(j, reference.Registry, func(scheme string) (T, error) {
		return do(&oci.Repository{Client: client, Reference: reference, PlainHTTP: scheme == "http"})
	})
	switch response, isResponse := errors.AsType[*errcode.ErrorResponse](err); {
	case isResponse:
		err = failedStatus(response.StatusCode)
	case errors.Is(err, errdef.ErrNotFound):
		err = failedStatus(http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		err = failedStatus(http.StatusUnauthorized)
	case err != nil && (strings.Contains(err.Error(), "digest mismatch") || strings.Contains(err.Error(), "mismatch Content-Length")):
		err = remote.ErrDigest // the library has no value for these
	}
	return result, cutOff(err)
}

// registryCredential asks Helm's store and then Docker's, as Helm does. One that
// is broken is passed over, since most registries need no login.
func registryCredential(ctx context.Context, host string) (auth.Credential, error) {
	docker := inHome(".docker/config.json")
	if dir := os.Getenv("DOCKER_CONFIG"); dir != "" {
		docker = filepath.Join(dir, "config.json")
	}
	for _, name := range []string{helmFile("HELM_REGISTRY_CONFIG", "registry/config.json"), docker} {
		if store, err := credentials.NewStore(name, credentials.StoreOptions{}); err == nil {
			if found, err := credentials.Credential(store)(ctx, host); err == nil && found != auth.EmptyCredential {
				return found, nil
			}
		}
	}
	return auth.EmptyCredential, nil
}
