package cli

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	root := t.TempDir()
	name := filepath.Join(root, "app.yaml")
	if err := os.WriteFile(name, []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := writeWhole(root, name, []byte("ours"), func() error { return errChanged })
	text, _ := os.ReadFile(name)
	entries, _ := os.ReadDir(root)
	if !errors.Is(err, errChanged) || string(text) != "theirs" || len(entries) != 1 {
		t.Errorf("got %v, the text %q and %d files", err, text, len(entries))
	}
}
