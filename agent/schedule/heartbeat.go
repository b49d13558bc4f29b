package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/hours"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/textfile"
	"example.com/peep/tape"
)

const (
	beatName    = "heartbeat" // also the channel and session of its turns
	beatOrigin  = beatName + "/beat"
	beatFile    = "HEARTBEAT.md"
	beatsKept   = 4      // earlier beats that the model sees
	listenerKey = "last" // the record of who spoke last

	allWell  = "HEARTBEAT_OK"
	maxAside = 300 // characters beside allWell that still count as silence, as in OpenClaw
	beatAsks = "Go through the tasks in " + beatFile + ". Say only what needs my attention and has not been said already. " +
		"If there is nothing, reply exactly " + allWell + "."
)

// Heartbeat returns the plugin that has the model go through HEARTBEAT.md at
// intervals. It goes after the prompt in the list.
func Heartbeat() agent.Plugin {
	return &heartbeat{config: beatConfig{Every: 30 * time.Minute, Quiet: "22:00-07:00"}}
}

type beatConfig struct {
	Every         time.Duration `range:"1m,168h"`
	Quiet         string
	Channel, Peer string
}

type heartbeat struct {
	config beatConfig
	host   *agent.Host
	quiet  hours.Span
}

// listener is where notices go.
type listener struct {
	Channel string `json:"channel"`
	Peer    string `json:"peer"`
	Spoken  bool   `json:"spoken,omitempty"`
}

type tasksKey struct{}

func (*heartbeat) Name() string  { return beatName }
func (h *heartbeat) Config() any { return &h.config }

func (h *heartbeat) Setup(host *agent.Host) (err error) {
	h.host = host
	if h.config.Peer != "" && h.config.Channel == "" {
		return errors.New("heartbeat.peer is set without heartbeat.channel: add one, such as mqtt")
	}
	h.quiet, err = hours.Parse("heartbeat.quiet", h.config.Quiet)
	return err
}

func (h *heartbeat) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: beatName, Run: func(ctx context.Context) error {
		for wait := h.config.Every; pause.For(ctx, wait); {
			wait = h.config.Every
			if h.host.Status().Phase != agent.Idle || h.isQuiet() {
				wait = min(wait, time.Hour) // or a daily beat could fall in the quiet hours for ever
				continue
			}
			if err := h.beat(ctx); err == nil {
				report(h.host, beatName, "")
			} else if ctx.Err() == nil {
				report(h.host, beatName, err.Error())
			}
		}
		return nil
	}}}, nil
}

// beat runs its turn on a channel that nobody hears, so that neither an error
// nor recovery's apology is announced twice an hour, and passes on only news.
func (h *heartbeat) beat(ctx context.Context) error {
	file, tasks, err := layer.Read(os.DirFS(h.host.Device.Home), beatFile, layer.MaxHeartbeat)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !hasTasks(tasks) {
		return nil
	} else if err != nil {
		return err
	}
	to := listener{Channel: cmp.Or(h.config.Channel, "term"), Peer: cmp.Or(h.config.Peer, "local")}
	if h.config.Channel == "" {
		if err := h.host.Load(listenerKey, &to); err != nil {
			return err
		}
	}
	msg := agent.Message{
		Channel: beatName, Session: beatName, Origin: beatOrigin, Level: agent.Owner, // only an owner can have the file written
		Text: h.host.Now().Format("Heartbeat, Monday 15:04. ") + beatAsks, Spoken: to.Spoken || to.Channel == "voice", Background: true, Aside: true,
	}
	reply, err := h.host.Ask(context.WithValue(ctx, tasksKey{}, tasks), msg)
	if reply = news(reply); reply != "" {
		msg.Channel, msg.Peer = to.Channel, to.Peer
		h.host.Deliver(ctx, msg, reply)
	}
	if garbled := textfile.Check(tasks); err == nil && garbled != nil {
		return fmt.Errorf("%s has lost some letters, as %w", file, garbled)
	}
	return err
}

// LoadState gives a beat its history, and notes who sent a live message.
func (h *heartbeat) LoadState(_ context.Context, t *agent.Turn) (err error) {
	msg := t.Message
	if msg.Origin == beatOrigin {
		t.Prompt.History, err = h.history()
		return err
	}
	if msg.Origin != "" || msg.Background || msg.Level < agent.Household {
		return nil
	}
	var last listener
	if now := (listener{msg.Channel, msg.Peer, msg.Spoken}); h.host.Load(listenerKey, &last) != nil || last != now {
		return h.host.Stage(t, listenerKey, now)
	}
	return nil
}

// history is the last few beats that had news, each as its request and its reply.
func (h *heartbeat) history() (kept []tape.Entry, _ error) {
	recent, err := h.host.Tape().Read(tape.Query{Session: beatName, Newest: true, Limit: 200})
	var asked tape.Entry
	for i, e := range recent {
		closing := i+1 == len(recent) || recent[i+1].Turn != e.Turn
		e.Aside = false
		if e.Role == tape.User {
			asked = e
		} else if e.Role == tape.Assistant && closing && !e.Failed && e.Turn == asked.Turn && news(e.Text) != "" {
			kept = append(kept, asked, e)
		}
	}
	return slices.Clip(kept[max(0, len(kept)-2*beatsKept):]), err
}

// BuildPrompt adds the file as a layer, which keeps a copy for each beat off the tape.
func (*heartbeat) BuildPrompt(ctx context.Context, t *agent.Turn) error {
	if tasks, ok := ctx.Value(tasksKey{}).(string); ok && t.Message.Origin == beatOrigin {
		t.Prompt.System = append(t.Prompt.System, agent.Layer{Name: beatFile, Text: "The tasks in " + beatFile + ":\n" + tasks})
	}
	return nil
}

// isQuiet is true at any time by a clock that is not set, which may be the middle of the night.
func (h *heartbeat) isQuiet() bool {
	now := h.host.Now()
	return h.quiet.Has(now) || clockstep.Unset(now) && !h.quiet.Empty()
}
