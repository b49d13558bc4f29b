package rooms

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

const (
	longestSentence = 15 * time.Second // in case its end is never told
	echoTime        = time.Second      // after a sentence, in which a model may still fire on it
)

// saying warns that a sentence holds wake words, or with none that it is over.
type saying struct {
	Words []string `json:"words"`
}

// noteSaying warns the neighbours that a sentence of this board's might wake.
// As the voice plugin does for itself, it goes by a phrase's last word.
func (p *plugin) noteSaying(sentence string) {
	sentence = strings.ToLower(sentence)
	p.mu.Lock()
	defer p.mu.Unlock()
	words := []string{}
	for _, n := range p.neighbours {
		for _, word := range n.Hears {
			last := word[strings.LastIndex(word, " ")+1:]
			if p.own.Speaks && n.online && last != "" && strings.Contains(sentence, last) && !slices.Contains(words, word) && len(words) < maxWords {
				words = append(words, word)
			}
		}
	}
	if len(words)+len(p.own.saying) > 0 {
		p.own.saying = words
		p.publish(sayingTopic, saying{words})
	}
}

func (n *neighbour) noteSaying(payload []byte, now time.Time) {
	var s saying
	switch {
	case json.Unmarshal(payload, &s) != nil || len(s.Words) > maxWords || !plain(s.Words...):
	case len(s.Words) > 0:
		n.saying, n.said = s.Words, now.Add(longestSentence)
	case n.said.Sub(now) > echoTime:
		n.said = now.Add(echoTime)
	}
}

// isBeingSaid needs the lock.
func (p *plugin) isBeingSaid(word string) bool {
	for _, n := range p.neighbours {
		if n.online && slices.Contains(n.saying, word) && p.now().Before(n.said) {
			return true
		}
	}
	return false
}
