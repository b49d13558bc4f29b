//go:build unix

package tools_test

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
)

func TestShell(t *testing.T) {
	t.Setenv("HARMLESS_NAME", "secret")
	b := newBench(t, tools.Shell(), "enabled: true")
	const command = "echo \"$HARMLESS_NAME$TZ\" >seen\necho out; echo err >&2; cat; exit 3"
	b.want(args{"command": command}, "[exit status 3]\nout\nerr")
	rig.Equal(t, b.get("workspace/seen"), "UTC\n")
	b.refuse = true
	b.fails(args{"command": "rm seen #\r\u202e"}, "said no")
	b.fails(args{"command": "rm seen #" + strings.Repeat("x", 8<<10)}, "8 KiB")
	b.fails(args{"command": "true", "Command": "rm seen"}, "given twice")
	rig.Equal(t, b.get("workspace/seen"), "UTC\n")
	rig.Equal(t, b.asked, []string{"run this command:\n" + command, "run this command:\nrm seen #\\r\\u202e"})
}

func TestShellPassesOnTheVariablesThatAreNamed(t *testing.T) {
	t.Setenv("TEA_KEY", "oolong")
	t.Setenv("OTHER_KEY", "secret")
	newBench(t, tools.Shell(), "enabled: true, env: TEA_KEY").want(args{"command": "echo $TEA_KEY$OTHER_KEY"}, "[exit status 0]\noolong")
}

func TestShellKeepsBothEndsOfItsOutput(t *testing.T) {
	b := newBench(t, tools.Shell(), "enabled: true")
	end := strings.Repeat("y\n", 4<<10-1)
	b.want(args{"command": "echo a; yes | head -n 1000000; echo z"}, "[exit status 0]\na\n"+end+"\n[1983620 bytes left out]\n"+end+"z")
}

func TestShellLeavesNoChildBehind(t *testing.T) {
	for command, want := range map[string]string{
		"exec 3>pipe; sleep 30 & echo begun; wait": "ended after 1s: run a shorter one, or raise shell.timeout\nbegun",
		"exec 3>pipe; sleep 30 & echo begun":       "[exit status 0]\nbegun",
	} {
		b := newBench(t, tools.Shell(), "enabled: true, timeout: 1s")
		b.do(args{"command": "mkfifo pipe"})
		pipe, err := os.OpenFile(b.path("workspace/pipe"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		rig.Check(t, err)
		defer pipe.Close()
		text, err := b.tryIn("test", args{"command": command})
		if err != nil {
			text = err.Error()
		}
		if !strings.HasSuffix(text, want) {
			t.Errorf("%s gave %q", command, text)
		}
		_ = pipe.SetReadDeadline(time.Now().Add(10 * time.Second))
		_, err = io.ReadAll(pipe) // it ends with the last process that has it open
		rig.Check(t, err)
	}
}
