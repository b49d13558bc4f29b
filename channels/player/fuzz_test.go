package player

import (
	"strings"
	"testing"

	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
)

// FuzzPlaylist holds that a playlist is refused with a fix, or gives only web addresses.
func FuzzPlaylist(f *testing.F) {
	f.Add("\ufeff[playlist]\r\nFile1 = http://radio.example/a?b=c\r\nTitle1=Jazz\r\n")
	f.Add("#EXTM3U\n#EXTINF:-1,Jazz\nHTTPS://radio.example:8000/\nfile:///etc/passwd\n")
	f.Add("#EXTM3U\n#EXT-X-VERSION:3\n")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		entries, err := readPlaylist(strings.NewReader(text))
		if len(entries) == 0 {
			rig.WantError(t, err, ": give ")
		}
		for _, entry := range entries {
			if _, ok := remote.WebURL(entry); !ok || strings.ContainsAny(entry, "\r\n") {
				t.Errorf("it took %q", entry)
			}
		}
	})
}
