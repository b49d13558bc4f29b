package voice

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/backend"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/board/card"
	"example.com/peep/internal/pause"
)

// soundCheck plays a tone while it listens: by way of the running channels, or
// else with devices of its own.
type soundCheck struct {
	*plugin
	*cli.Exam
	gauge   gauge
	devices *card.Devices
	busy    sync.WaitGroup
	lost    chan error // why a microphone of its own ended
}

func (p *plugin) checkSound(ctx context.Context, e *cli.Exam) {
	mic, speaker := p.askedFor()
	if err := check(mic, speaker); err != nil {
		e.Fail("sound", "%v", err)
		return
	}
	c := &soundCheck{plugin: p, Exam: e, devices: card.New(p.host), lost: make(chan error, 1)}
	defer c.busy.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	words := c.wakeState(ctx)
	hearing, playing := c.startMic(ctx, mic), c.startSpeaker(ctx, speaker)
	var tone sync.WaitGroup
	if playing.Condition == agent.OK {
		tone.Go(func() { playing = c.playTone(ctx, playing.Detail) })
	}
	if hearing.Condition == agent.OK {
		hearing = c.watch(ctx, hearing.Detail)
	}
	if tone.Wait(); playing.Condition == agent.OK && hearing.Condition == agent.OK {
		playing.Detail += c.gauge.toneNote()
	}
	e.Found(partSpeaker, playing.Condition, playing.Detail)
	e.Found(partMic, hearing.Condition, hearing.Detail)
	e.Found(partWake, words.Condition, words.Detail+c.gauge.wakeNote())
}

func faulty(detail string) agent.Health { return agent.Health{Condition: agent.Failed, Detail: detail} }

func (c *soundCheck) wakeState(ctx context.Context) agent.Health {
	if !c.Running {
		if err := c.loadWakeWords(); err != nil {
			return faulty(err.Error())
		}
	}
	return c.health(ctx, partWake)
}

// tryOpen says of a device what its channel would.
func tryOpen[D interface{ Format() audio.Format }](d device, open func(string) (D, error)) (opened D, _ agent.Health) {
	if d.off() {
		return opened, agent.Health{Condition: agent.Off, Detail: "turned off"}
	}
	opened, err := open(d.spec)
	if d.spec == "" && errors.Is(err, backend.ErrNoCard) {
		return opened, agent.Health{Condition: agent.Off, Detail: err.Error()}
	} else if err != nil {
		return opened, faulty(err.Error())
	}
	return opened, agent.Health{Condition: agent.OK, Detail: cmp.Or(d.spec, "the default device") + ", " + opened.Format().String()}
}

func (c *soundCheck) startMic(ctx context.Context, d device) agent.Health {
	if c.muted.Load() && !d.off() {
		return faulty("it is muted, so nothing is heard: unmute it on the page, with the button, or by sending OFF to set/mute")
	}
	if c.Running {
		c.tap.Store(&c.gauge)
		context.AfterFunc(ctx, func() { c.tap.CompareAndSwap(&c.gauge, nil) })
		return c.health(ctx, partMic)
	}
	mic, state := tryOpen(d, c.devices.Mic)
	if state.Condition != agent.OK {
		return state
	}
	c.busy.Go(func() { <-ctx.Done(); mic.Close() })
	samples, err := audio.NewReader(mic, audio.SpeechRate, c.config.Channel)
	if err != nil {
		return faulty("voice.channel: " + err.Error())
	}
	c.busy.Go(func() {
		words := c.words.Load()
		for frame := make([]int16, vad.Frame); ; c.gauge.hear(frame, words) {
			if _, err := samples.Read(frame); err != nil {
				c.lost <- err
				return
			}
			if words != nil {
				words.detector.Feed(frame)
			}
		}
	})
	return state
}

func (c *soundCheck) startSpeaker(ctx context.Context, d device) agent.Health {
	if c.Running {
		return c.health(ctx, partSpeaker)
	}
	speaker, state := tryOpen(d, c.devices.Speaker)
	if state.Condition == agent.OK {
		c.busy.Go(func() {
			defer speaker.Close()
			_ = c.mouth.mixer.Run(ctx, speaker) // the tone meets the same fault
		})
	}
	return state
}

func (c *soundCheck) playTone(ctx context.Context, name string) agent.Health {
	if c.mouth.mixer.Volume() == 0 {
		return faulty("the volume is 0: raise it with `peep ask /volume level=80`")
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	select {
	case <-c.mouth.mixer.Ready():
	case <-ctx.Done():
	}
	if err := c.mouth.mixer.Play(ctx, cue{toneHz, toneHz, 400 * time.Millisecond, 0.3}.sound()); err != nil {
		return faulty(name + " did not take the tone (" + err.Error() + "): reconnect it, or check its overlay in config.txt")
	}
	return agent.Health{Condition: agent.OK, Detail: name + ": played two beeps"}
}

// watch shows the meter until the time is up, or a file has ended.
func (c *soundCheck) watch(ctx context.Context, name string) agent.Health {
	ctx, cancel := context.WithTimeout(ctx, c.Linger)
	defer cancel()
	for len(c.lost) == 0 && pause.For(ctx, 100*time.Millisecond) {
		c.Show(c.gauge.meter())
	}
	if len(c.lost) > 0 {
		if err := <-c.lost; !errors.Is(err, io.EOF) {
			return faulty(err.Error())
		}
	}
	condition, detail := c.gauge.verdict()
	return agent.Health{Condition: condition, Detail: name + ": " + detail}
}
