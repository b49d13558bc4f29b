package alsa

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"

	"example.com/peep/audio"
)

// stallLimit is how long a device may move no sound before it counts as dead.
const stallLimit = 2 * time.Second

// OpenMic opens a capture device, at 16 kHz mono s16 if it has that and a
// clock of its own. The card is an id, an index, or empty for the first that works.
func OpenMic(card string, device int) (audio.Source, error) {
	// A long buffer costs a microphone no delay, and rides out a busy SD card.
	return openMic(card, device, preference{
		capture: true, rates: []int{audio.SpeechRate, 48000}, channels: 1, encodings: anyEncoding, periods: 25,
	})
}

// OpenSpeaker opens a playback device, at 48 kHz stereo s16 if it has that. The
// card is an id, an index, or empty for the first that works.
func OpenSpeaker(card string, device int) (audio.Sink, error) {
	// Stereo, because some I2S amplifiers play a mono stream on one side only.
	return openSpeaker(card, device, preference{
		rates: speakerRates, channels: 2, encodings: anyEncoding, periods: 5,
	})
}

// A pcm is an open device. It is non-blocking and in Go's poller, which gives
// it deadlines and lets Close end a Read.
type pcm struct {
	f              *os.File
	card, name     string
	format         audio.Format
	period, buffer int // frames
}

func open(card Card, device int, want preference) (*pcm, error) {
	p := &pcm{card: card.ID, name: fmt.Sprintf("%s alsa:%s,%d", want.role(), card.ID, device)}
	letter := 'p'
	if want.capture {
		letter = 'c'
	}
	var err error
	p.f, err = os.OpenFile(fmt.Sprintf("%s/pcmC%dD%d%c", devices, card.Index, device, letter), os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, explain(p.name, err)
	}
	if err := p.negotiate(want); err != nil {
		p.f.Close()
		return nil, explain(p.name, err)
	}
	return p, nil
}

func (p *pcm) Format() audio.Format { return p.format }

// CardID names the card that was opened.
func (p *pcm) CardID() string { return p.card }

// transfer reads or writes up to a period of whole frames, and restarts a
// stream that an overrun, an underrun or a suspend has stopped.
func (p *pcm) transfer(move func(*os.File, []byte) (int, error), b []byte) (int, error) {
	size := p.format.FrameSize()
	b = b[:min(len(b)/size, p.period)*size]
	_ = p.f.SetDeadline(time.Now().Add(stallLimit)) // on a closed file, move fails too
	for {
		n, err := move(p.f, b)
		if n > 0 || err == nil {
			return n, nil // an error will come again
		}
		// An unplugged card fails in several ways, but always says ENODEV to this.
		restart := ioctl(p.f, ioctlPrepare, nil)
		if gone(restart) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ESTRPIPE) {
			err = restart
		}
		if err != nil {
			return 0, explain(p.name, err)
		}
	}
}

type mic struct {
	*pcm
	frames *bufio.Reader // lets a caller read part of a frame
}

func openMic(card string, device int, want preference) (audio.Source, error) {
	p, err := find(card, device, want)
	if err != nil {
		return nil, err
	}
	return mic{p, bufio.NewReaderSize(frameReader{p}, p.period*p.format.FrameSize())}, nil
}

func (m mic) Read(b []byte) (int, error) { return m.frames.Read(b) }
func (m mic) Close() error               { return m.f.Close() }

type frameReader struct{ *pcm }

func (r frameReader) Read(b []byte) (int, error) { return r.transfer((*os.File).Read, b) }

type speaker struct{ *pcm }

func openSpeaker(card string, device int, want preference) (audio.Sink, error) {
	p, err := find(card, device, want)
	if err != nil {
		return nil, err
	}
	return speaker{p}, nil
}

func (s speaker) Write(b []byte) (n int, err error) {
	if len(b)%s.format.FrameSize() != 0 {
		return 0, fmt.Errorf("%s: %d bytes are not whole frames of %v", s.name, len(b), s.format)
	}
	for n < len(b) && err == nil {
		var more int
		more, err = s.transfer((*os.File).Write, b[n:])
		n += more
	}
	return n, err
}

// Rewind implements [audio.Rewinder]. It leaves the card two periods, and some drivers refuse.
func (s speaker) Rewind(frames int) int {
	n := uint(frames)
	if frames > s.buffer-2*s.period || ioctl(s.f, ioctlRewind, unsafe.Pointer(&n)) != nil {
		return 0
	}
	return int(n)
}

// Close pushes the sound out with silence. The kernel's own drain can damage
// the last frames, and cannot be given a deadline.
func (s speaker) Close() error {
	var silence byte
	if s.format.Encoding == audio.U8 {
		silence = 128
	}
	_, err := s.Write(bytes.Repeat([]byte{silence}, (s.buffer+2*s.period)*s.format.FrameSize()))
	s.f.Close()
	return err
}
