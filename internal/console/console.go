// Package console is the terminal's side of a conversation.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"example.com/peep/agent"
)

// Channel is the name that typed messages carry.
const Channel = "term"

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Printable drops the control characters with which text could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Lines yields trimmed lines until the input or ctx ends. A line too long for
// a message is yielded as an error, and reading goes on.
func Lines(ctx context.Context, in io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		lines := bufio.NewReaderSize(in, agent.MaxMessage+len("\r\n"))
		for {
			var tooLong bool
			line, err := Await(ctx, func() (string, error) {
				line, more, err := lines.ReadLine()
				for tooLong = more; more; {
					_, more, _ = lines.ReadLine()
				}
				// Not a BOM-reading decoder, which would hold back a first, bare Enter.
				return strings.TrimSpace(strings.TrimPrefix(string(line), "\uFEFF")), err
			})
			if err != nil {
				return
			}
			if tooLong {
				err = fmt.Errorf("the line is longer than %d bytes: send it in parts", agent.MaxMessage)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}

// Await returns what read does, unless ctx ends first. A read of standard input
// cannot be interrupted, so it is then left behind.
func Await(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Complain prints an error as peep's one line.
func Complain(w io.Writer, err error) {
	fmt.Fprintln(w, "peep:", strings.ReplaceAll(Printable(err.Error()), "\n", "; "))
}

// Message is what the owner typed. Its reply streams to say.
func Message(text string, say func(string)) agent.Message {
	return agent.Message{Channel: Channel, Peer: "local", Level: agent.Owner, Text: text, Watch: func(e agent.Event) {
		if text, ok := e.(agent.Text); ok {
			say(text.Delta)
		}
	}}
}
