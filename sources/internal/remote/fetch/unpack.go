package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

const longestPath = 4096

// A packer makes a bundle of the entries of an untrusted archive, within the limits.
type packer struct {
	buffer bytes.Buffer
	zip    *zip.Writer
	// isFile holds every name so far, and is false for a directory.
	isFile  map[string]bool
	entries int
	room    int64
	// dropped is the name of files that are left out, in any directory.
	dropped string
}

func newPacker() *packer {
	p := &packer{isFile: map[string]bool{".": false}, room: int64(unpackedSize.Max)}
	p.zip = zip.NewWriter(&p.buffer)
	return p
}

func (p *packer) finish(start string, isPinned bool) (*bundle, error) {
	if err := errors.Join(p.zip.SetComment(start), p.zip.Close()); err != nil {
		return nil, err
	}
	b, err := openBundle(p.buffer.Bytes())
	if err != nil {
		return nil, err
	}
	b.isPinned = isPinned
	return b, nil
}

// add keeps a regular file, or a link whose content is its target. Other entries are only counted.
func (p *packer) add(written string, mode fs.FileMode, content io.Reader) error {
	name := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	switch p.entries++; {
	case max(p.entries, len(p.isFile)) > fileCount.Max:
		return fileCount
	case strings.Count(name, "/") >= pathDepth.Max || len(name) > longestPath:
		return pathDepth
	case !fs.ValidPath(strings.ToValidUTF8(name, "_")):
		return fmt.Errorf("its entry %q leads out of the archive", written)
	}
	if !fs.ValidPath(name) || path.Base(name) == p.dropped || !mode.IsRegular() && mode.Type() != fs.ModeSymlink {
		return nil
	}
	_, isTaken := p.isFile[name]
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		isTaken, p.isFile[dir] = isTaken || p.isFile[dir], false
	}
	p.isFile[name] = true
	if isTaken {
		return fmt.Errorf("its entry %q collides with another", written)
	}

	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode.Type() | 0o444)
	if !mode.IsRegular() {
		target, err := io.ReadAll(io.LimitReader(content, longestPath))
		if err != nil {
			return err
		}
		header.Comment, content = string(target), strings.NewReader("")
	}
	to, err := p.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, &limited{content, &p.room, unpackedSize})
	return err
}

// addArchive tells the format by the content.
func (p *packer) addArchive(ctx context.Context, archive []byte) error {
	var stream io.Reader = bytes.NewReader(archive)
	switch {
	case len(archive) == 0:
		return errEmpty
	case bytes.HasPrefix(archive, []byte("PK")):
		return p.addZip(ctx, archive)
	case bytes.HasPrefix(archive, []byte("BZh")):
		stream = bzip2.NewReader(stream)
	case bytes.HasPrefix(archive, []byte("\x1f\x8b")):
		var err error
		if stream, err = gzip.NewReader(stream); err != nil {
			return err
		}
	}
	return p.addTar(ctx, stream)
}

var errNoArchive = errors.New("it is not a whole zip, tar, tar.gz or tar.bz2 archive")

func (p *packer) addTar(ctx context.Context, stream io.Reader) error {
	// Headers, and entries that are dropped, take time to unpack too.
	archive := tar.NewReader(&limited{stream, new(int64(unpackedSize.Max)), unpackedSize})
	for ctx.Err() == nil {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, unpackedSize) || err == nil && header.Size > p.room:
			return unpackedSize
		case err != nil:
			return errNoArchive
		case header.Typeflag == tar.TypeXGlobalHeader:
		case header.Typeflag == tar.TypeSymlink:
			err = p.add(header.Name, fs.ModeSymlink, strings.NewReader(header.Linkname))
		case header.Typeflag == tar.TypeLink: // its target is relative to the top
			up := strings.Repeat("../", strings.Count(path.Clean(header.Name), "/"))
			err = p.add(header.Name, fs.ModeSymlink, strings.NewReader(up+header.Linkname))
		default:
			err = p.add(header.Name, header.FileInfo().Mode(), archive)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *packer) addZip(ctx context.Context, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return errNoArchive
	}
	for _, file := range archive.File {
		if file.UncompressedSize64 > uint64(p.room) {
			return unpackedSize
		}
		content, err := file.Open()
		if err == nil {
			err = errors.Join(p.add(file.Name, file.Mode(), content), content.Close(), ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unpack returns the files of a module's archive. One with no Terraform file is not worth caching.
func unpack(ctx context.Context, archive []byte, isPinned bool) (*bundle, error) {
	p := newPacker()
	if err := p.addArchive(ctx, archive); err != nil {
		return nil, err
	}
	b, err := p.finish("", isPinned)
	if err != nil {
		return nil, err
	}
	b.isPinned = isPinned && b.hasTerraform()
	return b, nil
}

// A limited is a reader that fails with a limit once it has used up some room.
type limited struct {
	io.Reader
	room  *int64
	limit limits.Limit
}

func (l *limited) Read(into []byte) (int, error) {
	n, err := l.Reader.Read(into)
	*l.room -= int64(n)
	if *l.room < 0 {
		return 0, l.limit
	}
	return n, err
}
