// Package card adds peep to the boot partition of a Raspberry Pi's card or image, so that the first boot installs it.
//
// cloud-init gets one more line in its user-data, which starts first-boot.sh. That takes the secrets off the partition
// and runs the same installer as a deployment over SSH.
package card

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/peep/deploy/internal/install"
	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/textfile"
)

// peep's files on the partition, which first-boot.sh knows too.
const (
	binaryFile  = "peep.bin"
	payloadFile = "peep.zip"
	scriptFile  = "peep-first-boot.sh"
)

// The system's files.
const (
	configFile  = "config.txt"
	cmdlineFile = "cmdline.txt"
	userFile    = "user-data"
	networkFile = "network-config"

	maxText = 1 << 20
)

// holdsSecrets names the files to zero as they are replaced, since FAT leaves what it frees for anyone to read.
func holdsSecrets(name string) bool { return name == payloadFile || name == networkFile }

//go:embed first-boot.sh
var script string

// A volume is a FAT partition. Its names have no letter case.
type volume interface {
	list(dir string) ([]string, error)
	read(name string) ([]byte, error) // it may stop past maxText
	write(name string, data []byte) error
	remove(name string) error
}

// A Card is a boot partition, and the changes that are waiting for [Card.Write].
type Card struct {
	Notes []string // what the user should know

	volume
	names      []string
	was, files map[string][]byte // as read, and as they are to be
	country    string
}

func open(v volume, where string) (*Card, error) {
	names, err := v.list(".")
	if err != nil {
		return nil, err
	}
	c := &Card{volume: v, names: names, was: map[string][]byte{}, files: map[string][]byte{}}
	if !c.has(configFile) || !c.has(cmdlineFile) || !c.has("bcm27*.dtb") && !c.has("start*.elf") {
		return nil, fmt.Errorf("%s is not a Raspberry Pi's boot partition, which has config.txt, cmdline.txt and the firmware, and is usually called bootfs", where)
	}
	if !c.has(userFile) || !c.has("meta-data") || c.has("firstrun.sh") || c.has("rpi-preseed.toml") {
		return nil, fmt.Errorf("%s is not set up by cloud-init: write the current Raspberry Pi OS with Imager 2, or boot it as it is and deploy to it with HOST=", where)
	}
	for _, name := range []string{configFile, cmdlineFile, userFile, networkFile} {
		if !c.has(name) {
			continue
		}
		if c.was[name], err = v.read(name); err != nil {
			return nil, err
		} else if len(c.was[name]) > maxText {
			return nil, fmt.Errorf("the card's %s is over 1 MiB: write the card again", name)
		}
		c.files[name] = c.was[name]
	}
	// Raspberry Pi OS takes that word out as it first boots.
	if c.has("issue.txt") && !slices.Contains(strings.Fields(c.text(cmdlineFile)), "resize") {
		c.note("this card seems to have booted already, and cloud-init reads its files only once: if so, write it again with Imager, or deploy with HOST=")
	}
	return c, nil
}

func (c *Card) has(pattern string) bool { return matches(c.names, pattern) }

func matches(names []string, pattern string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := path.Match(pattern, strings.ToLower(name))
		return ok
	})
}

func (c *Card) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// text is one of the system's files, with plain line ends.
func (c *Card) text(name string) string {
	text, _ := io.ReadAll(textfile.Reader(bytes.NewReader(c.files[name]))) // from memory
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func (c *Card) set(name, text string) { c.files[name] = []byte(text) }

// Arch is the build that runs on every Pi that this system boots on. A 32-bit system has the 64-bit kernel too.
func (c *Card) Arch() string {
	switch {
	case c.has("kernel.img"):
		return "armv6"
	case c.has("kernel7*.img"), !c.has("kernel8.img") && strings.Contains(c.text(configFile), "\narm_64bit=0"):
		return "armv7"
	}
	return "arm64"
}

// Settings are what the system gets besides peep. All may be empty.
type Settings struct {
	WiFi, Password string // with no password, the network is open
	Country        string
	SSHKeys        string // as in authorized_keys
}

// Set merges the settings with those that the card has.
func (c *Card) Set(s Settings) error {
	if err := c.setCountry(s.Country); err != nil {
		return err
	}
	if err := c.setWiFi(s); err != nil {
		return err
	}
	return c.setUserData(s.SSHKeys)
}

// Add adds peep. It comes after [Card.Set].
func (c *Card) Add(binary []byte, p *payload.Payload) error {
	err := c.setBootLines(p.Home[payload.ConfigFile])
	archive := p.Zip()
	sums := fmt.Sprintf("%x  %s\n%x  %s", sha256.Sum256(binary), binaryFile, sha256.Sum256(archive), payloadFile)
	c.files[binaryFile], c.files[payloadFile] = binary, archive
	c.files[scriptFile] = []byte(strings.NewReplacer("@COUNTRY@", c.country, "@SUMS@", sums).Replace(script))
	return err
}

// Changes are the files to be written, in order. Nothing runs without the script, so it is the last.
func (c *Card) Changes() []string {
	return slices.DeleteFunc([]string{binaryFile, payloadFile, configFile, cmdlineFile, networkFile, userFile, scriptFile},
		func(name string) bool { return bytes.Equal(c.files[name], c.was[name]) })
}

// Write makes the changes. If that fails, the system's files are as they were, and peep's are gone.
func (c *Card) Write() error {
	names := c.Changes()
	for i, name := range names {
		if err := c.write(name, c.files[name]); err != nil {
			return errors.Join(fmt.Errorf("could not write %s: %w: the boot partition must be writable, and have %d MiB free",
				name, err, (len(c.files[binaryFile])+len(c.files[payloadFile]))>>20+1), c.undo(names[:i+1]))
		}
	}
	return nil
}

func (c *Card) undo(written []string) (err error) {
	for _, name := range append([]string{scriptFile, payloadFile, binaryFile}, written...) {
		if was, ok := c.was[name]; ok {
			err = cmp.Or(err, c.write(name, was))
		} else {
			_ = c.remove(name) // it may never have been made
		}
	}
	return err
}

// setBootLines does now what would otherwise take a second boot.
func (c *Card) setBootLines(config payload.Config) error {
	lines, err := config.BootLines()
	if err != nil {
		return err
	}
	text := install.WithBootLines(c.text(configFile), "", lines)
	if len(lines) == 0 && text != c.text(configFile) {
		c.note("the card was set up for a board, and this run takes that out: to keep it, add BOARD=NAME or --board again")
	}
	c.set(configFile, text)
	overlays, _ := c.list("overlays") // with no such folder, it has none
	for _, name := range install.Overlays(lines) {
		if !matches(overlays, strings.ToLower(name)+".dtbo") {
			c.note("%s", install.LacksOverlay(name, "/boot/firmware/overlays/"+name+".dtbo"))
		}
	}
	return nil
}
