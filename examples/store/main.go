// This peep keeps its tape in a text file: another tape store.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(plugin{})...) }
