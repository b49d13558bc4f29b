// Package standard is the list of the plugins that peep ships with. A main that
// passes its own to [Plugins] also gets those that later versions add.
package standard

import (
	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/mcp"
	"example.com/peep/agent/memory"
	"example.com/peep/agent/model"
	"example.com/peep/agent/notify"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/reflex"
	"example.com/peep/agent/results"
	"example.com/peep/agent/rules"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/skills"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/tasks"
	"example.com/peep/agent/tools"
	"example.com/peep/agent/trust"
	"example.com/peep/agent/usage"
	"example.com/peep/channels/board"
	"example.com/peep/channels/body"
	"example.com/peep/channels/broker"
	"example.com/peep/channels/demo"
	"example.com/peep/channels/eyes"
	"example.com/peep/channels/folotoy"
	"example.com/peep/channels/home"
	"example.com/peep/channels/mdns"
	"example.com/peep/channels/mqtt"
	"example.com/peep/channels/ntfy"
	"example.com/peep/channels/player"
	"example.com/peep/channels/rooms"
	"example.com/peep/channels/telegram"
	"example.com/peep/channels/term"
	"example.com/peep/channels/voice"
	"example.com/peep/channels/web"
	"example.com/peep/channels/wyoming"
	"example.com/peep/channels/xiaoai"
	"example.com/peep/cmd/plugin"
	"example.com/peep/deploy"
	"example.com/peep/firmware/update"
	"example.com/peep/internal/lineup"
)

// Plugins returns a new set of the standard plugins, with own among them.
//
// Those stand after the built-in tools and ahead of the loop. So commands,
// timers and reflexes still answer first, the prompt is already built, and an
// [agent.Runner] or [agent.Model] takes the place of peep's. But an
// [agent.ToolGuard] that is no Runner stands ahead of the plugin that asks for a yes.
func Plugins(own ...agent.Plugin) []agent.Plugin { return lineup.Join(builtIn(), own) }

// builtIn is in the order in which hooks are called.
func builtIn() []agent.Plugin {
	return []agent.Plugin{
		// Who may do what, and what needs no model.
		recovery.New(), steer.New(), child.New(), trust.New(), slash.New(), schedule.New(), rules.New(), reflex.New(),

		// What the model is told.
		prompt.New(), skills.New(), memory.New(), schedule.Heartbeat(),

		// What it can do.
		tools.Clock(), tools.Lists(), tools.Weather(), tools.Fetch(), tools.Search(), tools.Files(), tools.Shell(),
		home.New(), tasks.New(), notify.New(), mcp.New(), results.New(),

		// The request is fitted and counted, and the loop takes every turn that is left.
		handoff.New(), usage.New(), prompt.Preview(), loop.New(), model.New(),

		// Ways in and out.
		term.New(), board.New(), voice.New(), player.New(), wyoming.New(), eyes.New(), body.New(), mqtt.New(), rooms.New(), broker.New(), demo.New(), web.New(),
		ntfy.New(), mdns.New(), telegram.New(), folotoy.New(), xiaoai.New(),

		// Getting onto a board, and staying up to date there.
		deploy.New(), update.New(),

		// Extending it.
		plugin.New(),
	}
}
