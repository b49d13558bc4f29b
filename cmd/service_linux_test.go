package cmd_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

// serve stands in for systemd, and returns once peep is ready and has fed the watchdog.
func serve(t *testing.T, binary, home string) (stop func() error) {
	t.Helper()
	systemd, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "n")})
	rig.Check(t, err)
	t.Cleanup(func() { systemd.Close() })
	var heard rig.Output
	go func() { _, _ = io.Copy(&heard, systemd) }()
	service := exec.Command(binary, "--home", home, "run")
	service.Env = append(os.Environ(), "NOTIFY_SOCKET="+systemd.LocalAddr().String(), "WATCHDOG_USEC=300000")
	_, stop = rig.Start(t, service)
	heard.Await(t, "READY=1")
	heard.Await(t, "WATCHDOG=1")
	return stop
}

func TestAServiceFallsBackOnTheLastGoodConfig(t *testing.T) {
	binary, server := rig.Build(t, "./examples/terminal"), modeltest.New(t)
	server.Otherwise(modeltest.Say("Hello."))
	p := peeptest.New(t, server.Config()+"name: good\n")
	rig.Check(t, serve(t, binary, p.Home)())

	p.Configure(server.Config() + "name: bad\nrom: Kitchen\n")
	_, err := p.Try("", "run")
	rig.WantError(t, err, "line 3") // at a terminal it is still an error
	stop := serve(t, binary, p.Home)
	status := p.Do("status")
	rig.Equal(t, strings.HasPrefix(status, "good is idle") && strings.Contains(status, "peep.yaml: line 3"), true)
	rig.Equal(t, p.Do("ask", "hi"), "My settings file has a mistake, so I'm using the last one that worked.\nHello.\n")
	rig.Check(t, stop())

	p.Configure(server.Config() + "name: mended\n")
	serve(t, binary, p.Home)
	status = p.Do("status")
	rig.Equal(t, strings.HasPrefix(status, "mended is idle") && !strings.Contains(status, "failed"), true)
}

func TestAConfigWithAMistakeInOnePartIsNotKept(t *testing.T) {
	binary, good := rig.Build(t, "./cmd/peep"), modeltest.New(t).Config()+"voice: {mic: off, speaker: off}\nweb: off\nbroker: off\n"
	p := peeptest.New(t, good)
	for _, mistake := range []string{"", "board: respeaker", "eyes: ssd1307", "body: {inputs: {pin: twelve}}"} {
		p.Configure(good + mistake)
		rig.Check(t, serve(t, binary, p.Home)())
		copies, _ := filepath.Glob(filepath.Join(p.Home, "good", "*.yaml"))
		rig.Equal(t, len(copies), 1)
		kept, err := os.ReadFile(copies[0])
		rig.Check(t, err)
		rig.Equal(t, string(kept), good)
	}
}
