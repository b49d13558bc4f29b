package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/peep/agent"
)

const maxReply = 64 << 10 // bytes

// config is the section "delegate" of peep.yaml.
type config struct {
	Command []string      // a program and its arguments: it reads a message, and prints its reply
	Timeout time.Duration `range:"1s,10m"`
}

type delegate struct{ config config }

func newDelegate() *delegate { return &delegate{config{Timeout: 2 * time.Minute}} }

func (*delegate) Name() string  { return "delegate" }
func (d *delegate) Config() any { return &d.config }

// RunModel takes only what an owner has said, since peep's levels and guards do
// not reach into the other agent. peep's own loop gets the rest: that includes a
// plugin's message, such as a reminder, and a guess at what someone is still saying.
func (d *delegate) RunModel(ctx context.Context, t *agent.Turn) error {
	if m := t.Message; len(d.config.Command) == 0 || m.Level < agent.Owner || m.Origin != "" || m.Unconfirmed {
		return agent.ErrPass
	}
	ctx, stop := context.WithTimeoutCause(ctx, d.config.Timeout, fmt.Errorf("it took more than %s", d.config.Timeout))
	defer stop()
	if err := d.run(ctx, t); err != nil {
		return fmt.Errorf("%s failed: %w: check the section delegate of peep.yaml", d.config.Command[0], cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

func (d *delegate) run(ctx context.Context, t *agent.Turn) error {
	cmd := exec.CommandContext(ctx, d.config.Command[0], d.config.Command[1:]...)
	cmd.Stdin = strings.NewReader(t.Message.Text) // where no shell reads it, and it cannot pass for a flag
	out := &reply{turn: t}
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	cmd.WaitDelay = time.Second // for a child of its own that keeps the output open
	err := cmd.Run()
	t.Say(string(out.rest))
	if out.size > maxReply {
		return fmt.Errorf("it printed more than %d bytes", maxReply)
	}
	return err
}

// reply streams whole lines, so that no letter is cut in two.
type reply struct {
	turn *agent.Turn
	rest []byte
	size int
}

func (r *reply) Write(p []byte) (int, error) {
	if r.size += len(p); r.size > maxReply {
		return 0, io.ErrShortWrite
	}
	r.rest = append(r.rest, p...)
	end := bytes.LastIndexByte(r.rest, '\n') + 1
	r.turn.Say(string(r.rest[:end]))
	r.rest = r.rest[end:]
	return len(p), nil
}
