// Command terminal is a peep with no channel but the terminal. A plugin that is
// left out of the list leaves no code, flag or help behind.
package main

import (
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/tools"
	"example.com/peep/channels/term"
	"example.com/peep/cmd"
)

func main() {
	cmd.Main(recovery.New(), prompt.New(), loop.New(), model.New(), tools.Clock(), term.New())
}
