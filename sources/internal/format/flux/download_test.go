package flux

import (
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

func TestOCIDownload(t *testing.T) {
	for ref, want := range map[string]string{
		"{}":                                  "oci://a.example/api:latest",
		"{tag: 1.0.0}":                        "oci://a.example/api:1.0.0",
		"{tag: 1.0.0, semver: 2.x}":           "oci://a.example/api 2.x",
		"{semver: 2.x, digest: 'sha256:abc'}": "oci://a.example/api@sha256:abc",
		"{tag: '${TAG}'}":                     "",
	} {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("ref.yaml", []byte(ref)))
		if got := ociDownload(policy.Known("oci://a.example/api"), documents[0]).String(); got != want {
			t.Errorf("%s: got %q, want %q", ref, got, want)
		}
	}
}
