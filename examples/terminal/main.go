// Command terminal is a small peep with no channel but the terminal. A plugin
// that is left out of the list leaves no code, flag or help behind.
package main

import (
	"example.com/peep/agent/handoff"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/tools"
	"example.com/peep/channels/term"
	"example.com/peep/cmd"
)

func main() {
	cmd.Main(recovery.New(), slash.New(), prompt.New(), tools.Clock(), handoff.New(), loop.New(), model.New(), term.New())
}
