package voice

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/safefile"
)

const (
	phraseWait = 5 * time.Second // for the synthesiser, where a fixed phrase can stand in
	settle     = time.Second     // of idleness before phrases are fetched
)

var (
	sayAgain     = phrase.Phrase{EN: "Sorry, could you say that again?", ZH: "抱歉，请再说一遍。"}
	cannotHear   = phrase.Phrase{EN: "Sorry, I can't reach my speech server.", ZH: "抱歉，我连不上语音服务。"}
	cannotAnswer = phrase.Phrase{EN: "Sorry, I can't get an answer right now.", ZH: "抱歉，我现在无法回答。"}
	cannotSpeak  = phrase.Phrase{EN: "Sorry, my voice server is not answering.", ZH: "抱歉，语音合成服务没有响应。"}
	timerRings   = phrase.Phrase{EN: "Your timer is done.", ZH: "计时器时间到了。"}
	alarmRings   = phrase.Phrase{EN: "This is your alarm.", ZH: "闹钟响了。"}
	reminds      = phrase.Phrase{EN: "You have a reminder, which I can't read out right now.", ZH: "你有一条提醒，但我现在读不出来。"}

	fixedPhrases = [...]*phrase.Phrase{&timerRings, &alarmRings, &reminds, &cannotHear, &cannotAnswer, &cannotSpeak, &sayAgain}
)

// ringPhrase is the stand-in for the notice of a job of that kind.
func ringPhrase(kind string) phrase.Phrase {
	switch kind {
	case "timer":
		return timerRings
	case "alarm":
		return alarmRings
	}
	return reminds
}

// phrases keeps the sound of the fixed phrases on the disk. They hold nothing that a user said.
type phrases struct {
	folder string
	voice  string // all that their sound depends on
	wanted chan struct{}
}

func newPhrases(home string, s speechapi.Server) phrases {
	return phrases{filepath.Join(home, "phrases"), fmt.Sprintln(s.URL, s.Name, s.Voice, s.Speed), make(chan struct{}, 1)}
}

func (p phrases) path(text string) string {
	sum := sha256.Sum256([]byte(p.voice + text))
	return filepath.Join(p.folder, fmt.Sprintf("%x.wav", sum[:8]))
}

// open gives nil for a phrase that is missing or damaged.
func (p phrases) open(text string) audio.Source {
	if sound, err := audio.Open(p.path(text)); err == nil {
		return sound
	}
	return nil
}

func (p phrases) has(text string) bool {
	if text == "" {
		return false
	}
	sound := p.open(text)
	return sound != nil && sound.Close() == nil
}

// want asks for the missing phrases. That waits for a sign that the synthesiser
// is in use, since nothing leaves the board unless someone asks.
func (p phrases) want() {
	fanout.Nudge(p.wanted)
}

// keepPhrases ends once they are all on the disk.
func (p *plugin) keepPhrases(ctx context.Context) {
	for {
		select {
		case <-p.mouth.phrases.wanted:
		case <-ctx.Done():
			return
		}
		err := p.mouth.phrases.fill(ctx, p.mouth.synthesiser, p.host.Device.Language, func() {
			for pause.For(ctx, settle) && p.host.Status().Phase != agent.Idle { //nolint:revive // a slow server must not keep a reply waiting
			}
		})
		if err == nil || ctx.Err() != nil {
			return
		}
		p.host.Log.Warn("the fixed phrases are not all kept yet", "err", err)
	}
}

// fill fetches those that are missing, each after a call of wait, and removes another voice's.
func (p phrases) fill(ctx context.Context, from speechapi.Synthesiser, language string, wait func()) error {
	var paths []string
	for _, fixed := range fixedPhrases {
		text := fixed.In(language)
		if paths = append(paths, p.path(text)); p.has(text) {
			continue
		}
		wait()
		wav, _, err := render(ctx, from, text)
		if err == nil {
			err = safefile.Write(p.path(text), wav, 0o644)
		}
		if err != nil {
			return err
		}
	}
	kept, err := os.ReadDir(p.folder)
	for _, file := range kept {
		if path := filepath.Join(p.folder, file.Name()); len(path) == len(paths[0]) && filepath.Ext(path) == ".wav" && !slices.Contains(paths, path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
