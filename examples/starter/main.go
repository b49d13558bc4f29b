// This is peep with its standard plugins, and with starter.
package main

import (
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
)

func main() { cmd.Main(standard.Plugins(newPlugin())...) }
