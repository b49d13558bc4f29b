package alsa

import (
	"errors"
	"math"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"example.com/peep/audio"
)

// A preference is what to ask of a device. Whatever it lacks, it gives the nearest it has.
type preference struct {
	capture   bool
	rates     []int // best first
	channels  int
	encodings []audio.Encoding // best first; no others are taken
	periods   int              // of 20 ms, in the kernel's buffer
}

func (p preference) role() string {
	if p.capture {
		return "microphone"
	}
	return "speaker"
}

func (p preference) devices(c Card) []int {
	if p.capture {
		return c.Capture
	}
	return c.Playback
}

var speakerRates = []int{48000, 44100}

// ratesOn is the rates to try on a device with that info. On a shared clock, as
// on an I2S HAT, a microphone at 16 kHz would hold the speaker to that too.
func (p preference) ratesOn(info uint32) []int {
	if info&infoJointDuplex != 0 {
		return slices.Concat(speakerRates, p.rates)
	}
	return p.rates
}

// formatBits has the kernel's SNDRV_PCM_FORMAT number for each encoding.
var formatBits = [...]int{audio.U8: 1, audio.S16: 2, audio.S24In32: 6, audio.S32: 10, audio.F32: 14, audio.S24: 32}

var anyEncoding = []audio.Encoding{audio.S16, audio.S32, audio.S24, audio.S24In32, audio.F32, audio.U8}

var errNoFormat = errors.New("it offers no interleaved PCM format")

// A space is the set of configurations still open to a device. The kernel
// narrows every parameter to fit each choice, or refuses the choice.
type space struct {
	f  *os.File
	hw hwParams
}

func newSpace(f *os.File) *space {
	s := &space{f: f}
	for i := range s.hw.masks {
		s.hw.masks[i] = [8]uint32{math.MaxUint32, math.MaxUint32}
	}
	for i := range s.hw.intervals {
		s.hw.intervals[i].max = math.MaxUint32
	}
	return s
}

// refine moves to hw if the device allows it.
func (s *space) refine(hw hwParams) error {
	hw.rmask = math.MaxUint32
	err := ioctl(s.f, ioctlRefine, unsafe.Pointer(&hw))
	if err == nil {
		s.hw = hw
	}
	return err
}

func (s *space) encodings(list ...audio.Encoding) error {
	var allowed [8]uint32
	for _, e := range list {
		allowed[formatBits[e]/32] |= 1 << (formatBits[e] % 32)
	}
	hw := s.hw
	for i := range allowed {
		hw.masks[maskFormat][i] &= allowed[i]
	}
	return s.refine(hw)
}

func (s *space) between(param int, lo, hi uint32) bool {
	hw := s.hw
	old := hw.intervals[param]
	lo, hi = max(lo, old.min), min(hi, old.max)
	hw.intervals[param] = interval{lo, hi, intervalInteger}
	return lo <= hi && s.refine(hw) == nil
}

func (s *space) exactly(param, v int) bool { return s.between(param, uint32(v), uint32(v)) }

// near takes the least value from v up, or else the greatest.
func (s *space) near(param, v int) {
	if s.between(param, uint32(v), math.MaxUint32) {
		s.exactly(param, s.value(param))
	} else {
		s.exactly(param, int(s.hw.intervals[param].max))
	}
}

func (s *space) value(param int) int { return int(s.hw.intervals[param].min) }

// negotiate settles on a configuration and makes the device ready to start.
func (p *pcm) negotiate(want preference) error {
	s := newSpace(p.f)
	s.hw.masks[maskAccess] = [8]uint32{1 << accessInterleaved}
	if err := s.encodings(want.encodings...); errors.Is(err, syscall.EINVAL) {
		return errNoFormat
	} else if err != nil {
		return err
	}
	if !slices.ContainsFunc(want.ratesOn(s.hw.info), func(rate int) bool { return s.exactly(paramRate, rate) }) {
		s.near(paramRate, want.rates[0])
	}
	s.near(paramChannels, want.channels)
	chosen := slices.IndexFunc(want.encodings, func(e audio.Encoding) bool { return s.encodings(e) == nil })
	if chosen < 0 {
		return errNoFormat
	}
	period := s.value(paramRate) / 50
	s.near(paramPeriodSize, period)
	s.near(paramBufferSize, max(want.periods*period, 2*s.value(paramPeriodSize)))

	s.hw.rmask = math.MaxUint32
	if err := ioctl(p.f, ioctlHWParams, unsafe.Pointer(&s.hw)); err != nil {
		return err
	}
	p.format = audio.Format{Rate: s.value(paramRate), Channels: s.value(paramChannels), Encoding: want.encodings[chosen]}
	p.period, p.buffer = s.value(paramPeriodSize), s.value(paramBufferSize)

	// Capture starts at the first read; playback once the buffer is full, so
	// that it starts with all its slack.
	sw := swParams{periodStep: 1, availMin: 1, startThreshold: uint(p.buffer), stopThreshold: uint(p.buffer)}
	if want.capture {
		sw.startThreshold = 1
	}
	if err := ioctl(p.f, ioctlSWParams, unsafe.Pointer(&sw)); err != nil {
		return err
	}
	return ioctl(p.f, ioctlPrepare, nil)
}
