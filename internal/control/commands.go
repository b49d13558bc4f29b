package control

import (
	"context"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/console"
	"example.com/peep/tape"
)

// Each core command stands here twice, side by side: as the server runs it, and
// as a client calls it.

// Notices is the terminal plugin's command that streams what peep says unasked.
const Notices = "notices"

// Question is a message from a terminal.
type Question struct {
	Session tape.Session `json:"session,omitempty"`
	Text    string       `json:"text"`
	Images  [][]byte     `json:"images,omitempty"`
	Wait    bool         `json:"wait,omitempty"` // for a running turn, and do not steer it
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
		command.Streaming("ask", command.Local, func(ctx context.Context, q Question, progress func(any)) (any, error) {
			msg := console.Message(q.Text, func(delta string) { progress(delta) })
			msg.Session, msg.Images, msg.FollowUp = q.Session, q.Images, q.Wait
			return host.Ask(ctx, msg)
		}),
		command.New("history", agent.Household, func(ctx context.Context, q historyQuery) (any, error) { return history(ctx, host, q) }),
		command.New("status", agent.Owner, func(context.Context, struct{}) (any, error) {
			return Status{Name: host.Device.Name, Status: host.Status()}, nil
		}),
	}
}

// Ask runs a turn, passing the reply to say as it comes.
func (c *Client) Ask(q Question, say func(string)) (string, error) { return call(c, "ask", q, say) }

// Notices passes on what peep says unasked, until the connection ends.
func (c *Client) Notices(show func(string)) error { return Stream(c, Notices, nil, show) }

// Status asks how the holder is doing.
func (c *Client) Status() (Status, error) {
	status, err := call[Status](c, "status", nil, nil)
	status.Holder = c.Holder
	return status, err
}
