package backend

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/audio"
)

const (
	recordRate  = 24000
	recordLimit = 1 << 30 // bytes of sound

	// A writer later than this has left a gap, as it would on a real speaker.
	recordSlack = 250 * time.Millisecond
)

// A track is a file's place on the timeline. It outlives the open file, so
// that a part that restarts neither hears a question twice nor wipes a recording.
type track struct {
	file   os.FileInfo
	record bool
	pos    atomic.Int64 // bytes of sound so far
}

// track finds the file at path on the timeline, or puts it there.
func (d *Devices) track(path string, record bool) (*track, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.tracks {
		if !os.SameFile(t.file, info) {
			continue
		}
		if t.record != record {
			return nil, fmt.Errorf("%s is both microphone and speaker: record to another file", path)
		}
		return t, nil
	}
	if d.tracks == nil {
		d.zero = time.Now()
	}
	t := &track{file: info, record: record}
	d.tracks = append(d.tracks, t)
	return t, nil
}

// A pacer ties bytes of sound to time. It counts from zero and not from the
// last call, so that lateness never adds up.
type pacer struct {
	*track
	format audio.Format
	zero   time.Time
	timer  *time.Timer
	closed chan struct{}
	stop   func()
}

func (d *Devices) pacer(t *track, f audio.Format) pacer {
	closed := make(chan struct{})
	return pacer{t, f, d.zero, time.NewTimer(0), closed, sync.OnceFunc(func() { close(closed) })}
}

func (p pacer) Format() audio.Format { return p.format }

// due is when the sound so far has played.
func (p pacer) due() time.Time {
	frames := p.pos.Load() / int64(p.format.FrameSize())
	return p.zero.Add(time.Duration(frames) * time.Second / time.Duration(p.format.Rate))
}

// advance counts n more bytes and waits until they have played.
func (p pacer) advance(n int) error {
	p.pos.Add(int64(n))
	p.timer.Reset(time.Until(p.due()))
	select {
	case <-p.timer.C:
		return nil
	case <-p.closed:
		return os.ErrClosed
	}
}

type fileMic struct {
	pacer
	src audio.Source
}

func (d *Devices) fileMic(path string) (audio.Source, error) {
	src, err := audio.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := d.track(path, false)
	if err == nil {
		t.pos.Add(-t.pos.Load() % int64(src.Format().FrameSize())) // back to the start of a frame
		_, err = io.CopyN(io.Discard, src, t.pos.Load())
	}
	if err != nil {
		src.Close()
		return nil, err
	}
	return fileMic{d.pacer(t, src.Format()), src}, nil
}

// Read gives up to 20 ms, once a real microphone would have heard it.
func (m fileMic) Read(p []byte) (int, error) {
	n, err := m.src.Read(p[:min(len(p), m.format.Rate/50*m.format.FrameSize())])
	if closed := m.advance(n); closed != nil {
		return 0, closed
	}
	return n, err
}

func (m fileMic) Close() error {
	m.stop()
	return m.src.Close()
}

type fileSpeaker struct {
	pacer
	f      *os.File
	header []byte
}

func (d *Devices) fileSpeaker(path string) (audio.Sink, error) {
	// No O_TRUNC: the file may turn out to be the microphone's.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, recordError(err)
	}
	t, err := d.track(path, true)
	if err != nil {
		f.Close()
		return nil, err
	}
	s := fileSpeaker{d.pacer(t, audio.Format{Rate: recordRate, Channels: 1}), f, audio.EncodeWAV(nil, recordRate)}
	if t.file.Mode().IsRegular() {
		err = s.begin()
	}
	if err != nil {
		f.Close()
		return nil, recordError(err)
	}
	return s, nil
}

// begin drops what the file held before this timeline, and fills it with silence up to now.
func (s fileSpeaker) begin() error {
	if s.pos.Load() == 0 {
		if err := s.f.Truncate(0); err != nil {
			return err
		}
	}
	s.skipToNow()
	if err := s.f.Truncate(int64(len(s.header)) + s.pos.Load()); err != nil {
		return err
	}
	return s.writeHeader(s.pos.Load())
}

// skipToNow leaves a hole in the file, which reads as silence.
func (s fileSpeaker) skipToNow() {
	now := 2 * (time.Since(s.zero).Microseconds() * recordRate / 1e6)
	s.pos.Store(max(s.pos.Load(), min(now, recordLimit)))
}

func (s fileSpeaker) Write(p []byte) (int, error) {
	if time.Since(s.due()) > recordSlack {
		s.skipToNow()
	}
	pos := s.pos.Load()
	end := pos + int64(len(p))
	if end > recordLimit {
		return 0, fmt.Errorf("%s is full at %d GiB: use a sound card for longer runs", s.f.Name(), recordLimit>>30)
	}
	// The header follows the sound, so that it never promises what is not there.
	_, err := s.f.WriteAt(p, int64(len(s.header))+pos)
	if err == nil {
		err = s.writeHeader(end)
	}
	if err != nil {
		return 0, recordError(err)
	}
	return len(p), s.advance(len(p))
}

func (s fileSpeaker) writeHeader(size int64) error {
	binary.LittleEndian.PutUint32(s.header[4:], uint32(len(s.header)-8)+uint32(size))
	binary.LittleEndian.PutUint32(s.header[len(s.header)-4:], uint32(size))
	_, err := s.f.WriteAt(s.header, 0)
	return err
}

func (s fileSpeaker) Close() error {
	s.stop()
	return s.f.Close()
}

func recordError(err error) error {
	if errors.Is(err, os.ErrClosed) {
		return err
	}
	return fmt.Errorf("%w: record to a file in a writable folder with free space", err)
}
