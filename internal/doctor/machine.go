package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/peep/agent/cli"
)

// leastFree is room for a while of talk, and for a new binary.
const leastFree = 64 << 20

// Machine gives the checks that need no config. They run in the command's own
// process, since a service's filter of system calls may refuse adjtimex.
func Machine(home string) []cli.Check {
	return []cli.Check{
		{Part: "disk", Run: func(_ context.Context, e *cli.Exam) { checkDisk(e, home) }},
		{Part: "power", Run: func(_ context.Context, e *cli.Exam) { checkPower(e, os.DirFS("/sys")) }},
		{Part: "clock", Run: func(_ context.Context, e *cli.Exam) { checkClock(e) }},
	}
}

func checkDisk(e *cli.Exam, home string) {
	err := tryWriting(home)
	free, known := freeSpace(home)
	var tape int64
	if info, err := os.Stat(filepath.Join(home, "tape.db")); err == nil {
		tape = info.Size()
	}
	switch {
	case errors.Is(err, syscall.EROFS):
		e.Fail("disk", "%s is mounted read-only, as Linux does after a card's errors: see `dmesg`, then run fsck or replace the card", home)
	case errors.Is(err, fs.ErrPermission):
		e.Fail("disk", "this user may not write to %s: run this as the user who runs peep, or chown the folder", home)
	case errors.Is(err, syscall.ENOSPC):
		e.Fail("disk", "the disk of %s is full: delete something, such as old files in archive/", home)
	case err != nil:
		e.Fail("disk", "%v: choose a --home that peep can write to, or if the card is failing, replace it", err)
	case !known:
		e.OK("disk", "%s is writable", home)
	case free < leastFree+tape: // forgetting and archiving copy the tape
		e.Fail("disk", "only %d MiB are free in %s, and peep needs %d: delete something, or lower tape.limit", free>>20, home, (leastFree+tape)>>20)
	default:
		e.OK("disk", "%s is writable, with %d MiB free", home, free>>20)
	}
}

// tryWriting goes as far as the card, where a worn one fails.
func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, ".doctor")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if _, err := f.Write(make([]byte, 4096)); err != nil {
		return err
	}
	return f.Sync()
}

// Bits of a Raspberry Pi's get_throttled. Each is repeated 16 higher, for "has happened".
const (
	underVoltage = 1 << 0
	slowed       = 1<<1 | 1<<2 | 1<<3
)

func checkPower(e *cli.Exam, sys fs.FS) {
	const fix = "use a 5.1 V supply of 2.5 A (3 A for a Pi 4, 5 A for a Pi 5), with a short, thick cable"
	switch flags, known := powerFlags(sys); {
	case !known:
		e.Off("power", "this machine has no sensor for under-voltage")
	case flags&underVoltage != 0:
		e.Fail("power", "the voltage is too low, which corrupts SD cards: %s", fix)
	case flags>>16&underVoltage != 0:
		e.Fail("power", "the voltage has dropped too low, which corrupts SD cards: %s", fix)
	case flags&slowed != 0:
		e.Fail("power", "the processor is slowed by heat: give it air or a heat sink")
	default:
		e.OK("power", "no under-voltage")
	}
}

// powerFlags joins two sources: a mainline kernel has only the hwmon, whose alarm
// tells of the last two seconds.
func powerFlags(sys fs.FS) (flags uint64, known bool) {
	read := func(name string) string {
		text, _ := fs.ReadFile(sys, name) // what cannot be read is absent
		return strings.TrimSpace(string(text))
	}
	files, _ := fs.Glob(sys, "devices/platform/soc*/*firmware/get_throttled") // the patterns are sound
	sensors, _ := fs.Glob(sys, "class/hwmon/*/in0_lcrit_alarm")
	for _, alarm := range sensors {
		if read(path.Dir(alarm)+"/name") == "rpi_volt" {
			files = append(files, alarm) // its 1 is the same bit
		}
	}
	for _, name := range files {
		if bits, err := strconv.ParseUint(read(name), 16, 32); err == nil {
			flags, known = flags|bits, true
		}
	}
	return flags, known
}

func checkClock(e *cli.Exam) {
	now := time.Now().Format("2006-01-02 15:04 MST")
	switch synced, err := synchronised(); {
	case err != nil:
		e.Off("clock", "it is %s, and the system does not say if that is synchronised (%v)", now, err)
	case !synced:
		e.Fail("clock", "it says %s but is not synchronised, so alarms and certificates may go wrong: run `sudo timedatectl set-ntp true`, and let UDP port 123 out", now)
	default:
		e.OK("clock", "it is %s, synchronised", now)
	}
}
