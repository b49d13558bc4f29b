package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
	"example.com/peep/internal/layer"
	"example.com/peep/tape"
)

// patience bounds the wait for a request. A turn that makes none stands at the
// gate, where nothing tells of it.
const patience = 10 * time.Second

var (
	errPreview   = errors.New("a preview calls no model")
	errNoRequest = errors.New("no request was made: try again when the session's turn has ended, or with a message that needs the model")
)

// Preview returns the plugin behind `peep prompt`. It runs a turn that is never
// confirmed as far as its first request, so it must follow every other
// [agent.ModelGuard] in the list to see what they make of that.
func Preview() agent.Plugin { return &preview{} }

type preview struct{ host *agent.Host }

// question is the message whose request is wanted.
type question struct {
	Session tape.Session `json:"session,omitempty"`
	Text    string       `json:"text"`
	Voice   bool         `json:"voice,omitempty"`
}

// catchKey marks a previewed turn's context. Its value is where the request goes.
type catchKey struct{}

func (*preview) Name() string { return "preview" }

func (p *preview) Setup(host *agent.Host) error {
	p.host = host
	return nil
}

func (*preview) ExtendCLI(prog *cli.Program) {
	var q question
	cmd := &cobra.Command{Use: "prompt [TEXT]", Short: "Print the next request to the model, by layer, without making it"}
	cmd.Flags().StringVarP((*string)(&q.Session), "session", "s", "", "the conversation (default term:local, or voice:room)")
	cmd.Flags().BoolVar(&q.Voice, "voice", false, "as if TEXT were spoken in the room")
	show := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q.Text = cmp.Or(strings.Join(args, " "), "hello")
		var o outline
		if err := prog.Call(cmd.Context(), "prompt", q, &o); err != nil {
			return err
		}
		return show(o, func(io.Writer) { o.print(cmd.OutOrStdout()) }) // its tabs are no columns
	}
	prog.Root.AddCommand(cmd)
}

func (p *preview) Commands() []agent.Command {
	return []agent.Command{{Name: "prompt", Run: func(ctx context.Context, decode func(any) error, _ func(any)) (any, error) {
		var q question
		if err := decode(&q); err != nil {
			return nil, err
		}
		return p.catch(ctx, q.message())
	}}}
}

func (q question) message() agent.Message {
	msg := console.Message(q.Text, nil)
	if q.Voice {
		msg = agent.Message{Channel: "voice", Peer: "room", Level: agent.Household, Text: q.Text, Spoken: true}
	}
	msg.Session, msg.Watch, msg.FollowUp, msg.Unconfirmed = q.Session, nil, true, true
	return msg
}

func (p *preview) catch(ctx context.Context, msg agent.Message) (outline, error) {
	caught := make(chan outline, 1)
	ctx, cancel := context.WithTimeoutCause(context.WithValue(ctx, catchKey{}, caught), patience, errNoRequest)
	defer cancel()
	ticket, err := p.host.Submit(ctx, msg)
	if err != nil {
		return outline{}, err
	}
	defer ticket.Drop()
	select {
	case o := <-caught:
		return o, nil
	case <-ctx.Done():
		return outline{}, context.Cause(ctx)
	}
}

// Admit keeps a preview from running a command, which the gate might not hold.
func (*preview) Admit(ctx context.Context, msg *agent.Message) error {
	if ctx.Value(catchKey{}) != nil && msg.Aside {
		return fmt.Errorf("%.40q is answered with no model, so it has no prompt: give a plain message", msg.Text)
	}
	return nil
}

func (p *preview) BeforeModel(ctx context.Context, t *agent.Turn, req *agent.Request) error {
	caught, ok := ctx.Value(catchKey{}).(chan outline)
	if !ok {
		return nil
	}
	if req.Purpose == "" {
		select {
		case caught <- outlineOf(t, *req, layer.Context(p.host)):
		default: // only the first is wanted
		}
	}
	return errPreview
}
