//go:build e2e

package mdns

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/peeptest"
)

// isolated runs the test again in namespaces of its own, and reports whether this is that run.
// There the board's wlan0 is wired to eth0 in the namespace "phone", and to nothing else.
func isolated(t *testing.T) bool {
	rig.Program(t, "dig", "bind9-dnsutils")
	rig.Program(t, "ip", "iproute2")
	unpackAvahi(t)
	if !rig.Unshared(t, "--net", "--mount") {
		return false
	}
	if interfaces, _ := net.Interfaces(); slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		t.Fatal("this network is in use, and so is not the test's own")
	}
	sh(t, `mount -t tmpfs none /run; ip link set lo up; ip netns add phone
		ip link add name wlan0 type veth peer name eth0 netns phone
		ip -n phone addr add 10.0.0.9/24 dev eth0; ip -n phone addr add fd00::9/64 dev eth0 nodad; ip -n phone link set eth0 up`)
	return true
}

// unpackAvahi does not install it, which would start it on the machine's own network.
func unpackAvahi(t *testing.T) {
	if _, err := os.Stat(rig.Local("avahi")); err != nil {
		rig.Program(t, "apt-get", "apt")
		sh(t, `cd "$1"; apt-get download avahi-daemon libavahi-core7 libavahi-common3 libdaemon0 libdbus-1-3
			for d in *.deb; do dpkg -x "$d" avahi; done; mv avahi "$2"`, t.TempDir(), rig.Local("avahi"))
	}
}

func sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(rig.Run(t, "sh", append([]string{"-ec", script, "sh"}, args...)...))
}

func joinWiFi(t *testing.T) {
	sh(t, "ip addr add 10.0.0.5/24 dev wlan0; ip addr add fd00::5/64 dev wlan0 nodad; ip link set wlan0 up")
}

type avahi struct {
	t    *testing.T
	dir  string
	log  *rig.Output
	stop func() error
}

// startAvahi runs it under a host name, after a prefix such as "ip netns exec phone".
func startAvahi(t *testing.T, where, host string) avahi {
	a := avahi{t: t, dir: t.TempDir()}
	for file, text := range map[string]string{
		"conf":   "[server]\nhost-name=" + host + "\nenable-dbus=no\n[wide-area]\nenable-wide-area=no\n",
		"passwd": "avahi:x:0:0::/:/bin/false\n",
		"group":  "avahi:x:0:\n",
	} {
		rig.Check(t, os.WriteFile(filepath.Join(a.dir, file), []byte(text), 0o600))
	}
	command := append(strings.Fields(where), "unshare", "--mount", "sh", "-ec", `mkdir -p /run/avahi-daemon
		mount --bind "$1" /run/avahi-daemon; mount --bind "$1/passwd" /etc/passwd; mount --bind "$1/group" /etc/group
		LD_LIBRARY_PATH=$(printf %s: "$2"/usr/lib/*-gnu "$2"/lib/*-gnu) exec "$2/usr/sbin/avahi-daemon" -f "$1/conf" --no-drop-root --no-chroot --no-rlimits`,
		"sh", a.dir, rig.Local("avahi"))
	a.log, a.stop = rig.Start(t, exec.Command(command[0], command[1:]...))
	a.log.Await(t, "Server startup complete")
	return a
}

// expect asks, as nss-mdns does, until Avahi's cache has caught up.
func (a avahi) expect(family, want string) {
	a.t.Helper()
	var got string
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(100 * time.Millisecond) { // well within the records' TTL
		conn, err := net.Dial("unix", filepath.Join(a.dir, "socket"))
		rig.Check(a.t, err)
		fmt.Fprintf(conn, "RESOLVE-HOSTNAME-%s kitchen.local\n", family)
		got, _ = bufio.NewReader(conn).ReadString('\n')
		if conn.Close(); strings.HasSuffix(got, want+"\n") {
			return
		}
	}
	a.t.Fatalf("Avahi says %q; want %q", got, want)
}

// listener stands for the plugins that listen on the LAN.
type listener struct{ host *agent.Host }

func (*listener) Name() string { return "listener" }

func (l *listener) Setup(host *agent.Host) error {
	l.host = host
	agent.Provide(host, lan.Open{})
	agent.Provide(host, lan.Service{Type: "_wyoming._tcp", Port: 10700})
	return nil
}

func startPeep(t *testing.T) (stop func() error, awaitHealth func(agent.Condition, string)) {
	l := new(listener)
	run := peeptest.New(t, "name: Kitchen", func() agent.Plugin { return l }, New).Start()
	return run.Stop, func(condition agent.Condition, words string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 2*takenPause)
		defer cancel()
		for events := l.host.Subscribe(ctx); ctx.Err() == nil; <-events {
			if slices.ContainsFunc(l.host.Status().Health, func(h agent.Health) bool {
				return h.Part == name && h.Condition == condition && strings.Contains(h.Detail, words)
			}) {
				return
			}
		}
		t.Fatalf("never %s with %q: %v", condition, words, l.host.Status().Health)
	}
}

func dig(t *testing.T, server, kind string) string {
	t.Helper()
	return strings.Join(strings.Fields(sh(t, `ip netns exec phone dig -r -p 5353 "@$1" kitchen.local "$2" +noall +answer`, server, kind)), " ")
}

func TestAPhoneFindsTheBoard(t *testing.T) {
	if !isolated(t) {
		return
	}
	stop, awaitHealth := startPeep(t)
	awaitHealth(agent.Off, "no network yet")
	joinWiFi(t)
	awaitHealth(agent.OK, "kitchen.local is 10.0.0.5 on wlan0")
	rig.Equal(t, dig(t, "10.0.0.5", "A"), "kitchen.local. 10 IN A 10.0.0.5")
	rig.Equal(t, dig(t, "fd00::5", "AAAA"), "kitchen.local. 10 IN AAAA fd00::5")
	rig.Equal(t, dig(t, "10.0.0.5", "TXT"), "kitchen.local. 10 IN NSEC kitchen.local. A AAAA")

	time.Sleep(3 * time.Second) // past the last announcement, so that Avahi has to ask
	sh(t, "ip -n phone addr del 10.0.0.9/24 dev eth0")
	phone := startAvahi(t, "ip netns exec phone", "phone")
	phone.expect("IPV6", "fd00::5")
	_ = phone.stop()
	sh(t, "ip -n phone addr add 10.0.0.9/24 dev eth0; ip -n phone -6 addr flush dev eth0")
	phone = startAvahi(t, "ip netns exec phone", "phone")
	phone.expect("IPV4", "10.0.0.5")

	sh(t, "ip addr del 10.0.0.5/24 dev wlan0; ip addr add 10.0.0.6/24 dev wlan0")
	phone.expect("IPV4", "10.0.0.6")
	sh(t, "ip link set wlan0 down")
	awaitHealth(agent.Off, "no network yet")
	sh(t, "ip addr add fd00::5/64 dev wlan0 nodad; ip link set wlan0 up")
	awaitHealth(agent.OK, "10.0.0.6")
	phone.expect("IPV4", "10.0.0.6")
	rig.Check(t, stop())
	phone.expect("IPV4", "Timeout reached")
}

func TestHomeAssistantsLibraryFindsTheService(t *testing.T) {
	python := rig.Local("homeassistant", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		rig.Missing(t, "Home Assistant", "make e2e")
	}
	if !isolated(t) {
		return
	}
	joinWiFi(t)
	stop, awaitHealth := startPeep(t)
	awaitHealth(agent.OK, "10.0.0.5")
	time.Sleep(3 * time.Second) // past the last announcement, so that it has to ask
	found, _ := rig.Start(t, exec.Command("ip", "netns", "exec", "phone", python, filepath.Join(rig.Root(), "internal/e2e/testdata/browse.py")))
	found.Await(t, "Added kitchen._wyoming._tcp.local. 10.0.0.5:10700")
	rig.Check(t, stop())
	found.Await(t, "Removed kitchen._wyoming._tcp.local.")
}

func TestAvahiOnTheSameBoardIsNoRival(t *testing.T) {
	if !isolated(t) {
		return
	}
	joinWiFi(t)
	for range 2 { // first Avahi has the name when peep starts, then peep when Avahi does
		own := startAvahi(t, "", "kitchen")
		_, awaitHealth := startPeep(t)
		awaitHealth(agent.OK, "10.0.0.5")
		phone := startAvahi(t, "ip netns exec phone", "phone")
		phone.expect("IPV4", "10.0.0.5")
		awaitHealth(agent.OK, "10.0.0.5")
		_, _ = own.stop(), phone.stop() // their logs say how they did
		if log := own.log.String(); strings.Contains(log, "conflict") || !strings.Contains(log, "Host name is kitchen.local") {
			t.Errorf("Avahi lost the name:\n%s", log)
		}
	}
}

func TestRivals(t *testing.T) {
	if !isolated(t) {
		return
	}
	joinWiFi(t)
	earlier := startAvahi(t, "ip netns exec phone", "kitchen")
	_, awaitHealth := startPeep(t)
	awaitHealth(agent.Failed, "already answers to kitchen.local on wlan0")
	_ = earlier.stop()
	awaitHealth(agent.OK, "10.0.0.5")
	startAvahi(t, "ip netns exec phone", "kitchen").expect("IPV4", "10.0.0.5") // it has had to take another name
	awaitHealth(agent.OK, "10.0.0.5")
}

func TestItIsSilentUnlessWanted(t *testing.T) {
	if !isolated(t) {
		return
	}
	joinWiFi(t)
	peeptest.New(t, "name: kitchen", New).Start()
	peeptest.New(t, "name: kitchen\nmdns: off", func() agent.Plugin { return new(listener) }, New).Start()
	startAvahi(t, "ip netns exec phone", "phone").expect("IPV4", "Timeout reached")
}
