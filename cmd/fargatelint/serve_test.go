package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// serveFiles is the script command "serve DIR". It serves a directory on loopback, and each NAME.tgz
// in it from the directory NAME. The address is $SERVER, and replaces @SERVER@ in the script's files.
// A path for which there is a file PATH.status is answered with the status in that.
// The path of each request is added to requests.log.
func serveFiles(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: serve DIR")
	}
	dir, work := ts.MkAbs(args[0]), ts.Getenv("WORK")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if log, err := os.OpenFile(filepath.Join(work, "requests.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666); err == nil {
			_, _ = fmt.Fprintln(log, r.URL.Path)
			_ = log.Close()
		}
		if text, err := os.ReadFile(filepath.Join(dir, r.URL.Path+".status")); err == nil {
			status, _ := strconv.Atoi(strings.TrimSpace(string(text))) // WriteHeader panics at a malformed one
			w.WriteHeader(status)
			return
		}
		name, isArchive := strings.CutSuffix(filepath.Join(dir, r.URL.Path), ".tgz")
		if _, err := os.Stat(name); err != nil || !isArchive {
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
			return
		}
		zipper := gzip.NewWriter(w)
		archive := tar.NewWriter(zipper)
		_ = errors.Join(archive.AddFS(os.DirFS(name)), archive.Close(), zipper.Close()) // the client reports a broken archive
	}))
	ts.Defer(server.Close)
	ts.Setenv("SERVER", server.Listener.Addr().String())
	ts.Check(filepath.WalkDir(work, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return os.WriteFile(name, bytes.ReplaceAll([]byte(ts.ReadFile(name)), []byte("@SERVER@"), []byte(ts.Getenv("SERVER"))), 0o666)
	}))
}
