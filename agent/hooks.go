// Package agent is peep's kernel. It knows no network and no hardware.
//
// A [Plugin] implements any of the hooks in hooks.go, and reaches everything
// else through its [Host]. A channel submits a [Message]; the [Kernel] runs it
// as a [Turn], stores it on the tape, and tells all who listen by [Event].
//
// A Turn belongs to the goroutine that runs it: a hook may use it until the
// hook returns. Hooks of different sessions' turns run at the same time.
// Everything else here is safe for concurrent use.
package agent

import (
	"context"
	"errors"
	"reflect"
	"time"

	"example.com/peep/internal/contain"
	"example.com/peep/tape"
)

// Plugin is a name and the hooks that its type implements. The name is also
// that of its config section, its records and its lines in the log.
//
// Plugins are called in the order in which they are listed, by one of three rules:
//
//   - First: the first to return anything but [ErrPass] decides.
//   - Chain: each sees the edits of those before it, and an error ends the
//     chain and what it leads to. So a guard that fails denies.
//   - All: each runs, and an error is only logged.
//
// A panic or a hang counts as an error. Where that recurs, a hook that guards nothing is passed over.
type Plugin interface{ Name() string }

// Patient is a plugin whose hooks may rightly take more than a minute, as when a guard asks a person.
type Patient interface{ Patience() time.Duration }

// ErrPass leaves the answer to the next plugin.
var ErrPass = errors.New("no plugin answered")

// ErrDone from a [StateLoader], [Runner] or [ModelGuard] ends a turn well, with what it has said.
var ErrDone = errors.New("the turn is over")

// The hooks of start-up, in order.
type (
	// Configurable gives a pointer to a struct that holds the plugin's
	// defaults. The plugin's section of peep.yaml is read into it.
	Configurable interface{ Config() any }
	// StoreProvider keeps the tape somewhere other than tape.db. First.
	StoreProvider interface {
		OpenStore(home string) (tape.Store, error)
	}
	// Setupper gets the plugin's Host. It also runs for a single `peep ask`, so
	// it must be quick and leave devices and connections to a [Channel]. Chain.
	Setupper interface{ Setup(*Host) error }
	// CommandProvider adds to the table that the Unix socket serves. Chain.
	CommandProvider interface{ Commands() []Command }
	// ChannelProvider gives services for `peep run` to keep alive. Chain.
	ChannelProvider interface{ Channels() ([]Channel, error) }
)

// The hooks of a turn, in order.
type (
	// Admitter may edit a message, or refuse it with an error. Chain.
	Admitter interface {
		Admit(context.Context, *Message) error
	}
	// SessionResolver places a message that names no session. First; the
	// default is "channel:peer".
	SessionResolver interface {
		ResolveSession(context.Context, Message) (tape.Session, error)
	}
	// Steerer sees a turn before it joins its session's queue, and so may act on
	// those ahead of it. The context ends when the turn does. All.
	Steerer interface {
		Steer(context.Context, *Turn) error
	}
	// StateLoader readies a plugin's state. What it stages is committed with the request. Chain.
	StateLoader interface {
		LoadState(context.Context, *Turn) error
	}
	// PromptBuilder edits the turn's Prompt. Chain.
	PromptBuilder interface {
		BuildPrompt(context.Context, *Turn) error
	}
	// Runner answers the message, by way of [Turn.Say]. First.
	Runner interface {
		RunModel(context.Context, *Turn) error
	}
	// StateSaver runs even after a failure. What it stages is committed with the reply. All.
	StateSaver interface {
		SaveState(context.Context, *Turn) error
	}
	// Renderer edits the Reply of a turn that went well. Chain.
	Renderer interface {
		Render(context.Context, *Turn) error
	}
	// ErrorObserver sees a turn whose Err is set. All.
	ErrorObserver interface {
		OnError(context.Context, *Turn) error
	}
	// Dispatcher sees every finished turn, and delivers those that are its own. All.
	Dispatcher interface {
		Dispatch(context.Context, *Turn) error
	}
)

// The hooks of [Turn.Complete] and [Turn.Call], each in order.
type (
	// ModelGuard may edit a request, or stop it with an error. Chain.
	ModelGuard interface {
		BeforeModel(context.Context, *Turn, *Request) error
	}
	// Model answers a request, passing its text to say as it comes. First.
	Model interface {
		Complete(ctx context.Context, req Request, say func(string)) (Response, error)
	}
	// ModelObserver sees how each request ended. All.
	ModelObserver interface {
		AfterModel(context.Context, *Turn, Response, error) error
	}

	// ToolProvider is asked at each use, so its tools may come and go. Chain at
	// start-up; later, a plugin that fails here loses only its own tools.
	ToolProvider interface{ Tools() []Tool }
	// ToolGuard may edit a call's arguments, or deny it with an error. Chain.
	ToolGuard interface {
		BeforeTool(context.Context, *Turn, *Call) error
	}
	// ToolFilter may edit a result. If it fails, the result is withheld. Chain.
	ToolFilter interface {
		AfterTool(context.Context, *Turn, Call, *Result) error
	}
)

// terms are a hook's time limit, and whether turns go on without it once it is known to be broken.
func terms(hook any, t *Turn, p Plugin) (limit time.Duration, spared bool) {
	limit, guards := contain.Short, false
	switch p.(type) {
	case Admitter, ModelGuard, ToolGuard, ToolFilter:
		guards = true // and a guard may count on its own state, or on taking the turn
	}
	switch hook.(type) {
	case *PromptBuilder, *Renderer:
		spared = true
	case *SessionResolver, *StateLoader:
		spared = !guards
	case *Runner:
		limit, spared = contain.Long, !guards
	case *StoreProvider, *Model:
		limit = contain.Long
	case *Dispatcher:
		if t.Message.Background {
			limit = contain.Long
		}
	}
	if patient, ok := p.(Patient); ok {
		limit = max(limit, patient.Patience())
	}
	return limit, spared
}

// invoke calls p's hook, or returns absent if it has none that is of use.
func invoke[H any](t *Turn, p Plugin, call func(H, *Turn) error, absent error) error {
	if hook, ok := p.(H); ok {
		at := contain.Site{Plugin: p.Name(), Hook: reflect.TypeFor[H]().Name()}
		limit, spared := terms((*H)(nil), t, p)
		if err := t.watch.Call(at, limit, func() error { return call(hook, t) }); !spared || !contain.Broken(at, err) {
			return err
		}
	}
	return absent
}

func first[H any](t *Turn, call func(H, *Turn) error) error {
	for _, p := range t.kernel.opts.Plugins {
		if err := invoke(t, p, call, ErrPass); !errors.Is(err, ErrPass) {
			return err
		}
	}
	return ErrPass
}

func chain[H any](t *Turn, call func(H, *Turn) error) error {
	for _, p := range t.kernel.opts.Plugins {
		if err := invoke(t, p, call, nil); err != nil {
			return err
		}
	}
	return nil
}

// all returns the turn to go on with: see [Turn.live].
func all[H any](t *Turn, call func(H, *Turn) error) *Turn {
	for _, p := range t.kernel.opts.Plugins {
		if err := invoke(t, p, call, nil); err != nil {
			t.kernel.opts.Log.Error("hook failed", "plugin", p.Name(), "hook", reflect.TypeFor[H]().String(), "err", err)
			if errors.Is(err, contain.ErrHung) {
				t = t.live()
			}
		}
	}
	return t
}
