// Package voice is the microphone and the speaker: wake word, chime, recording,
// speech to text, the turn, and the reply spoken while it is still being written.
//
// The microphone's goroutine only ever listens ([ears]), and fills a [recording]
// after a wake word. A [conversation] follows that on a goroutine of its own. At
// each pause it makes a [guess], and the one that proves right goes to the [mouth].
package voice

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/channels"
	"example.com/peep/channels/voice/internal/loopback"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/board/card"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/face"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/limits"
	"example.com/peep/internal/pulse"
)

// The parts in the health list.
const (
	partMic     = "mic"
	partSpeaker = "speaker"
	partWake    = "wake"
	partSTT     = "stt"
	partTTS     = "tts"
	partLatency = "latency"
)

// New returns the plugin.
func New() agent.Plugin {
	return &plugin{
		config: settings{Sensitivity: defaultSensitivity, Echo: true, FollowUp: true, Guess: true, Cue: 3 * time.Second, Ring: 15 * time.Minute},
		press:  make(chan struct{}, 1), lent: make(chan struct{}, 1),
	}
}

type settings struct {
	Wake        []string // names, or paths of manifests
	Stop        string   // the same for the stop word, or "off"
	Sensitivity float64  `range:"0,1"`
	Mic         string
	Channel     int `range:"0,63"` // of a microphone that has several
	Speaker     string
	STT, TTS    server

	Echo     bool          // cancel it
	FollowUp bool          `yaml:"follow_up"`
	Guess    bool          // start on an utterance at its first pause
	Pause    time.Duration `range:"900ms,5s"` // that ends an utterance
	Cue      time.Duration `range:"0s,1m"`    // of waiting, after which a soft one is played
	Ring     time.Duration `range:"0s,24h"`   // the longest that a timer or an alarm does
}

type plugin struct {
	config settings
	flags  struct{ mic, speaker, wakeFrom string }

	host        *agent.Host
	recogniser  speechapi.Recogniser
	mouth       mouth
	servers     []string // that a spoken turn needs
	loopback    *loopback.Line
	music       sounds
	rings       sounds
	striking    sync.Mutex                // held by the ring whose notes sound
	rang        atomic.Pointer[time.Time] // when the last one ended
	turnContext agent.Key[context.Context]
	lenders
	micIsFile bool
	limits    limits.Sound
	tap       atomic.Pointer[gauge]     // while `peep doctor` listens in
	words     atomic.Pointer[wakeWords] // nil while there is no model
	hearing   atomic.Bool               // the microphone is open
	lent      chan struct{}             // full while another channel's sound, which takes megabytes, is recognised
	press     chan struct{}             // asks to listen without the wake word
	muted     atomic.Bool
	setting   sync.Mutex                              // over a change of mute or volume
	interrupt atomic.Pointer[context.CancelCauseFunc] // the latest conversation
	running   atomic.Bool                             // under `peep run`
	alive     context.Context                         // ends when that does
	opening   context.Context                         // lasts while its speaker may be yet to open
	stop      func()
}

func (*plugin) Name() string  { return "voice" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.limits = host, limits.For(host, p.Name(), "room")
	p.alive, p.stop = context.WithCancel(context.Background())
	p.mouth = mouth{host: host, mixer: audio.NewMixer(), floor: make(chan struct{}, 1)}
	p.loopback = new(loopback.Line)
	if sound, _ := agent.Lookup[profile.Sound](host); p.config.Mic == "" && p.flags.mic == "" {
		p.config.Channel = cmp.Or(p.config.Channel, sound.Channel)
	}
	if err := p.connectServers(); err != nil {
		return err
	}
	agent.Provide[channels.Voice](host, p)
	agent.Provide[face.Loudness](host, p.mouth.mixer.Loudness)
	agent.Provide[channels.Speech](host, p)
	agent.Provide[aloud.Service](host, p)
	agent.Provide[jobs.Bell](host, p)
	agent.Provide[aloud.Words](host, p.waking)
	return errors.Join(p.restoreVolume(), p.restoreMute())
}

// askedFor gives the devices that the flags or the config name.
func (p *plugin) askedFor() (mic, speaker device) {
	home := p.host.Device.Home
	return newDevice(partMic, cmp.Or(p.flags.mic, inHome(home, p.config.Mic))),
		newDevice(partSpeaker, cmp.Or(p.flags.speaker, inHome(home, p.config.Speaker)))
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	devices := card.New(p.host)
	mic, speaker := p.askedFor()
	if err := check(mic, speaker); err != nil {
		return nil, err
	}
	openMic := func(spec string) (audio.Source, error) {
		source, err := devices.Mic(spec)
		p.hearing.Store(err == nil) // before the health list says so, and someone presses Enter
		return source, err
	}
	var opened context.CancelFunc
	p.opening, opened = context.WithTimeout(p.alive, speakerStart)
	openSpeaker := func(spec string) (audio.Sink, error) {
		sink, err := devices.Speaker(spec)
		if err == nil {
			makeRoom()
			opened()
		}
		return sink, err
	}
	list := []agent.Channel{
		channel(p.host, mic, openMic, p.listen, func() {}),
		channel(p.host, speaker, openSpeaker, p.play, func() { p.mouth.absent.Store(true); opened() }),
	}
	if mic.file == "" { // a file runs on, unheard, to its end
		list[0] = p.unlessMuted(list[0])
	}
	p.micIsFile = mic.file != ""
	p.running.Store(true)
	if err := p.loadWakeWords(); err != nil {
		if mic.file != "" {
			return nil, err
		}
		// The supervisor tries again, so mending the model needs no restart.
		list = append(list, agent.Channel{Name: partWake, Run: p.reloadWakeWords})
	}
	return list, nil
}

// play runs the speaker. A stop also ends the notices, whose turns outlast it.
func (p *plugin) play(ctx context.Context, speaker audio.Sink) error {
	alive := pulse.Of(p.host, partSpeaker, time.Minute)
	alive.Begin()
	defer alive.End()
	var counts bool
	p.mouth.mixer.Monitor(func(played []int16) {
		alive.Beat()
		// A cue alone is not worth cancelling: that would muffle the words spoken over it.
		if counts = p.mouth.edges.Load()%2 == 1 || p.music.any() || p.rings.any() || counts && !silent(played); !counts {
			clear(played)
		}
		p.loopback.Write(played)
	})
	var keeping sync.WaitGroup
	defer keeping.Wait()
	open, closed := context.WithCancel(ctx)
	defer closed()
	keeping.Go(func() { p.keepPhrases(open) })
	keeping.Go(func() { p.explainCut(open) })
	err := p.mouth.mixer.Run(ctx, speaker)
	if ctx.Err() != nil {
		p.stop()
	}
	return err
}

// Listen implements [channels.Voice]. It stops a ring instead, and with no microphone to listen with, speech too.
func (p *plugin) Listen() error {
	if deaf := p.muted.Load() || !p.hearing.Load(); p.rings.any() || deaf && p.mouth.speaking() {
		p.hush(aloud.ErrStopped)
		return nil
	}
	if p.muted.Load() {
		return errors.New("the microphone is muted: unmute it, or type a message")
	}
	if !p.hearing.Load() {
		return errors.New("there is no microphone to listen with (see `peep status`): type a message instead")
	}
	fanout.Nudge(p.press)
	return nil
}
