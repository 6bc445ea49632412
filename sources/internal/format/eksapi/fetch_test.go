package eksapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// serve starts a stand-in for EKS, and makes it all that the SDK can see. It
// returns the path of the AWS configuration file, which does not exist yet.
func serve(t *testing.T, handler http.HandlerFunc) (configFile string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	configFile = filepath.Join(home, "config")
	for name, value := range map[string]string{
		"HOME": home, "AWS_CONFIG_FILE": configFile, "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(home, "credentials"),
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_MAX_ATTEMPTS": "1",
	} {
		t.Setenv(name, value)
	}
	return configFile
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("X-Amzn-ErrorType", code)
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message": %q}`, message)
}

func describe(w http.ResponseWriter, status string) {
	fmt.Fprintf(w, `{"fargateProfile": {"status": %q, "podExecutionRoleArn": "role", "subnets": ["s2", "s1"],
		"selectors": [{"namespace": "shop", "labels": {"b": "2", "a": "1"}}]}}`, status)
}

func TestFetchPagesStatusesAndAVanishingProfile(t *testing.T) {
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimPrefix(r.URL.RequestURI(), "/clusters/demo/fargate-profiles") {
		case "":
			fmt.Fprint(w, `{"fargateProfileNames": ["old", "gone"], "nextToken": "2"}`)
		case "?nextToken=2":
			fmt.Fprint(w, `{"fargateProfileNames": ["new", "apps", "old"]}`)
		case "/apps":
			describe(w, "ACTIVE")
		case "/new":
			describe(w, "CREATING")
		case "/old":
			describe(w, "DELETING")
		case "/gone":
			refuse(w, http.StatusNotFound, "ResourceNotFoundException", "No Fargate Profile found with name: gone.")
		default:
			t.Errorf("unexpected request %s", r.URL)
		}
	})
	profiles, err := Fetch(t.Context(), Options{Cluster: "demo"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, profile := range profiles {
		got = append(got, show(profile))
	}
	if diff := cmp.Diff([]string{"apps ACTIVE | shop a=1,b=2", "new CREATING | shop a=1,b=2", "old DELETING | shop a=1,b=2"}, got); diff != "" {
		t.Fatal(diff)
	}
	if settings := profiles[0].Settings; settings[policy.SettingRole].Text != "role" || settings[policy.SettingSubnets].Text != "s1,s2" {
		t.Errorf("settings: %+v", settings)
	}
}

func TestFetchDescribesEach(t *testing.T) {
	meet := make(chan struct{})
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/fargate-profiles") {
			fmt.Fprint(w, `{"fargateProfileNames": ["a", "b"]}`)
			return
		}
		select { // each is answered only once the other has been asked for
		case meet <- struct{}{}:
		case <-meet:
		case <-r.Context().Done():
		}
		describe(w, "ACTIVE")
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if profiles, err := Fetch(ctx, Options{Cluster: "demo"}); len(profiles) != 2 {
		t.Errorf("got %d profiles and %v", len(profiles), err)
	}
}

func TestFetchRetriesWhenThrottled(t *testing.T) {
	var calls atomic.Int32
	serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			refuse(w, http.StatusTooManyRequests, "ThrottlingException", "Rate exceeded")
			return
		}
		fmt.Fprint(w, `{"fargateProfileNames": []}`)
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "")
	if _, err := Fetch(t.Context(), Options{Cluster: "demo"}); err != nil || calls.Load() != 2 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func wantFailure(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) || strings.ContainsAny(err.Error(), "\n\x1b") {
		t.Errorf("got %q, want one line of kind %q with %q", err, kind, says)
	}
}

func TestFetchRefusals(t *testing.T) {
	refusal := func(status int, code, message string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { refuse(w, status, code, message) }
	}
	afterList := func(then http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/fargate-profiles") {
				fmt.Fprint(w, `{"fargateProfileNames": ["a", "b"]}`)
				return
			}
			then(w, r)
		}
	}
	denied := refusal(403, "AccessDeniedException", "User: x is not\nauthorized")
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		says    string
	}{
		"list denied":       {denied, "allow eks:ListFargateProfiles and eks:DescribeFargateProfile"},
		"describe denied":   {afterList(denied), "allow eks:ListFargateProfiles and eks:DescribeFargateProfile"},
		"missing cluster":   {refusal(404, "ResourceNotFoundException", "No cluster found"), `there is no EKS cluster "demo" in us-east-1`},
		"expired":           {refusal(403, "ExpiredTokenException", "expired"), "have expired"},
		"wrong key":         {refusal(403, "UnrecognizedClientException", "The security token is invalid"), "does not accept the credentials"},
		"throttled":         {refusal(429, "ThrottlingException", "Rate exceeded"), "kept throttling"},
		"server error":      {afterList(refusal(500, "ServerException", "oops")), "ServerException: oops"},
		"empty description": {afterList(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{}`) }), "is empty"},
		"a web page":        {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>\n") }, "is not that of the EKS API"},
		"hangs up":          {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, `cannot read EKS cluster "demo"`},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, test.handler)
			_, err := Fetch(t.Context(), Options{Cluster: "demo"})
			wantFailure(t, err, failure.ErrUnavailable, test.says)
		})
	}
}

func TestFetchTimeout(t *testing.T) {
	serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := Fetch(ctx, Options{Cluster: "demo"})
	wantFailure(t, err, failure.ErrUnavailable, "raise --timeout")
}

func TestFetchConfiguration(t *testing.T) {
	var signature atomic.Value
	configFile := serve(t, func(w http.ResponseWriter, r *http.Request) {
		signature.Store(r.Header.Get("Authorization"))
		fmt.Fprint(w, `{"fargateProfileNames": []}`)
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_REGION", "")
	config := "[profile ci]\nregion = eu-west-1\naws_access_key_id = CIKEY\naws_secret_access_key = test\n" +
		"[profile broken]\nregion = eu-west-1\ncredential_process = echo topsecret\n"
	if err := os.WriteFile(configFile, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}

	_, err := Fetch(t.Context(), Options{Cluster: "demo"})
	wantFailure(t, err, failure.ErrUsage, "pass --region")
	_, err = Fetch(t.Context(), Options{Cluster: "demo", Profile: "typo"})
	wantFailure(t, err, failure.ErrUsage, "typo")
	_, err = Fetch(t.Context(), Options{Cluster: "demo", Region: "us-east-1"})
	wantFailure(t, err, failure.ErrUnavailable, "no AWS credentials were found")
	_, err = Fetch(t.Context(), Options{Cluster: "demo", Profile: "broken"})
	if wantFailure(t, err, failure.ErrUnavailable, "credential_process"); strings.Contains(fmt.Sprint(err), "topsecret") {
		t.Errorf("the output of the credential process is in %q", err)
	}
	if signature.Load() != nil {
		t.Error("a request was sent without a usable configuration")
	}

	for region, want := range map[string]string{"": "/eu-west-1/eks/", "ap-south-1": "/ap-south-1/eks/"} {
		_, err = Fetch(t.Context(), Options{Cluster: "demo", Profile: "ci", Region: region})
		if got := fmt.Sprint(signature.Load()); err != nil || !strings.Contains(got, "Credential=CIKEY/") || !strings.Contains(got, want) {
			t.Errorf("with region %q: %v, signed %s", region, err, got)
		}
	}
}
