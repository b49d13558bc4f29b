// Package mqtttest runs a real Mosquitto on loopback. A [Broker] can be stopped
// and started again, a [Client] talks to it, and a [Relay] stands in for a bad
// network on the way to it.
package mqtttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// Broker is a Mosquitto whose port, retained messages and sessions outlast a restart.
type Broker struct {
	Addr string // host and port

	t                  testing.TB
	dir                string
	settings           []string
	username, password string
	process            *os.Process
	stop               func() error // nil unless it is running
}

// New readies a broker without starting it. Settings are lines of
// mosquitto.conf, which follow that of its listener.
func New(t testing.TB, settings ...string) *Broker {
	t.Helper()
	rig.Program(t, "mosquitto", "mosquitto")
	b := &Broker{Addr: net.JoinHostPort("127.0.0.1", rig.FreePort(t)), t: t, dir: t.TempDir(), settings: settings}
	return b
}

// Start is [New] for a broker that runs at once.
func Start(t testing.TB, settings ...string) *Broker {
	t.Helper()
	b := New(t, settings...)
	b.Start()
	return b
}

// At is another broker, as a client with that login sees it.
func At(t testing.TB, addr, username, password string) *Broker {
	return &Broker{Addr: addr, t: t, dir: t.TempDir(), username: username, password: password}
}

// Config is the mqtt section of a peep.yaml that uses the broker, with no login.
func (b *Broker) Config() string { return fmt.Sprintf("mqtt: {url: %q}\n", "tcp://"+b.Addr) }

// RequireLogin admits only this user from the next start on.
func (b *Broker) RequireLogin(username, password string) {
	b.t.Helper()
	b.username, b.password = username, password
	path := filepath.Join(b.dir, "passwords")
	if out, err := exec.Command(rig.Program(b.t, "mosquitto_passwd", "mosquitto"), "-b", "-c", path, username, password).CombinedOutput(); err != nil {
		b.t.Fatalf("mosquitto_passwd: %v: %s", err, out)
	}
	b.settings = append(b.settings, "password_file "+path)
}

// Start returns once the broker takes connections.
func (b *Broker) Start() {
	b.t.Helper()
	me, err := user.Current()
	rig.Check(b.t, err)
	host, port, _ := net.SplitHostPort(b.Addr)
	lines := append([]string{
		"user " + me.Username, // root would otherwise become a user who cannot read the test's files
		"allow_anonymous " + strconv.FormatBool(b.username == ""),
		"persistence true",
		"persistence_location " + b.dir + "/",
		"set_tcp_nodelay true",
		"listener " + port + " " + host,
	}, b.settings...)
	conf := filepath.Join(b.dir, "mosquitto.conf")
	rig.Check(b.t, os.WriteFile(conf, []byte(strings.Join(lines, "\n")+"\n"), 0o600))

	cmd := exec.Command(rig.Program(b.t, "mosquitto", "mosquitto"), "-c", conf)
	log, stop := rig.Start(b.t, cmd)
	b.process, b.stop = cmd.Process, stop
	log.Await(b.t, " running\n")
}

// Stop ends the broker as a system's shutdown does.
func (b *Broker) Stop() {
	if b.stop != nil {
		_ = b.stop() // its log is shown if the test fails
		b.stop = nil
	}
}

// Kill ends the broker as a crash does.
func (b *Broker) Kill() {
	rig.Check(b.t, b.process.Kill())
	b.Stop()
}

// Try runs mosquitto_pub or mosquitto_sub to its end, at QoS 1.
func (b *Broker) Try(program string, args ...string) (output string, _ error) {
	out, err := b.command(program, args).CombinedOutput()
	return string(out), err
}

// Pub publishes with mosquitto_pub, at QoS 1.
func (b *Broker) Pub(topic, payload string, flags ...string) {
	b.t.Helper()
	source := "-s"
	if payload == "" {
		source = "-n"
	}
	cmd := b.command("mosquitto_pub", append([]string{"-t", topic, source}, flags...))
	cmd.Stdin = strings.NewReader(payload)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("mosquitto_pub: %v: %s", err, out)
	}
}

// Sub runs mosquitto_sub, which prints "topic payload" lines, until the test
// ends. Its first retained message shows that it has subscribed.
func (b *Broker) Sub(filter string, flags ...string) *rig.Output {
	b.t.Helper()
	out, _ := rig.Start(b.t, b.command("mosquitto_sub", append([]string{"-v", "-t", filter}, flags...)))
	return out
}

func (b *Broker) command(program string, args []string) *exec.Cmd {
	b.t.Helper()
	host, port, _ := net.SplitHostPort(b.Addr)
	args = append([]string{"-h", host, "-p", port, "-q", "1"}, args...)
	if b.username != "" {
		args = append(args, "-u", b.username, "-P", b.password)
	}
	cmd := exec.CommandContext(b.t.Context(), rig.Program(b.t, program, "mosquitto-clients"), args...)
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+b.dir) // away from the user's own default options
	return cmd
}
