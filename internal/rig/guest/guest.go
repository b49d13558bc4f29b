// Package guest runs tests on a real Linux kernel in QEMU, where they may open
// sound, GPIO, I2C and SPI devices.
//
// A [Machine] is Debian 12's arm64 kernel and busybox, by default with no disk
// and no network. [Machine.Test] runs the calling test again inside one, and
// [Machine.Boot] runs a shell script. [User] emulates a single program.
// Inside one, [I2C], [SPI] and [OpenPins] put a test at the far end of the wires.
// A [Board] is a whole system on a disk, with systemd and an SSH server.
// Downloads are kept in .local/guest, or $PEEP_LOCAL/guest.
package guest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	marker    = "peep.guest" // on the kernel's command line
	verdict   = "guest script exited with "
	timeLimit = 5 * time.Minute
)

// A Machine describes a guest.
type Machine struct {
	Modules  []string          // to load, each a name and its parameters; dependencies come too
	Packages []string          // Debian packages to unpack into it, without their dependencies
	Files    map[string]string // path in the guest to path on the host
	QEMU     []string          // more arguments, such as devices
	Disk     string            // an ext4 image, such as [NewDisk] makes, to mount at /disk
	Reach    []string          // as in [System]
	Limit    time.Duration     // of a boot, by the host's clock; default: 5 minutes

	// OwnClock makes the guest's time count its instructions, 500 million a
	// second on one core, and skip its waits. A busy host then cannot make it late.
	OwnClock bool
}

// Inside reports whether this process runs in a Machine.
func Inside() bool {
	cmdline, _ := os.ReadFile("/proc/cmdline")
	return slices.Contains(strings.Fields(string(cmdline)), marker)
}

// A Build says how to compile a test for the guest.
type Build struct {
	Env  []string // over GOOS=linux GOARCH=arm64 CGO_ENABLED=0
	Tags []string // besides e2e
	Pass []string // names of the host's environment variables that the test gets too
}

// Binary compiles a main package, such as "./cmd/peep", for [Machine.Files].
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "binary")
	rig.Run(t, "env", "GOOS=linux", "GOARCH=arm64", "go", "build", "-ldflags=-s -w", "-o", binary, pkg)
	return binary
}

// Test compiles the package in the current folder and runs, in the guest, the
// top-level test that t belongs to. That test tells where it is by [Inside].
func (m Machine) Test(t *testing.T, b Build) {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "test")
	tags := strings.Join(append([]string{"e2e"}, b.Tags...), ",")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-tags", tags, "-o", binary)
	build.Env = slices.Concat(os.Environ(), []string{"GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0"}, b.Env)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("compile for the guest: %v\n%s", err, out)
	}
	files := map[string]string{"/test": binary}
	maps.Copy(files, m.Files)
	m.Files = files

	name, _, _ := strings.Cut(t.Name(), "/")
	var env strings.Builder
	for _, variable := range b.Pass {
		fmt.Fprintf(&env, "%s=%q ", variable, os.Getenv(variable))
	}
	console, err := m.Boot(t, env.String()+fmt.Sprintf("/test -test.v -test.run '^%s$' -test.timeout %v", name, cmp.Or(m.Limit, timeLimit)-time.Minute))
	check(t, err)
	if !strings.Contains(console, "--- PASS: "+name+" ") {
		t.Fatalf("%s did not run in the guest", name)
	}
}

// Boot runs a shell script as root and logs and gives what the console showed. The error
// is nil only if the script was seen to exit with 0: QEMU's own status is 0
// even after a kernel panic.
func (m Machine) Boot(t testing.TB, script string) (console string, err error) {
	t.Helper()
	command := m.command(t, script)
	ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(m.Limit, timeLimit))
	defer cancel()
	var out strings.Builder
	qemu, shown := exec.CommandContext(ctx, command[0], command[1:]...), io.MultiWriter(&out, t.Output())
	qemu.Stdout, qemu.Stderr = shown, shown
	err = qemu.Run()
	console = strings.ReplaceAll(out.String(), "\r", "")
	_, status, finished := strings.Cut(console, verdict)
	switch status, _, _ = strings.Cut(status, "\n"); {
	case err != nil:
		return console, fmt.Errorf("qemu: %w", errors.Join(err, ctx.Err()))
	case !finished:
		return console, errors.New("the guest stopped before its script did")
	case status != "0":
		return console, errors.New(verdict + status)
	}
	return console, nil
}

// Switch readies the machine to run a script at each boot. on boots it, and off
// cuts its power: what it has not written to its disk is lost.
func (m Machine) Switch(t testing.TB, script string) (on func() (console *rig.Output, off func())) {
	t.Helper()
	command := m.command(t, script)
	return func() (*rig.Output, func()) { return rig.StartVictim(t, exec.Command(command[0], command[1:]...)) }
}

func (m Machine) command(t testing.TB, script string) []string {
	t.Helper()
	qemu, kernel := rig.Program(t, "qemu-system-aarch64", "qemu-system-arm"), unpacked(t, "linux-image-arm64", "arm64")
	clock, wires := []string{"-smp", "2"}, []string{"-nic", "none"}
	if m.OwnClock {
		clock = []string{"-icount", "shift=1,sleep=off"}
	}
	if m.Disk != "" || m.Reach != nil {
		m.Modules = slices.Concat(bootModules, m.Modules)
	}
	if m.Reach != nil {
		wires, script = network(t, m.Reach), joinNetwork+script
	}
	if m.Disk != "" {
		wires, script = append(wires, drive(m.Disk)...), "mkdir /disk; mount -t ext4 /dev/vda /disk\n"+script
	}
	return slices.Concat([]string{
		qemu, "-M", "virt", "-cpu", "cortex-a53", "-m", "512", "-accel", "tcg", "-nographic", "-no-reboot",
		"-kernel", only(t, kernel, "boot/vmlinuz-*"), "-initrd", m.initramfs(t, kernel, script),
		"-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests iomem=relaxed " + marker, // relaxed, for OpenPins
	}, clock, wires, m.QEMU)
}

const initScript = `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
sh -e /script
status=$?
[ ! -e /boot-from/sbin ] || exec switch_root /boot-from /sbin/init
echo "` + verdict + `$status"
poweroff -f
`

func (m Machine) initramfs(t testing.TB, kernel, script string) string {
	t.Helper()
	root := t.TempDir()
	for _, pkg := range append([]string{"busybox-static"}, m.Packages...) {
		run(t, "", "cp", "-a", unpacked(t, pkg, "arm64")+"/.", root)
	}
	put := func(to, from string) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, to)), 0o755))
		run(t, "", "cp", from, filepath.Join(root, to))
	}
	for to, from := range m.Files {
		put(to, from)
	}
	var load strings.Builder
	loaded := map[string]bool{}
	for _, module := range m.Modules {
		name, params, _ := strings.Cut(module, " ")
		files := moduleFiles(t, kernel, name)
		for i, file := range files {
			if loaded[file] {
				continue
			}
			loaded[file] = true
			to := "/modules/" + filepath.Base(file)
			put(to, file)
			if i == len(files)-1 {
				to += " " + params
			}
			fmt.Fprintln(&load, "insmod", to)
		}
	}
	check(t, os.WriteFile(filepath.Join(root, "script"), []byte(load.String()+script+"\n"), 0o644))
	check(t, os.WriteFile(filepath.Join(root, "init"), []byte(initScript), 0o755))

	archive := filepath.Join(t.TempDir(), "initramfs")
	run(t, root, "sh", "-c", `find . | "$0" --quiet -o -H newc -R 0:0 -O "$1"`, rig.Program(t, "cpio", "cpio"), archive)
	return archive
}

// moduleFiles lists what must be loaded for a module, itself last.
func moduleFiles(t testing.TB, kernel, name string) (files []string) {
	t.Helper()
	modules := only(t, kernel, "lib/modules/*")
	list := run(t, "", rig.Program(t, "modprobe", "kmod"),
		"-d", kernel, "-S", filepath.Base(modules), "-C", "/dev/null", "--show-depends", name)
	for line := range strings.Lines(list) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "insmod" {
			files = append(files, words[1])
		}
	}
	return files
}

// run gives the output of a command that must succeed.
func run(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
