package reflex

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/reflex/internal/intent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/command"
	"example.com/peep/internal/home"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/tool"
)

const volumeStep = 15

// act is one intent being carried out. Until it has called a tool, any step may
// still leave the turn to the model with [agent.ErrPass].
type act struct {
	*plugin
	*intent.Intent
	voice

	turn  *agent.Turn
	heard *intent.Language
	asked string     // if set, the intent is the last turn's, and this turn may answer that
	jobs  []jobs.Row // the timers or alarms that are meant
}

// failure is a tool's error, which is told and does not fail the turn.
type failure string

func (f failure) Error() string { return string(f) }

func (a *act) run(ctx context.Context) (reply string, err error) {
	if needs, _ := a.handler(); needs != "" && !a.offered(needs) {
		return "", agent.ErrPass
	}
	if err := a.findJobs(ctx); err != nil {
		return "", err
	}
	_, do := a.handler() // finding them may have changed the intent
	if question, err := a.settle(); question != "" || err != nil {
		return question, err
	}
	reply, err = do(ctx)
	if why, ok := errors.AsType[failure](err); ok {
		return a.say("failed", "why", string(why)), nil
	}
	return reply, err
}

// handler gives the tool whose rules the intent is held to, and what carries it out.
func (a *act) handler() (needs string, do func(context.Context) (string, error)) {
	family, _, _ := strings.Cut(a.Intent.Name, "_")
	switch {
	case a.Devices != nil && a.Capability() != "":
		return home.SetTool, a.set
	case a.Devices != nil:
		return home.FindTool, a.tell
	case family == "volume" || family == "reading":
		return "volume", a.volume
	case family == "music":
		return "player", a.music
	case family == "timer":
		return "timer", a.timer
	case family == "alarm":
		return "schedule", a.alarm
	case family == "later":
		return "schedule", a.later
	case family == "list":
		return "list", a.keepList
	case family == "tell":
		return "message", a.tellRooms
	case family == "dismiss":
		return "", a.dismiss
	case family == "time" || family == "date":
		return "clock", a.tellTime
	}
	return "", a.stop
}

func (a *act) offered(name string) bool {
	tools, err := a.turn.Tools()
	return err == nil && tool.Permitted(a.host, a.turn.Message.Level, name) && slices.ContainsFunc(tools, func(t agent.Tool) bool { return t.Name == name })
}

type args map[string]any

// call runs a tool once for each set of arguments.
func (a *act) call(ctx context.Context, name string, each ...args) error {
	calls := make([]agent.Call, len(each))
	for i, one := range each {
		calls[i] = tool.NewCall(name, one)
	}
	results, err := tool.Run(ctx, a.turn, calls...)
	if i := slices.IndexFunc(results, func(r agent.Result) bool { return r.Failed }); i >= 0 && err == nil {
		return failure(results[i].Text)
	}
	return err
}

func (a *act) volume(ctx context.Context) (_ string, err error) {
	step := a.Number("value")
	if a.Slots["value"] == "" {
		step = volumeStep
	}
	switch change := a.Slots["change"]; {
	case a.Intent.Name != "volume":
	case change == "":
		err = a.call(ctx, "volume", args{"level": step})
	case change == "up":
		err = a.call(ctx, "volume", args{"change": step})
	default:
		err = a.call(ctx, "volume", args{"change": -step})
	}
	return a.say("volume", "value", strconv.Itoa(int(a.host.Status().Volume))), err
}

func (a *act) music(ctx context.Context) (string, error) {
	action, what := a.Slots["value"], a.Slots["item"]
	err := a.call(ctx, "player", args{"action": action, "what": what})
	if what != "" {
		return a.say("music", "what", what), err
	}
	return a.say("nevermind"), err
}

func (a *act) tellTime(context.Context) (string, error) {
	if now := a.host.Now(); !clockstep.Unset(now) {
		return a.dated(a.Intent.Name, now), nil
	}
	return a.say("no_clock"), nil
}

// stop silences the speaker. Steering has ended the turn that was running, and
// a voice in the room has silenced it with the wake word.
func (a *act) stop(ctx context.Context) (string, error) {
	if a.Intent.Name == "stop" && a.fromAfar() {
		if _, err := command.Do(ctx, a.host, "hush", nil); err != nil && !errors.Is(err, command.ErrUnknown) {
			return "", err
		}
	}
	return a.say(a.Intent.Name), nil
}

// dismiss is "stop" for a ring alone, so the radio plays on.
func (a *act) dismiss(context.Context) (string, error) {
	if bell, ok := agent.Lookup[jobs.Bell](a.host); ok && a.fromAfar() {
		bell.Silence()
	}
	return a.say("stop"), nil
}

func (a *act) fromAfar() bool {
	return a.turn.Message.Channel != "voice" && !a.turn.Message.Unconfirmed
}
