package voice

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"example.com/peep/audio"
	"example.com/peep/audio/speech"
	"example.com/peep/internal/audio/speechapi"
)

const longestClip = 2 * time.Minute

// Transcribe implements [channels.Speech].
func (p *plugin) Transcribe(ctx context.Context, wav []byte) (string, error) {
	select {
	case p.lent <- struct{}{}:
		defer func() { <-p.lent }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	sound, err := audio.DecodeWAV(io.NopCloser(bytes.NewReader(wav)))
	var samples []int16
	if err == nil {
		samples, err = gather(sound, audio.SpeechRate)
	}
	if err != nil {
		return "", fmt.Errorf("%w: send a 16-bit PCM WAV of at most %.0f minutes", err, longestClip.Minutes())
	}
	text, err := p.recogniser.Transcribe(ctx, samples)
	report(ctx, p.host, partSTT, err)
	return text, err
}

// Synthesise implements [channels.Speech].
func (p *plugin) Synthesise(ctx context.Context, text iter.Seq[string], clip func([]byte, time.Duration) error) error {
	say := func(sentences []string) error {
		for _, s := range sentences {
			wav, length, err := render(ctx, p.mouth.synthesiser, s)
			if report(ctx, p.host, partTTS, err); err == nil {
				err = clip(wav, length)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	var splitter speech.Splitter
	for piece := range text {
		if err := say(splitter.Write(piece)); err != nil {
			return err
		}
	}
	return say(splitter.Flush())
}

// render makes a WAV file of a sentence.
func render(ctx context.Context, from speechapi.Synthesiser, text string) (wav []byte, length time.Duration, _ error) {
	sound, err := from.Speak(ctx, text)
	if err != nil {
		return nil, 0, err
	}
	rate := min(sound.Format().Rate, 24000)
	samples, err := gather(sound, rate)
	return audio.EncodeWAV(samples, rate), time.Duration(len(samples)) * time.Second / time.Duration(rate), err
}

// gather reads a sound to its end, and closes it.
func gather(sound audio.Source, rate int) (samples []int16, _ error) {
	defer sound.Close()
	r, err := audio.NewReader(sound, rate, audio.Downmix)
	for piece := make([]int16, 4096); err == nil; {
		var n int
		n, err = r.Read(piece)
		if samples = append(samples, piece[:n]...); len(samples) > rate*int(longestClip.Seconds()) {
			return nil, errors.New("the sound is too long")
		}
	}
	if errors.Is(err, io.EOF) {
		return samples, nil
	}
	return nil, err
}
