package mcp

import "syscall"

// ownGroup also has the kernel end the child if peep is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
