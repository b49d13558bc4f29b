package telegram

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"example.com/peep/agent"
	"example.com/peep/internal/fanout"
	"example.com/peep/tape"
)

const (
	outboxKey  = "out/" // + a serial number: a letter that Telegram has not taken
	maxLetters = 128
)

// letter is one message to send, and its record in the outbox.
type letter struct {
	To      address `json:"to"`
	Cites   int64   `json:"cites,omitempty"`
	Text    string  `json:"text"`
	Session string  `json:"session"` // by which forgetting finds it

	key    string
	stored bool // whole, so the tape has the last word on its text
}

// outbox holds letters in order. They are in memory as well as on the tape, so
// that word of a full disk still gets out.
type outbox struct {
	host  *agent.Host
	ready chan struct{} // has a value when there may be a new letter

	mu    sync.Mutex
	queue []*letter
	next  uint64
}

func (o *outbox) load() (err error) {
	o.ready = make(chan struct{}, 1)
	o.next, err = loadSerial(o.host, outboxKey, func(key string, l *letter) {
		l.key, l.stored, o.queue = key, true, append(o.queue, l)
	})
	return err
}

func (o *outbox) number(letters []*letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range letters {
		l.key, o.next = serialKey(outboxKey, o.next), o.next+1
	}
}

// stage has letters stored by a turn's next commit. After it, call release.
func (o *outbox) stage(t *agent.Turn, letters []*letter) (err error) {
	o.number(letters)
	for _, l := range letters {
		err = errors.Join(err, o.host.Stage(t, l.key, l))
	}
	return err
}

// add stores letters and releases them.
func (o *outbox) add(letters []*letter) {
	o.number(letters)
	var records []tape.Record
	for _, l := range letters {
		value, _ := json.Marshal(l) // numbers and a string
		records = append(records, tape.Record{Space: name, Key: l.key, Value: value})
	}
	o.commit(records)
	o.release(letters)
}

// release lets the sender have letters. If that makes too many, the chat with
// the most loses its oldest: a busy group cannot push out someone's reminder.
func (o *outbox) release(letters []*letter) {
	for _, l := range letters {
		kept, _ := o.onTape(l)
		l.stored = kept == l.Text
	}
	o.mu.Lock()
	o.queue = append(o.queue, letters...)
	var lost []tape.Record
	for len(o.queue) > maxLetters {
		i := oldestOfBusiest(o.queue)
		lost = append(lost, tape.Record{Space: name, Key: o.queue[i].key})
		o.queue = slices.Delete(o.queue, i, i+1)
	}
	o.mu.Unlock()
	if len(lost) > 0 {
		o.host.Log.Warn("the outbox is full, so its oldest messages are dropped: `peep tape log` still has the replies")
		o.commit(lost)
	}
	fanout.Nudge(o.ready)
}

func (o *outbox) onTape(l *letter) (text string, _ error) {
	var kept letter
	err := o.host.Load(l.key, &kept)
	return kept.Text, err
}

// text is a letter's, without what has been forgotten while it waited.
func (o *outbox) text(l *letter) (string, error) {
	if !l.stored {
		return l.Text, nil
	}
	return o.onTape(l)
}

func oldestOfBusiest(queue []*letter) (oldest int) {
	count := map[int64]int{}
	for _, l := range queue {
		count[l.To.Chat]++
	}
	for i, l := range queue {
		if count[l.To.Chat] > count[queue[oldest].To.Chat] {
			oldest = i
		}
	}
	return oldest
}

func (o *outbox) waiting() []*letter {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.queue)
}

func (o *outbox) remove(l *letter) {
	o.mu.Lock()
	o.queue = slices.DeleteFunc(o.queue, func(other *letter) bool { return other == l })
	o.mu.Unlock()
	o.commit([]tape.Record{{Space: name, Key: l.key}})
}

func (o *outbox) commit(records []tape.Record) {
	if len(records) == 0 {
		return
	}
	if err := o.host.Tape().Commit(tape.Batch{Records: records}); err != nil {
		o.host.Log.Warn("the outbox is not stored, so a restart may lose or repeat a message", "err", err)
	}
}
