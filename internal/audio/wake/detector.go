package wake

import (
	"slices"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/wake/internal/frontend"
	"example.com/peep/internal/audio/wake/internal/tflite"
)

// refractory is how many samples must pass between two hits.
const refractory = audio.SpeechRate * 6 / 5

// Hit is one utterance of a wake word.
type Hit struct {
	Word   string  // the model's name
	Score  float64 // its probability, averaged over the manifest's window
	Sample int64   // how many samples had been heard when it fired
}

// Detector listens for several wake words through one front-end.
type Detector struct {
	frontend  *frontend.Frontend
	listeners []listener
	heard     int64 // samples since the reset
	deafUntil int64
}

// NewDetector listens for the models' words. Sensitivity runs from 0 to 1: at
// 0.5 each model has its manifest's cutoff, and above that it wakes more easily.
func NewDetector(sensitivity float64, models ...*Model) *Detector {
	d := &Detector{frontend: frontend.New()}
	for _, m := range models {
		d.listeners = append(d.listeners, listener{
			model: m, machine: m.program.NewMachine(),
			cutoff: cutoffAt(sensitivity, m.cutoff), recent: make([]float64, m.window),
		})
	}
	return d
}

// cutoffAt runs in two straight lines: from 0.99, which a model can still
// exceed, through the manifest's cutoff, to half of that.
func cutoffAt(sensitivity, cutoff float64) float64 {
	switch {
	case sensitivity < 0.5:
		return cutoff + max(0.99-cutoff, 0)*min(1-2*sensitivity, 1)
	case sensitivity > 0.5:
		return cutoff * max(1.5-sensitivity, 0.5)
	}
	return cutoff
}

// Reset forgets all that was heard.
func (d *Detector) Reset() {
	d.frontend.Reset()
	d.heard, d.deafUntil = 0, 0
	for i := range d.listeners {
		d.listeners[i].reset()
	}
}

// Feed listens to all of samples, which are 16 kHz mono, and allocates nothing.
// It returns the first hit among them. Hits are at least 1.2 s apart, so a
// shorter chunk never holds a second one.
func (d *Detector) Feed(samples []int16) (first Hit, found bool) {
	for len(samples) > 0 {
		frame, taken := d.frontend.Next(samples)
		samples = samples[taken:]
		d.heard += int64(taken)
		if frame == nil {
			break
		}
		for i := range d.listeners {
			l := &d.listeners[i]
			if !l.hear(frame) || d.heard < d.deafUntil {
				continue
			}
			d.deafUntil = d.heard + refractory
			if !found {
				first, found = Hit{l.model.name, l.score, d.heard}, true
			}
		}
	}
	return first, found
}

// Scores tells how near each model is to waking just now. It wakes on passing its cutoff.
func (d *Detector) Scores(each func(word string, score, cutoff float64)) {
	for _, l := range d.listeners {
		each(l.model.name, l.score, l.cutoff)
	}
}

// Scan finds the hits in one recording, from a fresh state and with silence
// round it. Sample counts from the recording's start, and may lie past its end.
func Scan(d *Detector, samples []int16) []Hit {
	// A whole number of strides, so that the silence does not shift the frames.
	silence := make([]int16, 96*frontend.Step)
	var hits []Hit
	d.Reset()
	for _, part := range [][]int16{silence, samples, silence} {
		for chunk := range slices.Chunk(part, refractory) {
			if hit, ok := d.Feed(chunk); ok {
				hit.Sample = max(hit.Sample-int64(len(silence)), 0)
				hits = append(hits, hit)
			}
		}
	}
	return hits
}

// listener is the state of one model on one stream.
type listener struct {
	model   *Model
	machine *tflite.Machine
	cutoff  float64
	rows    int       // of the input, filled so far
	recent  []float64 // the last outputs, oldest first
	runs    int       // up to len(recent)
	score   float64   // their mean, once there are enough
}

func (l *listener) reset() {
	l.machine.Reset()
	l.rows, l.runs, l.score = 0, 0, 0
}

// hear takes a frame, and reports whether the score has just risen past the cutoff.
func (l *listener) hear(frame *frontend.Frame) bool {
	row := l.machine.Input()[l.rows*frontend.Bands:]
	for band, v := range frame {
		row[band] = l.model.quantized[min(v, maxFeature)]
	}
	if l.rows++; l.rows < l.model.program.Rows {
		return false
	}
	l.rows = 0
	l.recent[copy(l.recent, l.recent[1:])] = l.machine.Run()
	if l.runs = min(l.runs+1, len(l.recent)); l.runs < len(l.recent) {
		return false
	}
	before, sum := l.score, 0.0
	for _, p := range l.recent {
		sum += p
	}
	l.score = sum / float64(len(l.recent))
	return before <= l.cutoff && l.score > l.cutoff
}
