package oggopus

import (
	"bytes"
	"encoding/binary"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
)

// FuzzDecode mends the checksums, or no change would get past them, and goes round the recover.
func FuzzDecode(f *testing.F) {
	for _, options := range []string{"--bitrate 8", "--bitrate 48 --framesize 10"} {
		_, file := encode(f, "trim 1 0.1", options+" --padding 0")
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		rig.Frugal(t, len(file))
		if samples, err := decode(summed(file), time.Second); err != nil {
			rig.WantError(t, err, "the recording is")
		} else if len(samples) > audio.SpeechRate+longestPacket {
			t.Errorf("%d samples passed a limit of a second", len(samples))
		}
	})
}

// summed gives each page the checksum of RFC 3533.
func summed(file []byte) []byte {
	const magic, field = "OggS", 22 - len("OggS")
	parts := bytes.Split(bytes.Clone(file), []byte(magic))
	for _, page := range parts[1:] {
		if len(page) < field+4 {
			continue
		}
		clear(page[field : field+4])
		var sum uint32
		for _, b := range append([]byte(magic), page...) {
			sum ^= uint32(b) << 24
			for range 8 {
				sum = sum<<1 ^ sum>>31*0x04c11db7
			}
		}
		binary.LittleEndian.PutUint32(page[field:], sum)
	}
	return bytes.Join(parts, []byte(magic))
}
