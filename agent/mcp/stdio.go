package mcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	grace   = 500 * time.Millisecond // after the end of input, and again after SIGTERM
	maxJunk = 1 << 20                // bytes in a row on stdout that are no message
)

// inherited is all that a child gets of peep's environment, which holds keys.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", // Windows
}

// child is the stdio transport.
type child struct {
	stop    context.CancelFunc
	input   chan []byte
	waiting sync.Map // a request's id → chan message
	words   lastWords
	ended   chan struct{}
	err     error // set before it has ended
}

// startChild runs the entry's command in dir, and tells died when and why it has ended.
func startChild(e entry, dir string, hear func(message), died func(error)) (*child, error) {
	ctx, stop := context.WithCancel(context.Background())
	c := &child{stop: stop, input: make(chan []byte), ended: make(chan struct{})}
	c.words.secrets = e.secrets()
	stdout, written := io.Pipe()
	cmd := exec.CommandContext(ctx, e.Command, e.Args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, environment(e.Env), written, &c.words
	cmd.SysProcAttr, cmd.WaitDelay = ownGroup(), 2*grace
	stdin, err := cmd.StdinPipe()
	if err == nil {
		cmd.Cancel = stdin.Close
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("it cannot be started (%w): install it, or correct its command, with the arguments under args", err)
	}

	garbled := make(chan error, 1)
	go func() {
		err := c.read(stdout, hear)
		stop()
		stdout.Close()
		garbled <- err
	}()
	go c.write(stdin)
	go func() {
		defer close(c.ended)
		wait(ctx, cmd)
		written.Close()
		c.err = c.words.explain(cmp.Or(<-garbled, fmt.Errorf("it ended (%s): try its command by hand", cmd.ProcessState)))
		died(c.err)
	}()
	return c, nil
}

func environment(own []string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(inherited, strings.ToUpper(name))
	}), own...)
}

// wait outlasts the process and all that it started.
func wait(stopping context.Context, cmd *exec.Cmd) {
	exited := make(chan struct{})
	defer close(exited)
	defer context.AfterFunc(stopping, func() {
		select {
		case <-time.After(grace):
			signalGroup(cmd.Process, syscall.SIGTERM)
		case <-exited:
		}
	})()
	_ = cmd.Wait() // ProcessState says how it went
	signalGroup(cmd.Process, syscall.SIGKILL)
}

func (c *child) read(stdout io.Reader, hear func(message)) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessage)
	for junk := 0; lines.Scan(); {
		m, ok := parse(lines.Bytes())
		if !ok {
			if junk += len(lines.Bytes()) + 1; junk > maxJunk {
				return errors.New("its output is not MCP: check its command and args")
			}
			continue
		}
		junk = 0
		if m.Method != "" {
			hear(m)
		} else if answer, ok := c.waiting.LoadAndDelete(string(m.ID)); ok {
			answer.(chan message) <- m
		}
	}
	if lines.Err() != nil {
		return errTooLong
	}
	return nil
}

// write has a goroutine of its own, so that a caller can give up on a child that
// does not read, and leave no half line behind.
func (c *child) write(stdin io.Writer) {
	for {
		select {
		case line := <-c.input:
			_, _ = stdin.Write(line) // the child's end, or its silence, says more
		case <-c.ended:
			return
		}
	}
}

func (c *child) send(ctx context.Context, m message) (message, error) {
	answer := make(chan message, 1)
	if m.isRequest() {
		c.waiting.Store(string(m.ID), answer)
		defer c.waiting.Delete(string(m.ID))
	}
	line := append(encode(m), '\n')
	input := c.input // nil once the line is written
	for input != nil || m.isRequest() {
		select {
		case input <- line:
			input = nil
		case m := <-answer:
			return m, nil
		case <-ctx.Done():
			return message{}, c.words.explain(context.Cause(ctx))
		case <-c.ended:
			if len(answer) == 0 {
				return message{}, c.err
			}
		}
	}
	return message{}, nil
}

func (*child) listen(context.Context) error { return errors.ErrUnsupported } // stdout is always open

func (c *child) close() {
	c.stop()
	<-c.ended
}
