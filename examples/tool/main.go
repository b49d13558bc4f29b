// This peep can roll dice: a tool with a config section and a skill.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(newDice())...) }
