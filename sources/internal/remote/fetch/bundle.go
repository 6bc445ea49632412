package fetch

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A bundle is the files of one download.
type bundle struct {
	zipped []byte
	files  *zip.Reader
	// links holds the target of each link.
	links map[string]string
	// start is the directory or file in it that the download stands for, such as the
	// subdirectory that a registry named. It is kept as the zip file's comment.
	start string
	// isPinned is set if the same address will always give the same files, and those are fit to be cached.
	isPinned bool
	// isPrivate is set if credentials were used to get it.
	isPrivate bool
	// hasStaleDigest is as in [remote.Fetched].
	hasStaleDigest bool
	name           string
}

func openBundle(zipped []byte) (*bundle, error) {
	files, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, err
	}
	b := &bundle{zipped: zipped, files: files, links: map[string]string{}, start: files.Comment}
	for _, file := range files.File {
		if file.Mode()&fs.ModeSymlink != 0 {
			b.links[file.Name] = file.Comment
		}
	}
	return b, nil
}

// pinned returns a copy that is to be cached, and that starts at a directory within b's start.
func (b *bundle) pinned(within string) (*bundle, error) {
	p := newPacker()
	for _, file := range b.files.File {
		if err := p.zip.Copy(file); err != nil {
			return nil, err
		}
	}
	return p.finish(path.Join(b.start, within), true)
}

// hasTerraform reports whether there is a Terraform file in any directory.
func (b *bundle) hasTerraform() bool {
	return slices.ContainsFunc(b.files.File, func(file *zip.File) bool {
		extension := path.Ext(strings.TrimSuffix(file.Name, ".json"))
		return extension == ".tf" || extension == ".tofu"
	})
}

// resolve follows the links in a name. None leads out of the bundle.
func (b *bundle) resolve(name string) (string, error) {
	const mostLinks = 40
	resolved, rest := ".", name
	for followed := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, element)
		target, isLink := b.links[next]
		switch {
		case next == ".." || path.IsAbs(target):
			return "", failure.ErrOutside
		case !isLink:
			resolved = next
		case followed == mostLinks:
			return "", errors.New("too many links")
		default:
			followed, rest = followed+1, target+"/"+rest
		}
	}
	return resolved, nil
}

// find returns the one file or directory that a path below the start names. As in
// Terraform it may be a pattern, since an archive's top directory is often named after a commit.
func (b *bundle) find(within string) (string, error) {
	pattern := cmp.Or(path.Join(b.start, strings.TrimLeft(within, "/")), ".")
	if matches, _ := fs.Glob(b.files, pattern); len(matches) == 1 {
		pattern = matches[0]
	}
	name, err := b.resolve(pattern)
	if err != nil {
		return "", errors.New("the path " + pattern + " leads out of it")
	}
	if _, err := fs.Stat(b.files, name); err != nil {
		return "", remedied{errors.New("it has no " + pattern), "correct the path"}
	}
	return name, nil
}
