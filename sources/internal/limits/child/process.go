package child

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"time"
)

// A process is the parent's end of one child.
type process struct {
	command   *exec.Cmd
	requests  *gob.Encoder
	answers   *gob.Decoder
	idleTimer *time.Timer
	// outOfMemory is set if the runtime was refused memory before our own limit was met.
	outOfMemory bool
}

func start(job string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(self)}
	// The child gets no credentials, and no PATH on which to find another program.
	p.command.Env = []string{jobVariable + "=" + job}
	p.command.Stderr = p
	stdin, inErr := p.command.StdinPipe()
	stdout, outErr := p.command.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, err
	}
	p.requests, p.answers = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	return p, nil
}

// Write takes the child's standard error, which may quote secrets and is never shown.
func (p *process) Write(text []byte) (int, error) {
	if bytes.Contains(text, []byte("out of memory")) || bytes.Contains(text, []byte("cannot allocate memory")) {
		p.outOfMemory = true
	}
	return len(text), nil
}

func (p *process) kill() { _ = p.command.Process.Kill() }

// stop ends the child, and returns the reason why it gave no answer.
func (p *process) stop() error {
	p.kill()
	_ = p.command.Wait()
	if p.outOfMemory || p.command.ProcessState.ExitCode() == exitMemory {
		return Memory
	}
	return errors.New("the renderer crashed")
}
