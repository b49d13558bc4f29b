// Package wyoming frames the events of the Wyoming protocol, for either end of
// a connection.
//
// On the wire an [Event] is a line of JSON, then an optional block of JSON data,
// then an optional payload; the line gives the length of both. A [Reader] owns
// the payload of the event that it returns, which is valid until its next Read.
package wyoming

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// The protocol bounds nothing, so these do.
const (
	maxJSON    = 1 << 20 // the line or the data; a list of every Piper voice fits
	maxPayload = 4 << 20 // some servers send a whole sentence as one chunk
)

// Event is one message.
type Event struct {
	Type    string
	Data    json.RawMessage // an object, or nil
	Payload []byte
}

// Decode stores the event's data in v.
func (e Event) Decode(v any) error {
	if e.Data == nil {
		return nil
	}
	if err := json.Unmarshal(e.Data, v); err != nil {
		return fmt.Errorf("bad Wyoming %s event: %w", e.Type, err)
	}
	return nil
}

type header struct {
	Type          string                     `json:"type"`
	Data          map[string]json.RawMessage `json:"data,omitempty"`
	DataLength    int                        `json:"data_length,omitempty"`
	PayloadLength int                        `json:"payload_length,omitempty"`
}

// Write sends one event in one call of w.Write. Data, if not nil, must marshal
// to an object.
func Write(w io.Writer, kind string, data any, payload []byte) error {
	var block []byte
	if data != nil {
		var err error
		if block, err = json.Marshal(data); err != nil {
			return err
		}
	}
	line, err := json.Marshal(header{Type: kind, DataLength: len(block), PayloadLength: len(payload)})
	if err != nil {
		return err
	}
	_, err = w.Write(slices.Concat(line, []byte{'\n'}, block, payload))
	return err
}

// Reader reads events from a stream.
type Reader struct {
	in  *bufio.Reader
	buf []byte
}

// NewReader reads from r, possibly past the last event that it returns.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReader(r)} }

// Read returns the next event. The error is [io.EOF] only if the stream ends
// between two events.
func (r *Reader) Read() (Event, error) {
	h, err := r.header()
	if err != nil {
		return Event{}, err
	}
	size := h.DataLength + h.PayloadLength
	r.buf = slices.Grow(r.buf[:0], size)[:size]
	if _, err := io.ReadFull(r.in, r.buf); err != nil {
		return Event{}, Unexpected(err)
	}
	if h.DataLength > 0 {
		data := map[string]json.RawMessage{}
		maps.Copy(data, h.Data)
		if err := json.Unmarshal(r.buf[:h.DataLength], &data); err != nil { // the block's keys win
			return Event{}, fmt.Errorf("bad Wyoming %s event: %w", h.Type, err)
		}
		h.Data = data
	}
	e := Event{Type: h.Type, Payload: r.buf[h.DataLength:]}
	if h.Data != nil {
		e.Data, err = json.Marshal(h.Data)
	}
	return e, err
}

func (r *Reader) header() (h header, err error) {
	r.buf = r.buf[:0]
	for {
		part, err := r.in.ReadSlice('\n')
		r.buf = append(r.buf, part...)
		if len(r.buf) > maxJSON {
			return h, fmt.Errorf("a Wyoming header is over the limit of %d bytes", maxJSON)
		}
		if err == nil {
			break
		}
		if len(r.buf) == 0 {
			return h, err
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return h, Unexpected(err)
		}
	}
	switch {
	case json.Unmarshal(r.buf, &h) != nil || h.Type == "":
		return h, fmt.Errorf("not the Wyoming protocol: %.40q", r.buf)
	case h.DataLength < 0 || h.DataLength > maxJSON:
		return h, fmt.Errorf("a Wyoming event claims %d bytes of data; the limit is %d", h.DataLength, maxJSON)
	case h.PayloadLength < 0 || h.PayloadLength > maxPayload:
		return h, fmt.Errorf("a Wyoming event claims %d bytes of payload; the limit is %d", h.PayloadLength, maxPayload)
	}
	return h, nil
}

// Unexpected turns [io.EOF] into [io.ErrUnexpectedEOF], for a reader that was
// owed more.
func Unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
