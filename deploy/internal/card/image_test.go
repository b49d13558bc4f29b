package card

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

const bootStart, rootMark = 1 << 20, "the root partition"

// diskImage has a FAT partition of so many MiB with those files, and another after it.
func diskImage(t *testing.T, mib uint32, all files) string {
	t.Helper()
	disk := make([]byte, (mib+2)<<20)
	for i, part := range [][3]uint32{{0xc, bootStart / sector, mib << 11}, {0x83, (mib + 1) << 11, 1 << 11}} {
		for j, field := range part {
			binary.LittleEndian.PutUint32(disk[450+16*i+4*j:], field)
		}
	}
	copy(disk[510:], "\x55\xaa")
	copy(disk[(mib+1)<<20:], rootMark)
	path := filepath.Join(t.TempDir(), "pi os.img")
	rig.Check(t, os.WriteFile(path, disk, 0o644))
	format := []string{"-i", partition(path), "-T", fmt.Sprint(mib << 11), "-v", "bootfs"}
	if mib >= 40 {
		format = append(format, "-F")
	}
	rig.Run(t, rig.Program(t, "mformat", "mtools"), format...)
	rig.Run(t, "sh", "-c", `mcopy -s -i "$0" "$1"/* ::`, partition(path), bootfs(t, all))
	return path
}

func partition(image string) string { return fmt.Sprint(image, "@@", bootStart) }

func inImage(t *testing.T, image string) files {
	t.Helper()
	dir := t.TempDir()
	rig.Run(t, "mcopy", "-s", "-i", partition(image), "::*", dir)
	return contents(t, dir)
}

func flashImage(t *testing.T, from, to string) error {
	t.Helper()
	im, err := CopyImage(t.Context(), from, to)
	if err != nil {
		return err
	}
	defer im.Close()
	if err := add(im.Card, Settings{WiFi: "Hall", Password: "12345678"}, "board: respeaker-2mic"); err != nil {
		return err
	}
	rig.Equal(t, im.Notes, nil)
	return im.Keep()
}

func TestAnImageGetsWhatACardGets(t *testing.T) {
	want, _ := flashed(t, imager(t), Settings{WiFi: "Hall", Password: "12345678"}, "board: respeaker-2mic")
	from, to := diskImage(t, 4, imager(t)), filepath.Join(t.TempDir(), "out.img")
	rig.Run(t, rig.Program(t, "xz", "xz-utils"), "-k0", from)
	before := contents(t, filepath.Dir(from))
	for _, from := range []string{from, from + ".xz"} {
		rig.Check(t, flashImage(t, from, to))
		got := inImage(t, to)
		for name := range want {
			if name != payloadFile && name != scriptFile && got[name] != want[name] { // an archive's order varies
				t.Errorf("%s differs: %.200q", name, got[name])
			}
		}
		rig.Equal(t, len(got), len(want))
		copied, original := contents(t, filepath.Dir(to)), before["pi os.img"]
		rig.Equal(t, len(copied) == 1 && copied["out.img"][:bootStart] == original[:bootStart] && copied["out.img"][5<<20:] == original[5<<20:], true)
		info, err := os.Stat(to)
		rig.Check(t, err)
		rig.Equal(t, info.Mode(), 0o600)
	}
	rig.Equal(t, contents(t, filepath.Dir(from)), before)
}

func TestBadImagesLeaveNoCopy(t *testing.T) {
	good := diskImage(t, 4, imager(t))
	whole, packed := contents(t, filepath.Dir(good))["pi os.img"], rig.Run(t, rig.Program(t, "xz", "xz-utils"), "-c0", good)
	bad := bootfs(t, files{
		"text": "hello", "empty": "", "short": whole[:5<<20], "short.xz": packed[:len(packed)-40], "notes.txt": "mine",
		"blank": whole[:sector] + strings.Repeat("\x00", len(whole)-sector),
	})
	out := t.TempDir()
	for from, want := range map[string]string{
		bad + "/text": "not a disk image", bad + "/empty": "not a disk image", bad + "/short": "cut short, at 5 of 6 MiB",
		bad + "/short.xz": "cannot be unpacked", bad + "/blank": "on the image's boot partition", bad + "/none": "no such file", bad: "not a disk image",
		diskImage(t, 4, files{"grub.cfg": "x"}): "not a Raspberry Pi's", diskImage(t, 1, imager(t)): "2 MiB free",
	} {
		rig.WantError(t, flashImage(t, from, out+"/out.img"), want)
		rig.Equal(t, contents(t, out), nil)
	}
	for _, to := range []string{good, bad + "/notes.txt", out} {
		rig.WantError(t, flashImage(t, good, to), "would overwrite")
	}
	t.Setenv("PATH", "")
	rig.WantError(t, flashImage(t, good, out+"/out.img"), "apt install mtools")
}

func TestAnImageKeepsNoSecretThatWasReplaced(t *testing.T) {
	const secret = "an old secret"
	network := "network: {version: 2, wifis: {wlan0: {regulatory-domain: GB, access-points: {Hall: {password: " + secret + "}}}}}"
	for mib, old := range map[uint32]files{
		4:  {payloadFile: ""},
		8:  {payloadFile: strings.Repeat(secret, 1<<18), networkFile: network},
		40: {payloadFile: strings.Repeat(secret, 1<<12), networkFile: network}, // FAT32
	} {
		before, to := with(imager(t), old), filepath.Join(t.TempDir(), "out.img")
		rig.Check(t, flashImage(t, diskImage(t, mib, before), to))
		rig.Equal(t, strings.Count(contents(t, filepath.Dir(to))["out.img"], secret), 0)
		after := inImage(t, to)
		for name := range before {
			if !slices.Contains([]string{payloadFile, networkFile, userFile, configFile}, name) {
				rig.Equal(t, after[name], before[name])
			}
		}
	}
}
