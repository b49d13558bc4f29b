package guest

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
)

var (
	//go:embed unpack.sh
	unpackScript string
	//go:embed setup.sh
	setupScript string

	systemPackages = []string{
		"?essential", "usr-is-merged", "mawk", "mount", "passwd", "kmod", "procps", "systemd-sysv", "udev", "dbus", "polkitd",
		"openssh-server", "sudo", "alsa-utils", "iw",
	}
	systemModules = []string{"snd-aloop", "i2c-dev", "softdog", "mac80211_hwsim", "vfat", "nls_cp437", "nls_ascii", "nls_utf8", "loop", "autofs4"}
	bootModules   = []string{"virtio_mmio", "virtio_blk", "virtio_net", "crc32c_generic", "ext4"}
)

// system is a folder with a Board's disk and the key to it, made the first time.
func system(t testing.TB, more []string) string {
	t.Helper()
	kernel, packages := unpacked(t, "linux-image-arm64", "arm64"), slices.Concat(systemPackages, more)
	modules := only(t, kernel, "lib/modules/*")
	recipe := sha256.Sum256(fmt.Append(nil, unpackScript, setupScript, packages, systemModules, filepath.Base(modules)))
	dir := rig.Local("guest", "systems", fmt.Sprintf("%x", recipe[:6]))
	defer lock(t, dir).Close()
	if _, err := os.Stat(filepath.Join(dir, "disk")); err == nil {
		return dir
	}

	t.Logf("making a system in %s", dir)
	work := t.TempDir()
	for _, sub := range []string{"debs/partial", "extra/etc/ssh"} {
		check(t, os.MkdirAll(filepath.Join(work, sub), 0o755))
	}
	apt, config := rig.Program(t, "apt-get", "apt"), aptConfig(t, filepath.Join(work, "apt"), "arm64")
	run(t, work, apt, "-c", config, "update")
	run(t, work, apt, append([]string{
		"-c", config, "-o", "Dir::Cache::Archives=" + filepath.Join(work, "debs"), "-o", "Debug::NoLocking=1",
		"install", "--yes", "--download-only", "--no-install-recommends",
	}, packages...)...)

	files, err := filepath.Glob(filepath.Join(modules, "modules.*"))
	check(t, err)
	for _, name := range systemModules {
		files = append(files, moduleFiles(t, kernel, name)...)
	}
	for _, file := range files {
		within, err := filepath.Rel(kernel, file)
		check(t, err)
		run(t, kernel, "cp", "--parents", within, filepath.Join(work, "extra"))
	}
	run(t, work, rig.Program(t, "ssh-keygen", "openssh-client"), "-q", "-t", "ed25519", "-N", "", "-f", "key")
	run(t, work, "cp", "key.pub", "extra/etc/ssh")
	check(t, os.WriteFile(filepath.Join(work, "extra/setup.sh"), []byte(setupScript), 0o644))
	run(t, work, rig.Program(t, "fakeroot", "fakeroot"), "sh", "-c", unpackScript)

	console, err := Machine{Disk: filepath.Join(work, "disk")}.Boot(t, `
		mount -t proc proc /disk/proc; mount -o bind /dev /disk/dev
		chroot /disk /bin/sh /setup.sh
		rm /disk/setup.sh; umount /disk/proc /disk/dev /disk`)
	if err != nil {
		t.Fatalf("%v\n%s", err, console)
	}
	run(t, work, "cp", "--sparse=always", "disk", filepath.Join(dir, "unfinished"))
	run(t, work, "cp", "key", dir)
	check(t, os.Rename(filepath.Join(dir, "unfinished"), filepath.Join(dir, "disk")))
	return dir
}

// NewDisk makes an ext4 image of 256 MiB with the files of a folder, for [Machine.Disk].
func NewDisk(t testing.TB, dir string) string {
	t.Helper()
	disk := filepath.Join(t.TempDir(), "disk")
	run(t, "", rig.Program(t, "mke2fs", "e2fsprogs"), "-q", "-t", "ext4", "-b", "4096", "-E", "lazy_itable_init=0", "-d", dir, disk, "256M")
	return disk
}

// Salvage copies a file out of a disk that has lost power, as the next boot will
// find it. The disk stays as it is, with its journal for the guest to replay.
func Salvage(t testing.TB, disk, file, to string) {
	t.Helper()
	spare := to + ".disk"
	defer os.Remove(spare)
	run(t, "", "cp", "--sparse=always", disk, spare)
	run(t, "", rig.Program(t, "e2fsck", "e2fsprogs"), "-p", "-E", "journal_only", spare)
	check(t, os.RemoveAll(to))
	said := run(t, "", rig.Program(t, "debugfs", "e2fsprogs"), "-R", "dump "+file+" "+to, spare)
	if _, err := os.Stat(to); err != nil { // its own status is always 0
		t.Fatalf("the disk has no %s: %s", file, said)
	}
}

// drive attaches the first disk. Of several, the last to be named is /dev/vda.
func drive(file string) []string {
	return []string{"-drive", "if=none,id=root,format=raw,cache=unsafe,file=" + file, "-device", "virtio-blk-device,drive=root"}
}
