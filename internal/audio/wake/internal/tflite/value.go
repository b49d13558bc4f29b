package tflite

import (
	"encoding/binary"
	"fmt"
	"math"
)

// value is a tensor that has been checked.
type value struct {
	tensor
	quantization
	place
}

// place is a stretch of a Machine's memory.
type place struct{ at, size int }

func (p place) of(memory []byte) []byte { return memory[p.at:][:p.size] }

// quantization says what an 8-bit element q stands for: (q - zero) * scale.
type quantization struct {
	scale         float64
	zero          int
	lowest, limit int // of q
}

func (q quantization) real(b byte) float64 {
	n := int(b)
	if n > q.limit {
		n -= 256
	}
	return float64(n-q.zero) * q.scale
}

// quantize is the nearest element to x. NaN gives the lowest.
func (q quantization) quantize(x float64) byte {
	if n := math.Round(x/q.scale) + float64(q.zero); n > float64(q.lowest) {
		return byte(int(min(n, float64(q.limit))))
	}
	return byte(q.lowest)
}

// check makes sure of a tensor's type, size and scale. It gives it no place.
func check(t tensor) (value, error) {
	v := value{tensor: t, place: place{size: 1}}
	switch t.kind {
	case kindFloat32, kindInt32:
		v.size = 4
	case kindInt8:
		v.lowest, v.limit = math.MinInt8, math.MaxInt8
	case kindUint8:
		v.limit = math.MaxUint8
	default:
		return v, fmt.Errorf("tensors of %v are not supported", t.kind)
	}
	bytewide := v.size == 1
	for _, n := range t.shape {
		if n < 1 || n > maxMemory/v.size {
			return v, fmt.Errorf("the tensor %v is empty or above the limit of %d KiB", t, maxMemory>>10)
		}
		v.size *= n
	}
	if len(t.data) != 0 && len(t.data) != v.size {
		return v, fmt.Errorf("the tensor %v holds %d bytes, not %d", t, len(t.data), v.size)
	}
	if !bytewide {
		return v, nil
	}
	if len(t.scales) == 0 || len(t.zeros) == 0 {
		return v, fmt.Errorf("the tensor %v has no scale", t)
	}
	scale, zero := floatAt(t.scales, 0), int64(binary.LittleEndian.Uint64(t.zeros))
	if !(scale > 0 && scale <= math.MaxFloat32) || zero < int64(v.lowest) || zero > int64(v.limit) {
		return v, fmt.Errorf("the tensor %v has the scale %g and the zero point %d", t, scale, zero)
	}
	v.scale, v.zero = float64(scale), int(zero)
	return v, nil
}

// like reports whether the same bytes mean the same numbers in v and w.
func (v value) like(w value) bool { return v.kind == w.kind && v.quantization == w.quantization }

func (t tensor) String() string { return fmt.Sprintf("%v %v", t.kind, t.shape) }

func (k kind) String() string {
	switch k {
	case kindFloat32:
		return "float32"
	case kindInt32:
		return "int32"
	case kindUint8:
		return "uint8"
	case kindInt8:
		return "int8"
	}
	return fmt.Sprintf("type %d", uint8(k))
}

func product(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}
