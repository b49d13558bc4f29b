package player

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"example.com/peep/audio"
	"example.com/peep/channels/player/internal/mp3"
	"example.com/peep/internal/aloud"
)

const (
	pieceSize = 16 << 10
	readAhead = 3 * time.Second / 2 // more than the mixer's
)

// A track is an item that is being decoded. It keeps what the mixer has read
// ahead, so that it goes on from the last sample that was heard.
type track struct {
	format audio.Format
	live   bool // it has no end, and no place to keep
	close  func()
	pieces chan []byte
	err    error // why they ended

	window []byte
	at     int
}

// open gives up when ctx ends, but the track outlasts ctx.
func (w web) open(ctx context.Context, it item) (*track, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	bytes, live, err := w.bytesOf(life, it)
	var sound audio.Source
	if err == nil {
		sound, err = decode(bytes)
	}
	if err != nil {
		end()
		return nil, fmt.Errorf("cannot play %s: %w", it.title, err)
	}
	t := &track{format: sound.Format(), live: live, pieces: make(chan []byte)}
	t.close = func() {
		end()
		for range t.pieces { // until the decoder has let go
		}
	}
	go t.fill(life, sound)
	return t, nil
}

func (w web) bytesOf(ctx context.Context, it item) (_ io.ReadCloser, live bool, _ error) {
	if it.url != "" {
		d, err := w.fetch(ctx, it.url, 0)
		return d, err == nil && (d.isRadio() || it.station && d.length < 0), err
	}
	if info, err := os.Stat(it.path); err == nil && !info.Mode().IsRegular() { // a pipe would never open
		return nil, false, errors.New("it is no file, and has no MP3, FLAC or WAV file in it")
	}
	f, err := os.Open(it.path)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%w: check the path, and that peep's user may read it", e.Err)
	}
	return f, false, err
}

// decode goes by the bytes, since servers call anything audio/mpeg. It closes r if it fails.
func decode(r io.ReadCloser) (sound audio.Source, err error) {
	in := bufio.NewReaderSize(r, pieceSize)
	buffered := struct {
		io.Reader
		io.Closer
	}{in, r}
	if err = mp3.SkipTags(in); err == nil {
		switch magic, _ := in.Peek(4); string(magic) {
		case "RIFF":
			return audio.DecodeWAV(buffered)
		case "fLaC":
			return audio.DecodeFLAC(buffered)
		}
		sound, err = mp3.Decode(in, r)
	}
	if err != nil {
		r.Close()
	}
	if errors.Is(err, mp3.ErrNoFrames) || errors.Is(err, io.EOF) {
		err = errors.New("it is not MP3 (16 to 48 kHz), FLAC or WAV: convert it, or give the station's MP3 address")
	}
	return sound, err
}

func (t *track) fill(ctx context.Context, sound audio.Source) {
	defer close(t.pieces)
	defer sound.Close()
	for t.err == nil {
		piece := make([]byte, pieceSize)
		var n int
		n, t.err = sound.Read(piece)
		select {
		case t.pieces <- piece[:n]:
		case <-ctx.Done():
			t.err = ctx.Err()
		}
	}
}

// play returns nil at the track's end. Otherwise it may be called again, unless broken.
func (t *track) play(ctx context.Context, speaker aloud.Service) (heard time.Duration, broken bool, err error) {
	s := &stretch{track: t, closed: make(chan struct{})}
	heard, err = speaker.Play(ctx, s)
	t.at -= int(min(max(s.read-t.size(heard), 0), int64(t.at)))
	return heard, s.ended && errors.Is(err, t.err), err
}

func (t *track) size(d time.Duration) int64 {
	return int64(d.Seconds()*float64(t.format.Rate)+0.5) * int64(t.format.FrameSize())
}

// A stretch is a track from one pause to the next.
type stretch struct {
	*track
	closed chan struct{}
	read   int64
	ended  bool
}

func (s *stretch) Format() audio.Format { return s.format }

func (s *stretch) Close() error {
	close(s.closed)
	return nil
}

func (s *stretch) Read(p []byte) (int, error) {
	for s.at == len(s.window) {
		select {
		case piece, more := <-s.pieces:
			if s.ended = !more; s.ended {
				return 0, s.err
			}
			if keep := int(s.size(readAhead)); s.at > keep+keep/4 {
				s.window, s.at = append(s.window[:0], s.window[s.at-keep:]...), keep
			}
			s.window = append(s.window, piece...)
		case <-s.closed:
			return 0, io.ErrClosedPipe
		}
	}
	n := copy(p, s.window[s.at:])
	s.at, s.read = s.at+n, s.read+int64(n)
	return n, nil
}
