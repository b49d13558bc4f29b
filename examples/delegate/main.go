// This peep has another agent's command line answer its owner: a RunModel hook.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(newDelegate())...) }
