package console

import (
	"fmt"
	"io"
	"strings"
)

// Reply prints a reply as ask streams it, and ends the line.
func Reply(out io.Writer, ask func(say func(string)) error) error {
	r := reply{out: out}
	defer r.end()
	return ask(r.say)
}

type reply struct {
	out  io.Writer
	open bool // the line
}

func (r *reply) say(delta string) {
	fmt.Fprint(r.out, Printable(delta))
	r.open = !strings.HasSuffix(delta, "\n")
}

func (r *reply) end() {
	if r.open {
		fmt.Fprintln(r.out)
	}
}

// Replies prints the replies to messages that overlap, each whole and in the
// order of the messages. So a user can type, to steer or stop, while peep works.
type Replies struct {
	Out  io.Writer
	Done func(error) // is told how each ended

	last chan struct{} // closed once the latest is printed
}

// Start calls begin at once, and what it returns in the background.
func (rs *Replies) Start(begin func(say func(string)) (wait func() error)) {
	r, ahead, printed := reply{out: rs.Out}, rs.last, make(chan struct{})
	rs.last = printed
	wait := begin(func(delta string) {
		await(ahead)
		r.say(delta)
	})
	go func() {
		defer close(printed)
		err := wait()
		await(ahead)
		r.end()
		rs.Done(err)
	}()
}

// Wait returns once all are printed.
func (rs *Replies) Wait() { await(rs.last) }

func await(printed chan struct{}) {
	if printed != nil {
		<-printed
	}
}
