package fetch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"
)

// A key identifies a bundle, on every machine alike.
type key struct {
	digest string
	// name is that of its directory in the tree, which messages may show.
	name string
}

// keyOf returns the key for what a kind of download gives for a URL and a version, which may be empty.
func keyOf(kind string, u *url.URL, version string) key {
	anonymous := *u
	anonymous.User = nil
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "1 %q %q %q", kind, &anonymous, version)))
	name := strings.FieldsFunc(path.Base(u.Path)+" "+version, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '.' })
	return key{digest, strings.Join(append(name, digest[:12]), "-")}
}

// A cache is a directory with one file for each pinned source: a digest, and then the bundle's zip file.
type cache struct{ dir string }

func (c cache) file(k key) string { return filepath.Join(c.dir, k.digest) }

// seal covers the key too, so that an entry under another's name counts as damaged.
func seal(k key, zipped []byte) []byte {
	digest := sha256.New()
	digest.Write([]byte(k.digest))
	digest.Write(zipped)
	return digest.Sum(nil)
}

func (c cache) has(k key) bool {
	_, err := os.Stat(c.file(k))
	return err == nil
}

// read returns nil for an entry that is missing or damaged.
func (c cache) read(k key) *bundle {
	if info, err := os.Lstat(c.file(k)); err != nil || !info.Mode().IsRegular() || info.Size() > int64(totalSize.Max) {
		return nil
	}
	entry, err := os.ReadFile(c.file(k))
	if err != nil || len(entry) < sha256.Size || !bytes.Equal(entry[:sha256.Size], seal(k, entry[sha256.Size:])) {
		return nil
	}
	b, err := openBundle(entry[sha256.Size:])
	if err != nil {
		return nil
	}
	b.isPinned = true
	return b
}

// write replaces an entry in one step, so that another run sees all of it or none. A cache
// that is full or read-only only makes the next run fetch again.
func (c cache) write(k key, b *bundle) {
	file, err := os.CreateTemp(c.dir, ".part-")
	if err != nil {
		return
	}
	_, sealErr := file.Write(seal(k, b.zipped))
	_, err = file.Write(b.zipped)
	if errors.Join(sealErr, err, file.Close()) != nil || os.Rename(file.Name(), c.file(k)) != nil {
		_ = os.Remove(file.Name())
	}
}
