//go:build malgo

package malgo

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"

	ma "github.com/gen2brain/malgo"

	"example.com/peep/audio"
	"example.com/peep/internal/fanout"
)

const (
	periodMillis  = 20
	devicePeriods = 4

	// stallLimit is how long a device may move no sound before it counts as
	// dead. It leaves a Bluetooth headset time to change profile.
	stallLimit = 5 * time.Second
)

// OpenMic opens the named microphone, or with no name the system's default.
// It keeps the device's own rate and channels, as miniaudio's resampler is linear.
func OpenMic(name string) (audio.Source, error) {
	s := &stream{role: "microphone"}
	if err := s.open(ma.Capture, name, 25); err != nil {
		return nil, err
	}
	return mic{s}, nil
}

// OpenSpeaker opens the named speaker, or with no name the system's default.
func OpenSpeaker(name string) (audio.Sink, error) {
	s := &stream{role: "speaker"}
	if err := s.open(ma.Playback, name, 3); err != nil {
		return nil, err
	}
	return speaker{s}, nil
}

// A stream is a queue between miniaudio's thread, which must never wait, and a caller who does.
type stream struct {
	role   string
	sys    system
	device *ma.Device
	format audio.Format

	mu    sync.Mutex
	queue bytes.Buffer
	limit int // bytes in the queue

	moved   chan struct{}
	timer   *time.Timer
	closed  chan struct{}
	closing sync.Once
}

func (s *stream) open(kind ma.DeviceType, name string, queuePeriods int) (err error) {
	if s.sys, err = connect(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			s.sys.close()
		}
	}()
	id, err := s.sys.find(kind, name) // with no name, this shows that there is some device
	if err != nil && name == "" {
		return fmt.Errorf("%w to be the %s: plug one in", ErrNoDevice, s.role)
	} else if err != nil {
		return err
	}
	sub := ma.SubConfig{Format: ma.FormatS16}
	if name != "" {
		var pin runtime.Pinner
		pin.Pin(id)
		defer pin.Unpin()
		sub.DeviceID = unsafe.Pointer(id)
	}
	config := ma.DefaultDeviceConfig(kind)
	config.Capture, config.Playback = sub, sub
	config.PeriodSizeInMilliseconds, config.Periods = periodMillis, devicePeriods
	config.Alsa.NoMMap = 1
	if s.device, err = ma.InitDevice(s.sys.Context, config, ma.DeviceCallbacks{Data: s.exchange}); err != nil {
		return s.openError(name, err)
	}
	channels := s.device.PlaybackChannels()
	if kind == ma.Capture {
		channels = s.device.CaptureChannels()
	}
	s.format = audio.Format{Rate: int(s.device.SampleRate()), Channels: int(channels), Encoding: audio.S16}
	s.limit = s.periods(queuePeriods)
	s.queue.Grow(2 * s.limit) // with this much it slides and never grows
	s.moved, s.closed, s.timer = make(chan struct{}, 1), make(chan struct{}), time.NewTimer(stallLimit)
	if err := s.device.Start(); err != nil {
		s.device.Uninit()
		return s.openError(name, err)
	}
	return nil
}

func (s *stream) openError(name string, err error) error {
	return fmt.Errorf("malgo cannot open the %s %s (%w): allow peep to use it, or choose another from `peep audio devices`",
		cmp.Or(name, "default"), s.role, err)
}

func (s *stream) Format() audio.Format { return s.format }

// periods is the size of n periods in bytes.
func (s *stream) periods(n int) int {
	return n * s.format.Rate * periodMillis / 1000 * s.format.FrameSize()
}

// exchange runs on miniaudio's thread. out arrives silent, so a late writer
// leaves a gap; a late reader loses the newest sound.
func (s *stream) exchange(out, in []byte, _ uint32) {
	s.mu.Lock()
	copy(out, s.queue.Next(len(out)))
	if s.queue.Len()+len(in) <= s.limit {
		s.queue.Write(in)
	}
	s.mu.Unlock()
	fanout.Nudge(s.moved)
}

// wait returns when the device has moved more sound.
func (s *stream) wait() error {
	s.timer.Reset(stallLimit)
	select {
	case <-s.moved:
		return nil
	case <-s.closed:
		return os.ErrClosed
	case <-s.timer.C:
		return fmt.Errorf("the %s moved no sound for %v: check that it is plugged in", s.role, stallLimit)
	}
}

func (s *stream) Close() error {
	s.closing.Do(func() {
		close(s.closed)
		s.device.Uninit()
		s.sys.close()
	})
	return nil
}

type mic struct{ *stream }

func (m mic) Read(p []byte) (int, error) {
	for {
		m.mu.Lock()
		n := copy(p, m.queue.Next(len(p)))
		m.mu.Unlock()
		if n > 0 || len(p) == 0 {
			return n, nil
		}
		if err := m.wait(); err != nil {
			return 0, err
		}
	}
}

type speaker struct{ *stream }

func (s speaker) Write(p []byte) (n int, err error) {
	for err == nil {
		s.mu.Lock()
		more, _ := s.queue.Write(p[n:min(len(p), n+s.limit-s.queue.Len())])
		s.mu.Unlock()
		if n += more; n == len(p) {
			break
		}
		err = s.wait()
	}
	return n, err
}

// Close pushes the sound through the queue and the device with silence.
func (s speaker) Close() error {
	defer s.stream.Close()
	_, err := s.Write(make([]byte, s.limit+s.periods(devicePeriods+2)))
	return err
}
