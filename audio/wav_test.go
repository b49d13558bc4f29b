package audio

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"example.com/peep/internal/audio/signal"
)

// patch gives a copy of b with a number written at an offset.
func patch[T uint16 | uint32](b []byte, at int, v T) []byte {
	b = slices.Clone(b)
	if short, ok := any(v).(uint16); ok {
		le.PutUint16(b[at:], short)
	} else {
		le.PutUint32(b[at:], uint32(v))
	}
	return b
}

func sized(wav []byte, size uint32) []byte { return patch(patch(wav, 4, size), 40, size) }

func decode(r io.Reader) ([]int16, error) {
	src, err := DecodeWAV(io.NopCloser(r))
	if err != nil {
		return nil, err
	}
	return drain(src, src.Format().Rate, 0, 100)
}

func TestWAVAsServersSendIt(t *testing.T) {
	// The sound holds "RIFF" and ends in "R", which must not pass for headers.
	sound := append(signal.Noise(3000), 'R'|'I'<<8, 'F'|'F'<<8, 1, 2, 3, 4, 5, 'R'<<8)
	whole, a, b := EncodeWAV(sound, 24000), EncodeWAV(sound[:999], 24000), EncodeWAV(sound[999:], 24000)
	list := []byte("LIST\x05\x00\x00\x00INFOx\x00")
	for name, stream := range map[string][]byte{
		"real size":             whole,
		"size 0xFFFFFFFF":       sized(whole, 0xFFFFFFFF),
		"size 0x7FFFFFFF":       sized(whole, 0x7FFFFFFF),
		"size 2,000,000,000":    sized(whole, 2_000_000_000),
		"size 0":                sized(whole, 0),
		"odd chunk before fmt":  slices.Concat(whole[:12], list, whole[12:]),
		"odd chunk before data": slices.Concat(whole[:36], list, whole[36:]),
		"metadata after":        slices.Concat(whole, list),
		"a header a chunk":      slices.Concat(a, list, EncodeWAV(nil, 24000), b),
		"unsized headers":       slices.Concat(sized(a, 0xFFFFFFFF), sized(b, 0xFFFFFFFF)),
		"half a sample after":   append(sized(whole, 0), 7),
	} {
		for _, split := range []func(io.Reader) io.Reader{iotest.DataErrReader, iotest.OneByteReader} {
			if got, err := decode(split(bytes.NewReader(stream))); err != nil || !slices.Equal(got, sound) {
				t.Errorf("%s: got %d of %d samples, %v", name, len(got), len(sound), err)
			}
		}
	}
}

func TestWAVIsGivenAsItArrives(t *testing.T) {
	waiting := errors.New("waited for the server")
	for _, size := range []uint32{0xFFFFFFFF, 1000} {
		start := sized(EncodeWAV([]int16{1, 2}, 24000), size)
		src, err := DecodeWAV(io.NopCloser(io.MultiReader(bytes.NewReader(start), iotest.ErrReader(waiting))))
		check(t, err)
		if n, err := src.Read(make([]byte, 100)); n != 4 || err != nil {
			t.Errorf("size %d: got %d bytes, %v", size, n, err)
		}
	}
}

func TestBadWAV(t *testing.T) {
	good := EncodeWAV(signal.Noise(100), 16000)
	for want, stream := range map[string][]byte{
		`starts with "{\"error\":`: []byte(`{"error":"no such voice"}`),
		"encoding 0x55":            patch(good, 20, uint16(0x55)),
		"with 0 bits":              patch(good, 34, uint16(0)),
		"0 channels":               patch(good, 22, uint16(0)),
		"33 channels":              patch(good, 22, uint16(33)),
		"1000000 Hz":               patch(good, 24, uint32(1e6)),
		"header is damaged":        patch(good, 16, uint32(3)),
		"over 16 MiB":              patch(good, 16, uint32(0xFFFFFFFF)),
		"no format":                slices.Concat(good[:12], good[36:]),
		"changes from 16000 Hz":    slices.Concat(good, EncodeWAV(nil, 8000)),
	} {
		_, err := decode(bytes.NewReader(stream))
		wantError(t, err, want)
	}
	for n := range good {
		_, err := decode(bytes.NewReader(good[:n]))
		wantError(t, err, "truncated")
	}
	// This is how net/http reports a connection that dropped.
	_, err := decode(io.MultiReader(bytes.NewReader(sized(good, 0)), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantError(t, err, "truncated")
}

func TestDecodeWAVOwnsItsStream(t *testing.T) {
	for _, stream := range [][]byte{EncodeWAV(nil, 16000), []byte("not a sound at all")} {
		r, w := io.Pipe()
		closed := make(chan error)
		go func() {
			_, _ = w.Write(stream)
			_, err := w.Write([]byte{0})
			closed <- err
		}()
		if src, err := DecodeWAV(r); err == nil {
			check(t, src.Close())
		}
		if err := <-closed; !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%q: the server's write gave %v", stream, err)
		}
	}
}
