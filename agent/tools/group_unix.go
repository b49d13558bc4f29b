//go:build unix

package tools

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd and ends all that it started. A session of its own also
// keeps it from the terminal, where the owner answers questions.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // as a rule there is nobody left
	return err
}
