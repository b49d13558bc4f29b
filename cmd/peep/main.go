// Command peep is the standard build: the kernel with every plugin.
package main

import (
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/tools"
	"example.com/peep/channels/eyes"
	"example.com/peep/channels/mqtt"
	"example.com/peep/channels/term"
	"example.com/peep/channels/voice"
	"example.com/peep/cmd"
)

func main() {
	cmd.Main(
		recovery.New(),
		prompt.New(),
		loop.New(),
		model.New(),
		tools.Clock(),
		term.New(),
		voice.New(),
		eyes.New(),
		mqtt.New(),
	)
}
