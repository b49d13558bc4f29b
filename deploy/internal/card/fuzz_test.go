package card

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"example.com/peep/internal/rig"
)

// FuzzTable holds that an image is taken only if its first partition starts within it.
func FuzzTable(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\x0c\x00\x00\x00\x01\x00\x00\x00\x01"), uint8(1))
	f.Add([]byte("\x00\x00\x00\x00\x0b\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff"), uint8(0))
	draft, err := os.CreateTemp(f.TempDir(), "")
	rig.Check(f, err)
	f.Cleanup(func() { draft.Close() })
	f.Fuzz(func(t *testing.T, entries []byte, sectors uint8) {
		disk := make([]byte, (1+int(sectors))*sector)
		copy(disk[446:], entries)
		copy(disk[510:], "\x55\xaa")
		if start, err := (&Image{draft: draft}).copy(t.Context(), strings.NewReader(string(disk))); err != nil {
			rig.WantError(t, err, ": ")
		} else if start < sector || start > int64(len(disk)) {
			t.Errorf("the partition starts at %d of %d bytes", start, len(disk))
		}
	})
}

// FuzzCloudInit holds that a card's own files are refused, or merged into YAML that can be merged again.
func FuzzCloudInit(f *testing.F) {
	f.Add(stock()[userFile], stock()[networkFile])
	f.Add("#cloud-config\r\nusers: &u [{name: ada}]\r\nbootcmd:\r\n- date # why\r\n", "network: {version: 2, wifis: {wlan0: {access-points: {Hall: {}}}}}")
	f.Fuzz(func(t *testing.T, user, network string) {
		c := &Card{names: []string{userFile, networkFile}, files: map[string][]byte{userFile: []byte(user), networkFile: []byte(network)}}
		s := Settings{WiFi: "Hall", Password: "12345678", Country: "GB", SSHKeys: sshKey}
		if c.Set(s) != nil {
			return
		}
		for _, name := range c.names {
			if err := yaml.Unmarshal(c.files[name], new(yaml.Node)); err != nil {
				t.Fatalf("%v in %s:\n%s", err, name, c.files[name])
			}
		}
		rig.Check(t, c.Set(s))
	})
}
