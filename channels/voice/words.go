package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/audio/wake"
)

const (
	defaultSensitivity = 0.5
	maxWakeWords       = 8
)

// wakeWords are the models that are listened for.
type wakeWords struct {
	detector *wake.Detector
	stop     *wake.Detector    // nil if there is no stop word
	own      *wake.Detector    // of them all, for what the speaker plays; a near miss is a hit
	phrases  map[string]string // of a model → "Okay Nabu"
	names    map[string]string // → its last word, "nabu"
	waking   map[string]string // phrases, but for the stop word
}

func wakeFolder(home string) string { return filepath.Join(home, "wake") }

// loadModel takes a name, or the path of a manifest, which may be relative to base.
func loadModel(home, base, word string) (*wake.Model, error) {
	if strings.EqualFold(filepath.Ext(word), ".json") || strings.ContainsAny(word, `/\`) {
		if !filepath.IsAbs(word) {
			word = filepath.Join(base, word)
		}
		return wake.Load(word)
	}
	name := modelName(word)
	model, err := wake.Load(filepath.Join(wakeFolder(home), name+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the wake word %q is not installed: run `peep wake get %s`", word, name)
	}
	return model, err
}

// modelName also takes a name as it is said: "Hey Jarvis".
func modelName(word string) string { return strings.Join(strings.Fields(strings.ToLower(word)), "_") }

// installed are the known wake words in the home folder.
func installed(home string) []string {
	return slices.DeleteFunc(wake.Names(), func(name string) bool { return !has(home, name) })
}

func has(home, name string) bool {
	_, err := os.Stat(filepath.Join(wakeFolder(home), name+".json"))
	return err == nil
}

// stopWord is a list of one, or of none.
func (p *plugin) stopWord() []string {
	if word := p.config.Stop; strings.EqualFold(word, "off") || word == "" && !has(p.host.Device.Home, wake.Stop) {
		return nil
	}
	return []string{cmp.Or(p.config.Stop, wake.Stop)}
}

// loadWakeWords listens for those that load, and says what is wrong with the rest.
func (p *plugin) loadWakeWords() (failed error) {
	home, wanted := p.host.Device.Home, p.config.Wake
	if wanted == nil {
		wanted = installed(home)
	}
	if len(wanted) > maxWakeWords {
		return fmt.Errorf("voice.wake has %d words: keep at most %d", len(wanted), maxWakeWords)
	}
	var models, stops []*wake.Model
	var phrases []string
	stop := p.stopWord()
	words := &wakeWords{phrases: map[string]string{}, names: map[string]string{}, waking: map[string]string{}}
	for i, word := range slices.Concat(wanted, stop) {
		model, err := loadModel(home, home, word)
		if err != nil {
			failed = err
			continue
		}
		phrase := model.Phrase()
		words.phrases[model.Name()] = phrase
		words.names[model.Name()] = strings.ToLower(phrase[strings.LastIndex(phrase, " ")+1:])
		if i >= len(wanted) || model.Name() == wake.Stop { // that one would wake on anything
			stops = []*wake.Model{model}
		} else {
			models, phrases = append(models, model), append(phrases, phrase)
			words.waking[model.Name()] = phrase
		}
	}
	if now := p.words.Load(); len(words.names) > 0 && (now == nil || len(now.names) < len(words.names)) {
		words.detector = wake.NewDetector(p.config.Sensitivity, models...)
		if words.own = wake.NewDetector(1, slices.Concat(models, stops)...); stops != nil {
			words.stop = wake.NewDetector(defaultSensitivity, stops...)
		}
		p.words.Store(words)
	}
	if failed == nil && len(models) == 0 {
		p.host.Report(partWake, agent.Off, "no wake word, so press Enter to talk; `peep wake get "+wake.Default+"` installs one")
	} else if failed == nil {
		detail := "say " + strings.Join(phrases, " or ")
		if stops == nil && p.config.Stop == "" {
			detail += "; `peep wake get stop` lets that word interrupt"
		}
		p.host.Report(partWake, agent.OK, detail)
	}
	return failed
}

func (p *plugin) reloadWakeWords(context.Context) error { return p.loadWakeWords() }

// waking is the [aloud.Words] service.
func (p *plugin) waking() map[string]string {
	if words := p.words.Load(); words != nil {
		return words.waking
	}
	return nil
}
