package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// blobs reads file contents from one long-running git process.
type blobs struct {
	mu       sync.Mutex
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	// missing is the first file that git could not give. Git may have ended at it, so later failures say nothing.
	missing string
}

var errNoContent = errors.New("git does not have its content")

func startBlobs(ctx context.Context, root string, options ...string) (*blobs, error) {
	b := &blobs{command: gitCommand(ctx, root, append(options, "cat-file", "--batch")...)}
	requests, inErr := b.command.StdinPipe()
	replies, outErr := b.command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	b.requests, b.replies = requests, bufio.NewReader(replies)
	return b, b.command.Start()
}

// read returns the content of the file called name, whose blob is id.
func (b *blobs) read(name, id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	content, err := b.request(id)
	if errors.Is(err, errNoContent) && b.missing == "" {
		b.missing = name
	}
	return content, err
}

func (b *blobs) firstMissing() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.missing
}

func (b *blobs) request(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, errNoContent
	}
	header, err := b.replies.ReadString('\n')
	var size int
	if _, scanErr := fmt.Sscanf(header, id+" blob %d", &size); err != nil || scanErr != nil {
		return nil, errNoContent
	}
	if size > limits.FileSize.Max {
		if _, err := b.replies.Discard(size + 1); err != nil {
			return nil, errNoContent
		}
		return nil, limits.FileSize
	}
	content := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(b.replies, content); err != nil {
		return nil, errNoContent
	}
	return content[:size], nil
}

func (b *blobs) close() error { return errors.Join(b.requests.Close(), b.command.Wait()) }
