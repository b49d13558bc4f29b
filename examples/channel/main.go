// This peep also talks in lines of text on a Unix socket: a channel.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(&lines{})...) }
