//go:build !unix

package tools

import (
	"errors"
	"os/exec"
)

func runGroup(*exec.Cmd) error {
	return errors.New("the shell needs Linux or macOS: turn shell.enabled off")
}
