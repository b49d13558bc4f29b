package mcp_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/peep/agent/mcp"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func pidIn(t *testing.T, text string) int {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(text))
	rig.Check(t, err)
	return pid
}

// awaitEnd waits for a process that need not be the test's own child.
func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	fd, err := unix.PidfdOpen(pid, 0)
	if errors.Is(err, unix.ESRCH) {
		return
	}
	rig.Check(t, err)
	defer unix.Close(fd)
	n := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 30_000)
	}
	if n != 1 {
		t.Errorf("process %d is left behind (%v)", pid, err)
	}
}

func TestEnvironmentIsScrubbedAndHidden(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "not-for-children")
	env := start(t, "servers: [{name: s, %s, env: [KEY=sesame-1, DEBUG=1]}]", self("handshake")).ask("/mcp_s_env")
	contains(t, env, "PATH=", "KEY=[hidden]", "DEBUG=1")
	rig.Equal(t, strings.Contains(env, "OPENAI"), false)
}

func TestSilentChildEndsWithItsGroup(t *testing.T) {
	t.Parallel()
	b := start(t, `timeout: 1s, servers: [{name: s, command: sh, args: [-c, "trap '' TERM; sleep 600 & echo $! >pid; echo loading >&2; wait"]}]`)
	contains(t, b.first, "did not answer within 1s", "its last words: loading")
	pid, err := os.ReadFile(filepath.Join(b.host.Device.Home, "pid"))
	rig.Check(t, err)
	awaitEnd(t, pidIn(t, string(pid)))
}

func TestHungChildIsReplaced(t *testing.T) {
	t.Parallel()
	b := start(t, "timeout: 2s, servers: [{name: s, %s}]", self("handshake"))
	pid := pidIn(t, b.ask("/mcp_s_pid"))
	rig.Check(t, syscall.Kill(pid, syscall.SIGSTOP))
	contains(t, b.ask("/mcp_s_echo "+strings.Repeat("x", 60_000)), "outcome unknown", "did not answer")
	b.health.Await(t, "mcp.s failed: it did not answer")
	awaitEnd(t, pid)
	rig.Equal(t, b.ask("/mcp_s_echo back"), "back")
}

func TestAskGetsToolsAndLeavesNoChild(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Call("mcp_s_pid", "{}"))
	peep := peeptest.New(t, model.Config()+"mcp: {servers: [{name: s, "+self("handshake")+"}]}", mcp.New)
	pid := pidIn(t, strings.TrimPrefix(peep.Do("ask", "who are you?"), "You said: "))
	rig.WantError(t, syscall.Kill(pid, 0), "no such process")
}

func TestRunRestartsAChildThatCrashes(t *testing.T) {
	t.Parallel()
	peep := peeptest.New(t, modeltest.New(t).Config()+"mcp: {servers: [{name: s, env: KEY=sesame-1, "+self("handshake")+"}, {name: bad}]}", mcp.New)
	run := peep.Start()
	run.Log.Await(t, "mcp.s ok")
	contains(t, strings.Join(strings.Fields(peep.Do("status")), " "), "mcp.s ok tools: 12", "mcp.bad failed it needs a command")
	_, err := peep.Try("", "ask", "/mcp_s_crash")
	rig.WantError(t, err, "outcome unknown", "exit status 3")
	run.Log.Await(t, `its last words: Error: the key [hidden] is spent"`)
	run.Log.Await(t, "mcp.s ok")
	pid := pidIn(t, peep.Do("ask", "/mcp_s_pid"))
	rig.Check(t, run.Stop())
	rig.WantError(t, syscall.Kill(pid, 0), "no such process")
	rig.Equal(t, strings.Contains(run.Log.String()+peep.Do("tape", "export"), "sesame"), false)
}
