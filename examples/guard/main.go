// This peep does not use some tools at night: a guard on tool calls.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(newCurfew())...) }
