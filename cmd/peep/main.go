// Command peep is the standard build: the kernel with every plugin. The list of
// them is in cmd/standard/standard.go, where other programs can import it.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins()...) }
