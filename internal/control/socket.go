// Package control is the Unix socket in the home folder. bbolt admits one
// process, so whichever holds the tape serves it, and the others are clients.
//
// Each side writes one JSON value to a line. The server greets; then each
// request gets any number of progress replies and one last reply.
package control

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "peep.sock"
	maxRequest = 8 << 20 // bytes, with the line's end

	// MaxImages is how many bytes of images fit in a request.
	MaxImages = 5 << 20
)

// Holder is the process that holds the tape.
type Holder struct {
	PID     int  `json:"pid"`
	Running bool `json:"running"` // it is `peep run`, and not a passing command
}

type request struct {
	Command string          `json:"command"`
	Args    json.RawMessage `json:"args,omitempty"`
}

type reply struct {
	Value any    `json:"value,omitempty"`
	Error string `json:"error,omitempty"`
	Done  bool   `json:"done,omitempty"`
}

// withAddress calls use with the socket's address. Addresses are limited to
// about 100 bytes, so a deep home folder is reached through a passing link.
func withAddress[T any](home string, use func(*net.UnixAddr) (T, error)) (none T, err error) {
	if len(home) > 90 {
		short, err := os.MkdirTemp("/tmp", "peep")
		if err != nil {
			return none, err
		}
		defer os.RemoveAll(short)
		link := filepath.Join(short, "home")
		if err := os.Symlink(home, link); err != nil {
			return none, err
		}
		home = link
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(home, socketName)})
}
