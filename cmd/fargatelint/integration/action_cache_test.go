//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestActionSavesNothingThatNeededCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimSuffix(filepath.Base(r.URL.Path), ".yaml")
		_, _ = fmt.Fprintf(w, "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{name: main}]}}", name)
	}))
	defer server.Close()
	host, action := server.Listener.Addr().String(), readFile(t, inRepository(t, "action.yml"))
	saved := regexp.MustCompile(`actions/cache/save.*\s+with:\s+path: \$\{\{ runner.temp \}\}(\S+)`).FindStringSubmatch(action)
	if saved == nil {
		t.Fatal("the Action saves no directory")
	}
	for user, want := range map[string]int{"": 1, "me:password@": 0} {
		p, temp := project{t, t.TempDir()}, t.TempDir()
		p.write("kustomization.yaml", "resources: ['http://"+user+host+"/v1.0.0/api.yaml']")
		command := isolated(t, p.dir, "bash", inRepository(t, ".github/action/check.sh"))
		for _, variable := range regexp.MustCompile(`FL_\w+`).FindAllString(action, -1) {
			command.Env = append(command.Env, variable+"=")
		}
		command.Env = append(command.Env, "RUNNER_TEMP="+temp, "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary",
			"FL_BINARY="+os.Getenv("FARGATELINT"), "FL_DIRECTORY=.", "FL_PROFILES=all:default", "FL_FETCH=true", "FL_FETCH_HOSTS="+host)
		mustRun(t, command)
		if summary := readFile(t, filepath.Join(p.dir, "summary")); !strings.Contains(summary, "Pod/default/api") {
			t.Errorf("the source was not checked:\n%s", summary)
		}
		entries, _ := os.ReadDir(temp + saved[1]) // it is missing if there are none
		isSaved := strings.Contains(readFile(t, filepath.Join(p.dir, "output")), "sources-digest=")
		if len(entries) != want || isSaved != (want > 0) {
			t.Errorf("with the user %q, the directory holds %v, and saving is %v", user, entries, isSaved)
		}
	}
}
