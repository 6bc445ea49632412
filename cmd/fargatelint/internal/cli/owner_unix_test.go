//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteKeepsOwner(t *testing.T) {
	root := t.TempDir()
	name := filepath.Join(root, "app.yaml")
	if err := os.WriteFile(name, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(name, 1234, 5678); err != nil {
		t.Skip("only root can give a file away")
	}
	if err := writeWhole(root, name, []byte("new"), nil); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(name, &stat); err != nil || stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the owner is %d:%d (%v), want 1234:5678", stat.Uid, stat.Gid, err)
	}
}
