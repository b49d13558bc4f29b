package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
)

// The formats that peep takes. They bound every buffer sized from a header.
const (
	minRate     = 4000
	maxRate     = 384000
	maxChannels = 32
)

var le = binary.LittleEndian

func (f Format) check() error {
	switch {
	case f.Rate < minRate || f.Rate > maxRate:
		return fmt.Errorf("a sample rate of %d Hz is not supported: use %d to %d Hz", f.Rate, minRate, maxRate)
	case f.Channels < 1 || f.Channels > maxChannels:
		return fmt.Errorf("%d channels are not supported: use 1 to %d", f.Channels, maxChannels)
	case int(f.Encoding) >= len(encodings):
		return fmt.Errorf("unknown sample encoding %d", f.Encoding)
	}
	return nil
}

// decode reads the sample at the start of b, on the scale of an int16.
func (e Encoding) decode(b []byte) float32 {
	switch e {
	case S16:
		return float32(int16(le.Uint16(b)))
	case S24, S24In32:
		return float32(int32(b[0])<<8|int32(b[1])<<16|int32(b[2])<<24) / (1 << 16)
	case S32:
		return float32(int32(le.Uint32(b))) / (1 << 16)
	case F32:
		return fromFloat(math.Float32frombits(le.Uint32(b)))
	case F64:
		return fromFloat(float32(math.Float64frombits(le.Uint64(b))))
	default:
		return float32(int(b[0])-128) * (1 << 8)
	}
}

// fromFloat keeps NaN and infinities out of the filters, where they would spread.
func fromFloat(v float32) float32 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return max(-1, min(v, 1)) * (1 << 15)
}

// encode stores v, on the scale of an int16, at the start of b.
func (e Encoding) encode(b []byte, v float32) {
	v = clamp(v)
	switch e {
	case S16:
		le.PutUint16(b, uint16(round(v)))
	case S24:
		s := int32(v * (1 << 8))
		b[0], b[1], b[2] = byte(s), byte(s>>8), byte(s>>16)
	case S24In32:
		le.PutUint32(b, uint32(int32(v*(1<<8))))
	case S32:
		le.PutUint32(b, uint32(int32(v*(1<<16))))
	case F32:
		le.PutUint32(b, math.Float32bits(v/(1<<15)))
	case F64:
		le.PutUint64(b, math.Float64bits(float64(v)/(1<<15)))
	default:
		b[0] = byte(round(v)>>8 + 128)
	}
}

func clamp(v float32) float32 {
	switch {
	case v > math.MaxInt16:
		return math.MaxInt16
	case v < math.MinInt16:
		return math.MinInt16
	}
	return v
}

// round gives the nearest int16. The offset makes truncation round down.
func round(v float32) int16 {
	return int16(int32(clamp(v)+(1<<15+0.5)) - 1<<15)
}

func appendSamples(b []byte, samples []int16) []byte {
	for _, s := range samples {
		b = le.AppendUint16(b, uint16(s))
	}
	return b
}

// Clip is a mono source that plays a copy of samples once.
func Clip(samples []int16, rate int) Source {
	return clip{bytes.NewReader(appendSamples(make([]byte, 0, 2*len(samples)), samples)), rate}
}

type clip struct {
	*bytes.Reader
	rate int
}

func (c clip) Format() Format { return Format{Rate: c.rate, Channels: 1, Encoding: S16} }
func (clip) Close() error     { return nil }
