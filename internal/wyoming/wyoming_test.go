package wyoming

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRead(t *testing.T) {
	for _, tc := range []struct{ name, wire, data, payload string }{
		{"bare", `{"type": "e"}` + "\n", "", ""},
		{"nulls", `{"type":"e","data":null,"data_length":null,"payload_length":null}` + "\r\n", "", ""},
		{"inline data", `{"type":"e","data":{"a":1}}` + "\n", `{"a":1}`, ""},
		{"lengths count bytes", `{"type":"e","version":"1.9.0","data_length":12,"payload_length":2}` + "\n" + `{"a": "好"}` + "\n\x00", `{"a":"好"}`, "\n\x00"},
		{"the block wins", `{"type":"e","data":{"a":1,"b":1},"data_length":7}` + "\n" + `{"b":2}`, `{"a":1,"b":2}`, ""},
		{"long line", `{"type":"e","x":"` + strings.Repeat("x", 20000) + `"}` + "\n", "", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := NewReader(iotest.OneByteReader(strings.NewReader(tc.wire + tc.wire)))
			for range 2 {
				e, err := r.Read()
				if err != nil || e.Type != "e" || string(e.Data) != tc.data || string(e.Payload) != tc.payload {
					t.Fatalf("got %q, %s, %q, %v", e.Type, e.Data, e.Payload, err)
				}
			}
			if _, err := r.Read(); !errors.Is(err, io.EOF) {
				t.Errorf("at the end: %v", err)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for wire, want := range map[string]string{
		"HTTP/1.1 400 Bad Request\r\n":                    "not the Wyoming protocol",
		"{}\n":                                            "not the Wyoming protocol",
		`{"type":"e","data_length":-1}` + "\n":            "the limit is",
		`{"type":"e","data_length":2000000}` + "\n":       "the limit is",
		`{"type":"e","payload_length":2000000000}` + "\n": "the limit is",
		`{"type":"e","data_length":2}` + "\n[]":           "bad Wyoming e event",
		strings.Repeat("x", maxJSON+1):                    "over the limit",
	} {
		if _, err := NewReader(strings.NewReader(wire)).Read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", wire, err, want)
		}
	}
}

func TestWriteAndEveryCut(t *testing.T) {
	var wire bytes.Buffer
	if err := Write(&wire, Synthesize, Text{Text: "é"}, []byte{1, 2}); err != nil {
		t.Fatal(err)
	}
	want := `{"type":"synthesize","data_length":13,"payload_length":2}` + "\n" + `{"text":"é"}` + "\x01\x02"
	if wire.String() != want {
		t.Fatalf("wrote %q, want %q", &wire, want)
	}
	for n := 1; n < len(want); n++ {
		if _, err := NewReader(strings.NewReader(want[:n])).Read(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}
