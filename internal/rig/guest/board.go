package guest

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

const (
	// Password is what sudo asks of the user pi.
	Password = "raspberry"
	// hostAddress is where a Board finds the servers of [System.Reach].
	hostAddress = "10.0.2.100"
)

// A System describes a [Board].
type System struct {
	Reach    []string // URLs of the test's servers on loopback. The board reaches nothing else: see [Reached]
	Packages []string // more Debian packages, with their dependencies; their scripts are not run
	QEMU     []string // more arguments, such as a second disk
	Disk     string   // a copy of [Board.Disk] to start from, in place of a new system
}

// Reached is the URL by which a guest finds one of [System.Reach].
func Reached(url string) string { return strings.ReplaceAll(url, "127.0.0.1", hostAddress) }

// A Board is Debian 12 on arm64 with systemd, udev, polkit, sudo, dpkg, OpenSSH,
// aplay and snd-aloop, on a disk of its own. Its users are root, pi, who may use
// sudo with [Password], and visitor, who may not.
type Board struct {
	Disk string // an ext4 image
	Path string // a PATH whose ssh knows this board, as "board", and no other host

	t       testing.TB
	ssh     string
	args    []string
	qemu    *exec.Cmd
	console *rig.Output
}

// Start boots a board, waits until SSH answers, and cuts its power when the test ends.
func (s System) Start(t testing.TB) *Board {
	t.Helper()
	dir, made, kernel := t.TempDir(), system(t, s.Packages), unpacked(t, "linux-image-arm64", "arm64")
	b := &Board{
		Disk: filepath.Join(dir, "disk"), Path: dir + ":" + os.Getenv("PATH"),
		t: t, ssh: filepath.Join(dir, "ssh"), console: new(rig.Output),
	}
	if s.Disk == "" {
		s.Disk = filepath.Join(made, "disk")
	}
	run(t, "", "cp", "--sparse=always", s.Disk, b.Disk)

	port := rig.FreePort(t)
	check(t, os.WriteFile(b.ssh+".conf", fmt.Appendf(nil, sshConfig, port, filepath.Join(made, "key")), 0o600))
	check(t, os.WriteFile(b.ssh, fmt.Appendf(nil, "#!/bin/sh\nexec %s -F \"$0.conf\" \"$@\"\n", rig.Program(t, "ssh", "openssh-client")), 0o755))

	initramfs := Machine{Modules: bootModules}.initramfs(t, kernel, joinNetwork+"mkdir /boot-from; mount -t ext4 /dev/vda /boot-from")
	b.args = slices.Concat([]string{
		"-M", "virt", "-cpu", "cortex-a53", "-smp", "2", "-m", "512", "-accel", "tcg", "-nographic",
		"-kernel", only(t, kernel, "boot/vmlinuz-*"), "-initrd", initramfs,
		"-append", "console=ttyAMA0 quiet panic=1 net.ifnames=0 cryptomgr.notests " + marker,
	}, network(t, s.Reach, "hostfwd=tcp:127.0.0.1:"+port+"-:22"), s.QEMU, drive(b.Disk))

	t.Cleanup(func() {
		if b.Kill(); t.Failed() {
			t.Logf("the board's console:\n%s", b.console)
		}
	})
	b.PowerOn()
	return b
}

const joinNetwork = "ip link set eth0 up; ip address add 10.0.2.15/24 dev eth0; ip route add default via 10.0.2.2\n"

// network attaches a card that leads to these servers, and nowhere else.
func network(t testing.TB, reach []string, options ...string) []string {
	t.Helper()
	for _, server := range reach {
		at, err := url.Parse(server)
		check(t, err)
		options = append(options, fmt.Sprintf("guestfwd=tcp:%s:%s-cmd:%s -lf /dev/null - tcp:127.0.0.1:%[2]s", hostAddress, at.Port(), rig.Program(t, "socat", "socat")))
	}
	return []string{"-netdev", "user,id=net,restrict=on," + strings.Join(options, ","), "-device", "virtio-net-device,netdev=net"}
}

// Whatever the name, only the board's port is tried.
const sshConfig = `HostName 127.0.0.1
Port %s
User pi
IdentityFile "%s"
IdentitiesOnly yes
IdentityAgent none
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
LogLevel ERROR
`

// Kill cuts the power: what the guest has not written to its disk is lost.
func (b *Board) Kill() {
	if b.qemu != nil {
		_ = b.qemu.Process.Kill()
		_ = b.qemu.Wait() // it reports the signal
		b.qemu = nil
	}
}

// PowerOn boots a board that was killed, and waits until SSH answers.
func (b *Board) PowerOn() {
	b.t.Helper()
	qemu := exec.Command(rig.Program(b.t, "qemu-system-aarch64", "qemu-system-arm"), b.args...)
	qemu.Stdout, qemu.Stderr = b.console, b.console
	check(b.t, qemu.Start())
	b.qemu = qemu
	b.Await(booted)
}

// Until then, only root may log in.
const booted = "systemctl is-active -q systemd-user-sessions"

// Reboot restarts the board in good order, and waits until SSH answers again.
func (b *Board) Reboot() {
	b.t.Helper()
	b.Rebooted(func() { _, _ = b.Try("systemctl reboot") }) // the connection may go first
}

// Rebooted calls cause, and waits until SSH answers after the reboot that it caused.
func (b *Board) Rebooted(cause func()) {
	b.t.Helper()
	const id = "/proc/sys/kernel/random/boot_id"
	before := strings.TrimSpace(b.Run("cat " + id))
	cause()
	b.Await("! grep -q " + before + " " + id + " && " + booted)
}

// Try runs a shell script as root, and gives its output and errors.
func (b *Board) Try(script string) (string, error) { return b.pipe(nil, script) }

func (b *Board) pipe(stdin io.Reader, script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit) // not the test's, so that a cleanup can read logs
	defer cancel()
	ssh := exec.CommandContext(ctx, b.ssh, "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=15", "root@board", "set -e; "+script)
	ssh.Stdin = stdin
	out, err := ssh.CombinedOutput()
	return string(out), err
}

// Run is [Board.Try] for a script that must succeed.
func (b *Board) Run(script string) string {
	b.t.Helper()
	out, err := b.Try(script)
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// Await repeats a script until it succeeds.
func (b *Board) Await(script string) string {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(time.Second) {
		out, err := b.Try(script)
		if err == nil {
			return out
		} else if time.Since(start) > timeLimit {
			b.t.Fatalf("%s: still %v\n%s", script, err, out)
		}
	}
}

// Put copies a file to the board, with the mode 0755.
func (b *Board) Put(to, from string) {
	b.t.Helper()
	file, err := os.Open(from)
	check(b.t, err)
	defer file.Close()
	if out, err := b.pipe(file, "install -D /dev/stdin '"+to+"'"); err != nil {
		b.t.Fatalf("copy to %s: %v\n%s", to, err, out)
	}
}
