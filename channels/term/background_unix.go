//go:build unix

package term

import (
	"os/signal"
	"syscall"
)

// ignoreBackgroundReads makes `peep run &` see the end of its input, where the
// shell would otherwise freeze the whole device for reading the terminal.
func ignoreBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
