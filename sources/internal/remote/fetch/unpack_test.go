package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

func TestHostileArchives(t *testing.T) {
	var huge bytes.Buffer
	must(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: int64(unpackedSize.Max) + 1}))
	var many []string
	for i := range fileCount.Max/50 + 1 {
		many = append(many, fmt.Sprint(i, strings.Repeat("/a", 50)), "")
	}
	whole := tgz(t, "a", strings.Repeat("text", 1000))
	for _, c := range [][2]string{
		{tgz(t, "../a", ""), "leads out"},
		{tgz(t, "a/../../b", ""), "leads out"},
		{tgz(t, "/tmp/a", ""), "leads out"},
		{tgz(t, `..\a`, ""), "leads out"},
		{zipOf(t, "../a", ""), "leads out"},
		{tgz(t, "link", "-> ..", "link/a", ""), "collides"},
		{tgz(t, "a", "1", "./a", "2"), "collides"},
		{tgz(t, strings.Repeat("a/", 64)+"a", ""), "path depth"},
		{tgz(t, many...), "fetched files"},
		{huge.String(), "unpacked size"},
		{whole[:len(whole)/2], "not a whole"},
		{"<html>", "not a whole"},
	} {
		if _, err := unpack(t.Context(), []byte(c[0]), false); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestSizeAddsUpOverEntries(t *testing.T) {
	p := newPacker()
	p.room = 5
	if err := errors.Join(p.add("a", 0, strings.NewReader("123")), p.add("b", 0, strings.NewReader("456"))); !errors.Is(err, unpackedSize) {
		t.Errorf("got %v", err)
	}
}

func TestEndlessDownload(t *testing.T) {
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for block, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(block)
		}
	}))
	newUser(t, s.host).expectFailure(chart(s.URL, "api", ""), "past the index size limit")
}

func zipOf(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, err := archive.Create(name)
	must(t, err)
	_, err = file.Write([]byte(content))
	must(t, errors.Join(err, archive.Close()))
	return packed.String()
}

func TestFetchedFilesCannotBeLeft(t *testing.T) {
	p := pages{}
	s := serve(t, p)
	u := newUser(t, s.host)
	own := filepath.Join(u.repo, "own.txt")
	must(t, os.WriteFile(own, nil, 0o600))
	p["/m.tgz"] = tgz(t, "shared/a.tf", "inside", "m/dir", "-> ../shared", "m/file", "-> dir/a.tf", "m/top", "-> ..",
		"m/up", "-> ../../../own.txt", "m/absolute", "-> "+own, "m/chain", "-> top/..", "m/loop", "-> loop")
	u.expect(module(s.URL+"/m.tgz//m", ""), "file", "inside")
	u.expect(module(s.URL+"/m.tgz//m/dir", ""), "a.tf", "inside")
	u.expectFailure(module(s.URL+"/m.tgz//../x", ""), "leads out")
	files, dir, err := u.fetch(module(s.URL+"/m.tgz//m", ""))
	must(t, err)
	if _, err := fs.Stat(files, "own.txt"); err != nil {
		t.Errorf("the repository cannot be read: %v", err)
	}
	for _, name := range []string{"up", "absolute", "chain", "../..", "../../../../own.txt", "../../../../../../" + own} {
		if _, err := fs.Stat(files, path.Join(dir, name)); !errors.Is(err, failure.ErrOutside) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := fs.Stat(files, path.Join(dir, "loop")); err == nil {
		t.Error("a link to itself was opened")
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add([]byte("PK\x05\x06" + strings.Repeat("\x00", 18)))
	f.Add([]byte("\x1f\x8b\x08"))
	f.Fuzz(func(t *testing.T, archive []byte) {
		if b, err := unpack(t.Context(), archive, false); err == nil {
			for _, file := range b.files.File {
				if !fs.ValidPath(file.Name) {
					t.Errorf("it holds %q", file.Name)
				}
			}
		}
	})
}
