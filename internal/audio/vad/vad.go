// Package vad finds where a spoken command ends.
//
// A [Detector] takes 16 kHz mono sound a [Frame] at a time, keeps none of the
// caller's buffer, and allocates nothing. Speech is sound that has a pitch, which
// clatter lacks, and that stands out from the room as the wake word did, which
// distant voices do not.
package vad

import (
	"math"
	"slices"
	"time"
)

// Frame is the number of samples that a Detector takes at a time: 10 ms.
const Frame = 160

const frameTime = 10 * time.Millisecond

// Times, in frames.
const (
	patience = 500  // for the command to start
	longest  = 1500 // command
	onset    = 10   // of voice that start it; those as strong as the wake word count double
	tail     = 25   // after a vowel, in which any sound may be a consonant
	reach    = 50   // after a vowel, in which a softer or a hoarse one is still the talker's
	memory   = 150  // over which the quietest moment is the room's noise floor

	lull      = 18  // of silence, after which the command may have ended
	pause     = 90  // after which it has
	masked    = 20  // that noise adds to both at most, since it hides soft syllables
	lingering = 80  // that an unfinished sentence adds
	grace     = 35  // that a sound adds which may be the start of a word
	dominance = 130 // that may pass, beyond a pause, with only voices softer than the talker's
)

// Levels, in decibels.
const (
	audible     = 6    // over the floor: anything less is the room
	distinct    = 17   // over the floor: enough, however loud the talker was
	unmasked    = 33   // over the floor: the room hides nothing of such a talker
	apart       = 3    // over a television's loudest: not the television
	strong      = 5    // under the wake word's peak: as good as that
	startMargin = 8    // under the wake word's peak: a command starts within this
	softMargin  = 13   // or within this, if it lasts and is louder than other voices
	holdMargin  = 10   // under the command's peak: it goes on within this
	murmur      = 18   // under that: within this, it may be the talker trailing off
	thin        = 18   // under a sound's level: with less bass than this, it is no voice
	faint       = 30   // under either: too little, however quiet the room is
	forget      = 0.04 // each idle frame, of the last talker's level
	fullScale   = 90.3 // over one step of a sample
)

// State is how far an utterance has come. Ended and NoSpeech last until the next Begin.
type State uint8

// The states.
const (
	Waiting  State = iota // nobody has spoken yet
	Speaking              // the command is under way
	Ended                 // the talker has paused for long enough, or 15 s since its first
	NoSpeech              // nobody spoke within 5 s
)

func (s State) String() string {
	return [...]string{"waiting", "speaking", "ended", "no speech"}[s]
}

// Detector follows one microphone. It is not safe for concurrent use.
type Detector struct {
	band   band
	levels [memory]float64 // a ring
	next   int
	floor  float64 // the least of them
	talker float64 // the level of the loudest recent vowel
	peak   float64 // the same, of the last utterance and its wake word
	voices voices
	rival  float64 // the loudest of them at Begin, if they are not the talker's
	echo   Echo

	extra int // frames by which a pause may be longer than usual

	state  State
	now    int // frames since Begin, as are the rest but the last
	deaf   int
	start  int
	vowel  int     // the last one
	sound  int     // the last of the command
	doubt  int     // the last that may have been
	stress int     // the last vowel that only the talker can have made
	stir   int     // the last sound of any kind
	linger int     // the sound after which Linger was called
	score  float64 // rises to onset
}

// New returns a Detector that knows nothing of the room yet.
func New() *Detector {
	d := &Detector{band: newBand()}
	for i := range d.levels {
		d.levels[i] = math.Inf(1) // unheard, so never the quietest
	}
	return d
}

// AllowPause lets the talker be silent for longer than 0.9 s, as a child needs.
// The wait for a first word grows by three times the difference, and the longest
// command by ten times.
func (d *Detector) AllowPause(silence time.Duration) { d.extra = max(int(silence/frameTime)-pause, 0) }

// Echo is what an echo canceller made of a frame.
type Echo uint8

// What a frame held.
const (
	NoEcho   Echo = iota
	OnlyEcho      // so what is left of it is no speech
	SomeEcho      // and something else
)

// Expect says what the frames from now on hold. A canceller also takes some of
// the room's noise out with the echo, so those frames do not lower the floor.
func (d *Detector) Expect(e Echo) { d.echo = e }

// Observe takes a frame from outside an utterance, to learn the room's noise
// and, from the wake word, the talker's level.
func (d *Detector) Observe(frame []int16) {
	level := d.listen(frame)
	d.talker = max(d.talker-forget, 0)
	if level > max(min(d.talker, d.voices.latest()), d.floor+audible) && d.voiced() {
		d.talker = max(d.talker, level)
		d.voices.hear(level)
	}
	d.voices.tick()
}

// Begin starts an utterance, with [Detector.Ignore].
func (d *Detector) Begin(deaf time.Duration) {
	d.state, d.now, d.score, d.linger, d.peak = Waiting, 0, 0, 0, d.talker
	d.rival = d.voices.behind(d.talker)
	d.Ignore(deaf)
}

// Resume is Begin for an answer with no wake word: it expects the last utterance's talker.
func (d *Detector) Resume(deaf time.Duration) {
	d.talker = d.peak
	d.Begin(deaf)
}

// Ignore says that for a time sound may be a chime or the end of the wake word,
// so it starts a command only if a voice carries on after that time.
func (d *Detector) Ignore(deaf time.Duration) { d.deaf = d.now + int(deaf/frameTime) }

// Linger lets the pause under way last 0.8 s longer, as the sentence is unfinished.
func (d *Detector) Linger() { d.linger = d.sound }

// Levels gives, in dBFS, the loudest vowel of the utterance and its wake word, and the room's noise.
func (d *Detector) Levels() (talker, noise float64) { return d.peak - fullScale, d.floor - fullScale }

// Pause is how long ago the talker may last have been heard, and whether that is
// long enough to guess that the command is over. It means nothing while Waiting.
func (d *Detector) Pause() (length time.Duration, likely bool) {
	return time.Duration(d.now-d.doubt) * frameTime, d.now-d.doubt >= lull+d.hidden()+d.extra
}

// Feed takes the next frame of the utterance.
func (d *Detector) Feed(frame []int16) State {
	d.now++
	switch d.state {
	case Waiting:
		d.await(d.listen(frame))
	case Speaking:
		d.follow(d.listen(frame))
	default:
		d.Observe(frame)
	}
	return d.state
}

func (d *Detector) await(level float64) {
	switch {
	case !d.isVowel(level, softMargin) || d.band.bass() < level-thin:
		d.score = max(d.score-1, 0)
	case level > max(d.talker-strong, d.floor+distinct):
		d.score += 2
	case level > min(d.talker-startMargin, d.enough()):
		d.score++
	case level > d.rival+apart:
		d.score += 0.4
	default:
		d.score = max(d.score-1, 0)
	}
	switch {
	case d.now <= d.deaf+window/hop: // the window still holds sound from that time
		d.score = min(d.score, onset-3)
	case d.score >= onset:
		d.state, d.talker = Speaking, level
		d.start, d.vowel, d.stress, d.sound, d.doubt, d.stir = d.now, d.now, d.now, d.now, d.now, d.now
	case d.now >= patience+3*d.extra:
		d.state = NoSpeech
	}
}

func (d *Detector) follow(level float64) {
	if d.isVowel(level, holdMargin) {
		d.vowel, d.talker, d.peak = d.now, max(d.talker, level), max(d.peak, level)
		if level > d.talker-holdMargin {
			d.stress = d.now
		}
	}
	hiss := d.hisses()
	heard := d.echo != OnlyEcho && (hiss || level > max(d.floor+audible, d.talker-faint))
	loud := level > max(d.talker-murmur, d.enough())
	switch since := d.now - d.vowel; {
	case !heard:
	case since <= tail || since <= reach && (loud || level > d.rival && d.voiced()):
		d.sound, d.doubt = d.now, d.now
	case level > max(d.talker-murmur, d.rival+apart) && d.voiced():
		d.doubt = d.now
	}
	if heard && (hiss || level > d.rival) {
		d.stir = d.now
	}
	limit := pause + d.hidden() + d.extra
	if d.linger == d.sound {
		limit += lingering
	}
	if d.now-d.stir < tail {
		limit += grace
	}
	if d.now-d.sound >= limit || d.now-d.stress >= dominance+limit || d.now-d.start >= longest+10*d.extra {
		d.state = Ended
	}
}

// hidden is for how many frames the room may hide a talker who is still speaking.
func (d *Detector) hidden() int { return int(min(max(2*(unmasked-d.talker+d.floor), 0), masked)) }

// isVowel reports whether the sound at hand is the talker's voice.
func (d *Detector) isVowel(level, margin float64) bool {
	return level > max(d.floor+audible, d.talker-faint, min(d.talker-margin, d.enough())) && d.voiced()
}

// enough is the level of a voice that stands out from the room, however loud the talker was.
func (d *Detector) enough() float64 { return max(d.floor+distinct, d.rival+apart) }

// hisses reports whether there is a sound such as "s", which lies above the band.
func (d *Detector) hisses() bool {
	return d.band.hiss > max(d.band.quietHiss+distinct, d.talker-faint, d.rival)
}

func (d *Detector) voiced() bool { return d.echo != OnlyEcho && d.band.voiced() }

// listen takes in a frame and returns its level.
func (d *Detector) listen(frame []int16) float64 {
	d.band.push(frame)
	level := d.band.level()
	if d.levels[d.next] = level; d.echo != NoEcho {
		d.levels[d.next] = max(level, d.floor)
	}
	d.next, d.floor = (d.next+1)%memory, slices.Min(d.levels[:])
	return level
}
