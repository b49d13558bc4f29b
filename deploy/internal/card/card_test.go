package card

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/rig"
)

const (
	absent = "\x00"
	sshKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ada@desk: #1"
)

type files = map[string]string

// stock is a 64-bit boot partition as it is downloaded.
func stock() files {
	return files{
		"config.txt": "dtparam=audio=on\n\n[cm4]\notg_mode=1\n", "cmdline.txt": "console=tty1 rootwait resize\n", "issue.txt": "pi-gen",
		"kernel8.img": "k", "bcm2710-rpi-zero-2-w.dtb": "d", "overlays/wm8960-soundcard.dtbo": "o",
		"meta-data": "dsmode: local\n", "user-data": "#cloud-config\n\n# An example:\n#hostname: pi", "network-config": "#network:\n",
	}
}

// imager is that after Imager 2, in the layout of its customization_generator.cpp.
func imager(t *testing.T) files { return with(stock(), contents(t, "testdata/imager")) }

func with(base, changes files) files {
	maps.Copy(base, changes)
	maps.DeleteFunc(base, func(_, text string) bool { return text == absent })
	return base
}

func bootfs(t *testing.T, all files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range all {
		rig.Check(t, folder(dir).write(name, []byte(text)))
	}
	return dir
}

func contents(t *testing.T, dir string) files {
	t.Helper()
	all := files{}
	rig.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			data, unread := os.ReadFile(filepath.Join(dir, name))
			all[name], err = string(data), unread
		}
		return err
	}))
	return all
}

func add(c *Card, s Settings, config string) error {
	if err := c.Set(s); err != nil {
		return err
	}
	if err := c.Add(bytes.Repeat([]byte("\x7fELF\r\n"), 1<<18), &payload.Payload{Home: payload.Files{"peep.yaml": []byte(config)}}); err != nil {
		return err
	}
	return c.Write()
}

// flashed gives the files afterwards, and the notes.
func flashed(t *testing.T, before files, s Settings, config string) (files, string) {
	t.Helper()
	dir := bootfs(t, before)
	c, err := Open(dir)
	rig.Check(t, err)
	rig.Check(t, add(c, s, config))
	return contents(t, dir), strings.Join(c.Notes, "\n")
}

func meaning(t *testing.T, text string) (m map[string]any) {
	t.Helper()
	rig.Check(t, yaml.Unmarshal([]byte(text), &m))
	return m
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestImagersSettingsAreKept(t *testing.T) {
	before := imager(t)
	after, notes := flashed(t, before, Settings{}, "board: respeaker-2mic")
	rig.Equal(t, notes, "")
	for _, name := range []string{"network-config", "meta-data", "cmdline.txt"} {
		rig.Equal(t, after[name], before[name])
	}
	user := meaning(t, after["user-data"])
	rig.Equal(t, len(user["bootcmd"].([]any)), 1)
	delete(user, "bootcmd")
	rig.Equal(t, user, meaning(t, before["user-data"]))
	has(t, after["user-data"], "#cloud-config\nmanage_resolv_conf", `layout: "no"`, "'0440'") // bare, cloud-init would read false and 288
	has(t, after["config.txt"], before["config.txt"], "[all]\n", "dtoverlay=wm8960-soundcard\n")

	p, err := payload.Unzip(strings.NewReader(after["peep.zip"]))
	rig.Check(t, err)
	rig.Equal(t, string(p.Home["peep.yaml"]), "board: respeaker-2mic")
}

func TestASecondRunAddsNothing(t *testing.T) {
	s := Settings{WiFi: "Hall", Password: "12345678", Country: "fr", SSHKeys: sshKey}
	for _, before := range []files{stock(), imager(t)} {
		once, _ := flashed(t, before, s, "board: aiy-voice")
		twice, _ := flashed(t, once, s, "board: aiy-voice")
		for _, name := range []string{"user-data", "network-config", "cmdline.txt", "config.txt"} {
			rig.Equal(t, twice[name], once[name])
		}
	}
}

func TestASecondRunWithoutTheBoardSaysSo(t *testing.T) {
	once, _ := flashed(t, imager(t), Settings{}, "board: aiy-voice")
	twice, notes := flashed(t, once, Settings{}, "name: hall")
	has(t, notes, "add BOARD=NAME")
	_, notes = flashed(t, twice, Settings{}, "name: hall")
	rig.Equal(t, notes, "")
}

func TestAStockSystemGetsWiFiAndAUser(t *testing.T) {
	_, notes := flashed(t, stock(), Settings{}, "board: respeaker-2mic-v2")
	has(t, notes, "no Wi-Fi", "no user", "lacks the overlay respeaker-2mic-v2_0")

	const name, password = `on: "Café" 🐧 #1`, ` a"b\c: #$x `
	after, notes := flashed(t, stock(), Settings{WiFi: name, Password: password, Country: "no", SSHKeys: "# mine\n" + sshKey + "\n"}, "")
	rig.Equal(t, notes, "")
	rig.Equal(t, after["cmdline.txt"], "console=tty1 rootwait resize cfg80211.ieee80211_regdom=NO\n")
	rig.Equal(t, meaning(t, after["network-config"]), meaning(t, `network: {version: 2, ethernets: {eth0: {dhcp4: true, optional: true}},
  wifis: {wlan0: {dhcp4: true, optional: true, regulatory-domain: "NO", access-points: {'`+name+`': {password: '`+password+`'}}}}}`))
	has(t, after["network-config"], `"NO"`)
	has(t, after["user-data"], "#cloud-config\n# An example:\n#hostname: pi\n", `name: "pi"`, `- "`+sshKey+`"`, `"enable", "--now", "ssh"`)
	has(t, after["peep-first-boot.sh"], "country=NO\n")
}

func TestWiFiIsMerged(t *testing.T) {
	old := imager(t)["network-config"]
	const key = `password: "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"`
	for name, c := range map[string]struct {
		Settings
		from, to string
	}{
		"another network": {Settings{WiFi: "Hall", Password: "12345678"}, key, key + "\n        Hall: {password: '12345678'}"},
		"a new password":  {Settings{WiFi: "Attic", Password: "new words"}, key, "password: new words"},
		"now open":        {Settings{WiFi: "Attic"}, key, "auth: {key-management: none}"},
		"a country alone": {Settings{Country: "DE"}, "SE", "DE"},
	} {
		t.Run(name, func(t *testing.T) {
			after, _ := flashed(t, imager(t), c.Settings, "")
			rig.Equal(t, meaning(t, after["network-config"]), meaning(t, strings.Replace(old, c.from, c.to, 1)))
			rig.Equal(t, strings.Count(after["cmdline.txt"], "regdom"), 1)
			has(t, after["cmdline.txt"], " ds=nocloud;i=rpi-imager-1780000000000")
		})
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	s := Settings{WiFi: "Hall", Password: "12345678", Country: "GB"}
	clean, _ := flashed(t, imager(t), s, "board: usb")
	saved := imager(t)
	for _, name := range []string{"user-data", "network-config", "cmdline.txt", "config.txt"} {
		saved[name] = "\ufeff" + strings.ReplaceAll(saved[name], "\n", "\r\n")
	}
	after, _ := flashed(t, saved, s, "board: usb")
	rig.Equal(t, after, clean)

	for _, own := range []string{"", "\n\n#Cloud-Config \n---\n", "#cloud-config\nbootcmd:\n", "#cloud-config\n{}", "#cloud-config\nbootcmd: [date] # mine\n"} {
		after, _ := flashed(t, with(stock(), files{"user-data": own, "network-config": absent}), s, "")
		rig.Equal(t, strings.HasPrefix(after["user-data"], "#cloud-config\n"), true)
		rig.Equal(t, len(meaning(t, after["user-data"])["bootcmd"].([]any)), 1+strings.Count(own, "date"))
		rig.Equal(t, strings.Contains(after["user-data"], "# mine"), strings.Contains(own, "# mine"))
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	wifi := Settings{WiFi: "Hall", Country: "GB"}
	for _, c := range []struct {
		changes files
		Settings
		want string
	}{
		{files{"config.txt": absent}, Settings{}, "not a Raspberry Pi's boot partition"},
		{files{"bcm2710-rpi-zero-2-w.dtb": absent}, Settings{}, "not a Raspberry Pi's boot partition"},
		{files{"user-data": absent, "meta-data": absent}, Settings{}, "not set up by cloud-init"},
		{files{"firstrun.sh": "#!/bin/sh"}, Settings{}, "Imager 2"},
		{files{"user-data": "#!/bin/sh\n"}, Settings{}, "only a #cloud-config"},
		{files{"user-data": "#cloud-config\na: b\nc: [\n"}, Settings{}, "line 3"},
		{files{"user-data": "#cloud-config\na: b\n---\nc: d\n"}, Settings{}, "more than one document"},
		{files{"user-data": "#cloud-config\nbootcmd: date\n"}, Settings{}, "line 2: bootcmd is not"},
		{files{"network-config": "version: 1\nconfig: []\n"}, wifi, "not of version 2"},
		{files{"network-config": "- a\n"}, wifi, "network-config cannot be merged"},
		{files{"network-config": "network: ["}, Settings{}, "network-config cannot be merged"},
		{nil, Settings{WiFi: "Hall"}, "COUNTRY="},
		{nil, Settings{Country: "GB; reboot"}, "two letters"},
		{nil, Settings{Country: "uk"}, "GB"},
		{nil, Settings{WiFi: strings.Repeat("é", 17), Country: "GB"}, "32 bytes"},
		{nil, Settings{WiFi: "Hall", Password: "short", Country: "GB"}, "8 to 63"},
		{nil, Settings{SSHKeys: "-----BEGIN OPENSSH PRIVATE KEY-----\n"}, "not a public one"},
	} {
		before := with(stock(), c.changes)
		dir := bootfs(t, before)
		card, err := Open(dir)
		if err == nil {
			err = add(card, c.Settings, "")
		}
		rig.WantError(t, err, c.want)
		rig.Equal(t, contents(t, dir), before)
	}
	_, err := Open(filepath.Join(t.TempDir(), "bootfs"))
	rig.WantError(t, err, "plug it in again")
}

type failing struct {
	volume
	at string
}

func (f failing) write(name string, data []byte) error {
	if name == f.at {
		return errors.New("no space left")
	}
	return f.volume.write(name, data)
}

func TestAFailedWriteIsTakenBack(t *testing.T) {
	before := with(stock(), files{"network-config": absent})
	dir := bootfs(t, before)
	c, err := open(failing{folder(dir), scriptFile}, dir)
	rig.Check(t, err)
	rig.WantError(t, add(c, Settings{WiFi: "Hall", Country: "GB"}, "board: aiy-voice"), "no space left", "2 MiB free")
	rig.Equal(t, contents(t, dir), before)
}

func TestTheSystemIsRecognised(t *testing.T) {
	for want, kernels := range map[string]files{
		"arm64": {"kernel_2712.img": "k"}, "armv7": {"kernel7l.img": "k"}, "armv6": {"KERNEL.IMG": "k", "kernel7.img": "k"},
	} {
		c, err := Open(bootfs(t, with(stock(), kernels)))
		rig.Check(t, err)
		rig.Equal(t, c.Arch(), want)
	}
	_, notes := flashed(t, with(imager(t), files{"cmdline.txt": "rootwait"}), Settings{}, "")
	has(t, notes, "booted already")
}

func TestReplacedSecretsAreZeroed(t *testing.T) {
	dir := bootfs(t, files{payloadFile: "sk-old", networkFile: "psk: old"})
	for name, size := range map[string]int{payloadFile: 6, networkFile: 8} {
		freed := filepath.Join(t.TempDir(), "freed") // the same blocks
		rig.Check(t, os.Link(filepath.Join(dir, name), freed))
		rig.Check(t, folder(dir).write(name, []byte("new")))
		rig.Equal(t, contents(t, filepath.Dir(freed))["freed"], strings.Repeat("\x00", size))
		rig.Equal(t, contents(t, dir)[name], "new")
	}
}

func TestAKeyGoesToAUserWhoWillExist(t *testing.T) {
	for before, want := range map[string]string{
		"users: [{name: ada}, {name: bo}]": "users: [{name: ada, ssh_authorized_keys: [KEY]}, {name: bo}]",
		"users: [{name: ada}, default]":    "{users: [{name: ada}, default], ssh_authorized_keys: [KEY]}",
		"user: {name: ada}":                "{user: {name: ada}, ssh_authorized_keys: [KEY]}",
	} {
		after, _ := flashed(t, with(stock(), files{"user-data": "#cloud-config\n" + before}), Settings{SSHKeys: sshKey}, "")
		got := meaning(t, after["user-data"])
		delete(got, "bootcmd")
		delete(got, "runcmd")
		rig.Equal(t, got, meaning(t, strings.Replace(want, "KEY", `"`+sshKey+`"`, 1)))
	}
}
