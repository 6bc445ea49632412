package workspace

import (
	"os/exec"
	"slices"
	"testing"
)

func TestRemoteHosts(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	for _, args := range [][]string{
		{"init", "-q"},
		{"remote", "add", "a", "git@one.example:acme/m.git"},
		{"remote", "add", "b", "https://me:token@two.example:8443/acme/m"},
		{"remote", "add", "c", "../beside"},
	} {
		if _, err := git(t.Context(), root, args...); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := RemoteHosts(t.Context(), root), []string{"one.example", "two.example"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
