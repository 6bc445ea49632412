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
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "2 %q %q %q", kind, &anonymous, version)))
	name := strings.FieldsFunc(path.Base(u.Path)+" "+version, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '.' })
	return key{digest, strings.Join(append(name, digest[:12]), "-")}
}

// A cache is a directory with one file for each pinned source: a digest, and then the bundle's zip file.
// What was fetched without credentials is in public/, which the Action saves. The rest is in private/.
type cache struct{ dir string }

func (c cache) file(k key, isPrivate bool) string {
	if isPrivate {
		return filepath.Join(c.dir, "private", k.digest)
	}
	return filepath.Join(c.dir, "public", k.digest)
}

// seal covers the key too, so that an entry under another's name counts as damaged.
func seal(k key, zipped []byte) []byte {
	digest := sha256.New()
	digest.Write([]byte(k.digest))
	digest.Write(zipped)
	return digest.Sum(nil)
}

func (c cache) has(k key) bool {
	_, publicErr := os.Stat(c.file(k, false))
	_, privateErr := os.Stat(c.file(k, true))
	return publicErr == nil || privateErr == nil
}

// read returns nil for an entry that is missing or damaged.
func (c cache) read(k key) *bundle {
	for _, isPrivate := range []bool{false, true} {
		if b := readEntry(c.file(k, isPrivate), k); b != nil {
			b.isPinned, b.isPrivate = true, isPrivate
			return b
		}
	}
	return nil
}

func readEntry(name string, k key) *bundle {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > int64(totalSize.Max) {
		return nil
	}
	entry, err := os.ReadFile(name)
	if err != nil || len(entry) < sha256.Size || !bytes.Equal(entry[:sha256.Size], seal(k, entry[sha256.Size:])) {
		return nil
	}
	b, _ := openBundle(entry[sha256.Size:]) // it is nil if the entry is no zip file
	return b
}

// write replaces an entry in one step, so that another run sees all of it or none. A cache
// that is full or read-only only makes the next run fetch again.
func (c cache) write(k key, b *bundle) {
	name := c.file(k, b.isPrivate)
	if os.MkdirAll(filepath.Dir(name), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".part-")
	if err != nil {
		return
	}
	_, sealErr := file.Write(seal(k, b.zipped))
	_, err = file.Write(b.zipped)
	if errors.Join(sealErr, err, file.Close()) != nil || os.Rename(file.Name(), name) != nil {
		_ = os.Remove(file.Name())
	}
}
