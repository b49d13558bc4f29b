package control

import (
	"context"
	"errors"

	"example.com/peep/agent"
	"example.com/peep/internal/console"
	"example.com/peep/tape"
)

// Each core command stands here twice, side by side: as the server runs it, and
// as a client calls it.

func command[A any](name string, run func(ctx context.Context, args A, progress func(any)) (any, error)) agent.Command {
	return agent.Command{Name: name, Run: func(ctx context.Context, decode func(any) error, progress func(any)) (any, error) {
		var args A
		if err := decode(&args); err != nil {
			return nil, err
		}
		return run(ctx, args, progress)
	}}
}

type question struct {
	Session tape.Session `json:"session,omitempty"`
	Text    string       `json:"text"`
}

// Status is a running peep's name and state.
type Status struct {
	Name string `json:"name"`
	Holder
	agent.Status
}

// AgentCommands talk to the kernel.
func AgentCommands(host *agent.Host) []agent.Command {
	return []agent.Command{
		command("ask", func(ctx context.Context, q question, progress func(any)) (any, error) {
			msg := console.Message(q.Text, func(delta string) { progress(delta) })
			msg.Session = q.Session
			return host.Ask(ctx, msg)
		}),
		command("status", func(context.Context, struct{}, func(any)) (any, error) {
			return Status{Name: host.Device.Name, Status: host.Status()}, nil
		}),
	}
}

// Ask runs a turn, passing the reply to say as it comes.
func (c *Client) Ask(session tape.Session, text string, say func(string)) (string, error) {
	return call(c, "ask", question{session, text}, say)
}

// Status asks how the holder is doing.
func (c *Client) Status() (Status, error) {
	status, err := call[Status](c, "status", nil, nil)
	status.Holder = c.Holder
	return status, err
}

// TapeCommands share the store.
func TapeCommands(store tape.Store) []agent.Command {
	return []agent.Command{
		command("tape.commit", func(_ context.Context, b tape.Batch, _ func(any)) (any, error) { return nil, store.Commit(b) }),
		command("tape.read", func(_ context.Context, q tape.Query, _ func(any)) (any, error) { return store.Read(q) }),
		command("tape.records", func(_ context.Context, r tape.Record, _ func(any)) (any, error) { return store.Records(r.Space, r.Key) }),
		command("tape.check", func(context.Context, struct{}, func(any)) (any, error) {
			if checker, ok := store.(interface{ Check() (tape.Report, error) }); ok {
				return checker.Check()
			}
			return nil, errors.New("this build's tape store has no check")
		}),
	}
}

var _ tape.Store = (*Client)(nil)

// Commit implements [tape.Store].
func (c *Client) Commit(b tape.Batch) error {
	_, err := call[struct{}](c, "tape.commit", b, nil)
	return err
}

// Read implements [tape.Store].
func (c *Client) Read(q tape.Query) ([]tape.Entry, error) {
	return call[[]tape.Entry](c, "tape.read", q, nil)
}

// Records implements [tape.Store].
func (c *Client) Records(space, prefix string) ([]tape.Record, error) {
	return call[[]tape.Record](c, "tape.records", tape.Record{Space: space, Key: prefix}, nil)
}

// Check has the store look itself over.
func (c *Client) Check() (tape.Report, error) { return call[tape.Report](c, "tape.check", nil, nil) }
