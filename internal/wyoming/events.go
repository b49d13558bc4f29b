package wyoming

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/peep/audio"
)

// The types of event that peep sends or acts on.
const (
	AudioStart      = "audio-start" // [Audio]
	AudioChunk      = "audio-chunk" // [Audio] and a payload
	AudioStop       = "audio-stop"
	Transcribe      = "transcribe"       // [Model]
	TranscriptChunk = "transcript-chunk" // [Text]
	Transcript      = "transcript"       // [Text]
	Synthesize      = "synthesize"       // [Text]
	Error           = "error"            // [Failure]
)

// Model picks a recogniser. An empty field leaves the choice to the server.
type Model struct {
	Name     string `json:"name,omitempty"`
	Language string `json:"language,omitempty"`
}

// Text is what was heard or is to be said.
type Text struct {
	Text  string `json:"text"`
	Voice Voice  `json:"voice,omitzero"`
}

// Voice picks one of a synthesiser's voices.
type Voice struct {
	Name string `json:"name"`
}

// Failure is the peer's report of an error.
type Failure struct {
	Text string `json:"text"`
	Code string `json:"code,omitempty"`
}

// Error leads with the code, as Piper's text for an unknown voice is only its name.
func (f Failure) Error() string {
	return cmp.Or(strings.Trim(f.Code+": "+f.Text, ": "), "an error with no text")
}

// Audio is the format of the samples in a chunk.
type Audio struct {
	Rate     int `json:"rate"`
	Width    int `json:"width"` // bytes in a sample
	Channels int `json:"channels"`
}

// Format checks a format that the peer stated.
func (a Audio) Format() (audio.Format, error) {
	encoding, ok := map[int]audio.Encoding{1: audio.U8, 2: audio.S16, 3: audio.S24, 4: audio.S32}[a.Width]
	if !ok || a.Rate < 8000 || a.Rate > 192000 || a.Channels < 1 || a.Channels > 8 {
		return audio.Format{}, fmt.Errorf("unusable audio format: %d Hz, %d channels, %d bytes a sample", a.Rate, a.Channels, a.Width)
	}
	return audio.Format{Rate: a.Rate, Channels: a.Channels, Encoding: encoding}, nil
}

// Mono is the format of 16-bit samples on one channel.
func Mono(rate int) Audio { return Audio{Rate: rate, Width: 2, Channels: 1} }

// WriteChunks sends mono samples, between an [AudioStart] and an [AudioStop].
func WriteChunks(w io.Writer, samples []int16, rate int) error {
	const chunkSamples = 2048
	var payload []byte
	for chunk := range slices.Chunk(samples, chunkSamples) {
		payload, _ = binary.Append(payload[:0], binary.LittleEndian, chunk) // cannot fail on []int16
		if err := Write(w, AudioChunk, Mono(rate), payload); err != nil {
			return err
		}
	}
	return nil
}
