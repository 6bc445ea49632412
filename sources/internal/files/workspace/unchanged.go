package workspace

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// A file of the working tree is unchanged if its bytes have the id that git has for it in the revision. Asking
// git would run the repository's filters, and would miss a file that is marked as assumed to be unchanged.
// Where a checkout converts line endings, or the ids are not SHA-1, every file counts as changed.

// A hashedFile tells its disk the id of its content, once all of that has been read.
type hashedFile struct {
	fs.File
	disk *Disk
	name string
	sum  hash.Hash
}

func (f *hashedFile) Read(into []byte) (int, error) {
	count, err := f.File.Read(into)
	f.sum.Write(into[:count])
	if errors.Is(err, io.EOF) {
		f.disk.blobs.Store(f.name, hex.EncodeToString(f.sum.Sum(nil)))
	}
	return count, err
}

// hashing returns a file that notes its id, if that is wanted and not yet known.
func (d *Disk) hashing(file *os.File, name string, info fs.FileInfo) fs.File {
	if !d.IsCompared || !info.Mode().IsRegular() || info.Size() > int64(limits.FileSize.Max) || d.knownBlob(name) != "" {
		return file
	}
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", info.Size()) // a hash takes all that it is given
	return &hashedFile{file, d, name, sum}
}

// knownBlob returns the id that git would give to a file which has been read, or "".
func (d *Disk) knownBlob(name string) string {
	if id, found := d.blobs.Load(name); found {
		return id.(string)
	}
	return ""
}

// blob is [Disk.knownBlob], but reads the file if need be.
func (d *Disk) blob(name string) string {
	if id := d.knownBlob(name); id != "" {
		return id
	}
	file, err := d.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if _, isHashed := file.(*hashedFile); isHashed {
		_, _ = io.Copy(io.Discard, file) // if that fails, it has no id
	}
	return d.knownBlob(name)
}

// IsUnchanged reports whether a name stands for the same thing in the revision and in the
// working tree: a file with the same content, a directory with any content, or nothing.
func (r *Revision) IsUnchanged(name string) bool {
	resolved, e, err := r.find(name)
	switch {
	case err != nil:
		_, errNow := r.disk.Stat(name)
		return errors.Is(err, fs.ErrNotExist) && errors.Is(errNow, fs.ErrNotExist)
	case e == nil:
		return resolved == name && r.IsUntracked(name) == r.status.IsUntracked(name)
	case e.IsDir():
		info, err := r.disk.Stat(name)
		return err == nil && info.IsDir()
	}
	return r.disk.blob(name) == e.blob && !r.status.IsUntracked(name)
}

// HasSameEntries reports whether a directory lists the same names, of the same types, as in the working tree.
func (r *Revision) HasSameEntries(dir string) bool {
	isSame, isKnown := r.sameEntries.Load(dir) // each root asks about the directories above it
	if !isKnown {
		isSame, _ = r.sameEntries.LoadOrStore(dir, r.compareEntries(dir))
	}
	return isSame.(bool)
}

func (r *Revision) compareEntries(dir string) bool {
	before, errBefore := r.ReadDir(dir)
	now, errNow := r.disk.ReadDir(dir)
	if errBefore != nil || errNow != nil {
		return errors.Is(errBefore, fs.ErrNotExist) && errors.Is(errNow, fs.ErrNotExist)
	}
	isGit := func(e fs.DirEntry) bool { return e.Name() == ".git" }
	return slices.EqualFunc(slices.DeleteFunc(before, isGit), slices.DeleteFunc(now, isGit), func(a, b fs.DirEntry) bool {
		return a.Name() == b.Name() && a.Type() == b.Type()
	})
}
