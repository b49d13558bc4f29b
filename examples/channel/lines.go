package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
)

const name = "lines"

var _ interface {
	agent.Setupper
	agent.ChannelProvider
	agent.Dispatcher
} = (*lines)(nil)

// lines is one conversation, which all who connect share. Try `nc -U ~/.peep/lines.sock`.
type lines struct {
	host  *agent.Host
	conns sync.Map // its keys are the open connections
}

func (*lines) Name() string { return name }

// Setup also runs for a single `peep ask`, so it opens nothing.
func (l *lines) Setup(host *agent.Host) error {
	l.host = host
	return nil
}

func (l *lines) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: name, Run: l.listen}}, nil
}

// listen just returns its faults: peep shows them in `peep status`, and calls it again.
func (l *lines) listen(ctx context.Context) error {
	path := filepath.Join(l.host.Device.Home, "lines.sock")
	_ = os.Remove(path) // a power cut leaves one behind
	listener, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	var talks sync.WaitGroup
	defer talks.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { listener.Close() })

	l.host.Report(name, agent.OK, path)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		talks.Go(func() { l.talk(ctx, conn) })
	}
}

func (l *lines) talk(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	l.conns.Store(conn, nil)
	defer l.conns.Delete(conn)

	in := bufio.NewScanner(conn)
	for in.Scan() {
		if strings.TrimSpace(in.Text()) == "" {
			continue
		}
		// The level comes from the way in, never from what the sender claims.
		ticket, err := l.host.Submit(ctx, agent.Message{Channel: name, Peer: "local", Level: agent.Household, Text: in.Text()})
		if err != nil { // it was refused, so there is no turn to dispatch
			send(conn, "error: "+err.Error())
			continue
		}
		_, _ = ticket.Wait() // Dispatch has told how it went
	}
	if in.Err() != nil {
		send(conn, fmt.Sprintf("error: %v: a line may have %d bytes", in.Err(), bufio.MaxScanTokenSize))
	}
}

// Dispatch gets every finished turn: replies, and notices such as a timer that was set here.
func (l *lines) Dispatch(_ context.Context, t *agent.Turn) error {
	text := t.Reply
	if t.Err != nil {
		text = "error: " + t.Err.Error()
	}
	if t.Message.Channel == name && text != "" {
		for conn := range l.conns.Range {
			send(conn.(net.Conn), text)
		}
	}
	return nil
}

// send hangs up on a peer that does not read, which would hold up the turn.
func send(conn net.Conn, text string) {
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second)) // if that fails, so does the write
	if _, err := fmt.Fprintln(conn, text); err != nil {
		conn.Close()
	}
}
