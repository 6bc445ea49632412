package live

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

func idToken(expiry time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expiry.Unix())) + ".signature"
}

func TestOIDC(t *testing.T) {
	valid, expired := idToken(time.Now().Add(time.Hour)), idToken(time.Unix(1, 0))
	// One server is both the issuer and the cluster. client-go sends credentials only over TLS.
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"token_endpoint": "https://%s/token"}`, r.Host)
		case r.URL.Path == "/token" && r.FormValue("refresh_token") == "hush-good":
			fmt.Fprintf(w, `{"access_token": "a", "id_token": %q, "refresh_token": "hush-next"}`, valid)
		case r.URL.Path == "/token":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error": "invalid_grant"}`)
		case r.Header.Get("Authorization") == "Bearer "+valid:
			page("1", "", "a")(w, r)
		default:
			status(401, "Unauthorized", "Unauthorized")(w, r)
		}
	}))
	defer server.Close()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))

	for name, test := range map[string]struct{ id, refresh, saved, says string }{
		"valid":     {valid, "hush-unused", "hush-unused", ""},
		"refreshed": {expired, "hush-good", "hush-next", ""},
		"revoked":   {expired, "hush-revoked", "hush-revoked", "invalid_grant"},
	} {
		t.Run(name, func(t *testing.T) {
			file := kubeconfig(t, fmt.Sprintf(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
  clusters: [{name: a, cluster: {server: %[1]q, certificate-authority-data: %[2]s}}],
  users: [{name: a, user: {auth-provider: {name: oidc, config: {
    idp-issuer-url: %[1]q, idp-certificate-authority-data: %[2]s, client-id: %[3]s, id-token: %[4]s, refresh-token: %[5]s}}}}]}`,
				server.URL, authority, name, test.id, test.refresh))
			client, err := Connect(file, "")
			if err != nil {
				t.Fatal(err)
			}
			pods, err := List(t.Context(), client, allPods, ListParams{}, readName)
			if test.says != "" {
				wantFailure(t, err, failure.ErrUnavailable, test.says)
			} else if err != nil || len(pods) != 1 {
				t.Errorf("got %v and %v", pods, err)
			}
			if strings.Contains(fmt.Sprint(err), "hush") {
				t.Errorf("a token is printed: %v", err)
			}
			if saved, _ := os.ReadFile(file); !strings.Contains(string(saved), test.saved) {
				t.Errorf("the kubeconfig does not hold %s", test.saved)
			}
		})
	}
}
