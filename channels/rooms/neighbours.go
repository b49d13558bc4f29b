package rooms

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/order"
)

const (
	maxBoards = 400
	maxName   = 64 // bytes of a board's, a room's, a group's or a wake word's
	maxWords  = 8
	mostNamed = 4 // rooms in a sentence
)

// card is what a board tells the others of itself.
type card struct {
	Room   string   `json:"room"`
	Group  string   `json:"group,omitempty"`
	Hears  []string `json:"hears,omitempty"` // the wake words that it listens for now, in lower case
	Speaks bool     `json:"speaks"`
}

func (c card) valid() bool {
	return strings.TrimSpace(c.Room) != "" && plain(c.Room, c.Group) && len(c.Hears) <= maxWords && plain(c.Hears...)
}

// plain names are safe to show, and to give to a model.
func plain(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
	})
}

// clip makes a name of this board's plain.
func clip(name string) string {
	name = strings.Join(strings.Fields(name), " ")
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}

// neighbour is a board. It has no Room until its card has come.
type neighbour struct {
	card
	name   string
	online bool
	pace   *rate.Limiter // of its claims, takes and sayings

	level   float64 // of its latest claim
	claimed time.Time
	saying  []string // wake words in the sentence that it is speaking
	said    time.Time
}

// spelling makes "the Living Room" and "living-room" the same.
func spelling(room string) string {
	words := strings.FieldsFunc(strings.ToLower(room), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	if len(words) > 1 && words[0] == "the" {
		words = words[1:]
	}
	return strings.Join(words, "")
}

func (n *neighbour) goesBy(to string) bool {
	to = spelling(to)
	return to != "" && (to == spelling(n.Room) || to == spelling(n.name))
}

// describe gives this board's card as it should be now.
func (p *plugin) describe() card {
	c := card{Room: cmp.Or(clip(p.host.Device.Room), p.me), Group: spelling(p.config.Group)}
	status := p.host.Status()
	works := func(part string) bool {
		return slices.ContainsFunc(status.Health, func(h agent.Health) bool { return h.Part == part && h.Condition == agent.OK })
	}
	if words, ok := agent.Lookup[aloud.Words](p.host); ok && works("mic") && !status.Muted {
		for _, phrase := range words() {
			c.Hears = append(c.Hears, wordOf(phrase))
		}
		slices.Sort(c.Hears)
	}
	_, built := agent.Lookup[channels.Voice](p.host)
	c.Speaks = built && works("speaker")
	return c
}

func (p *plugin) refresh() {
	c := p.describe()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !reflect.DeepEqual(c, p.own.card) {
		p.own.card = c
		p.publish(cardTopic, c)
	}
}

// meet takes a board's status or card, which come in either order. It needs the lock.
func (p *plugin) meet(from, topic string, payload []byte) {
	n := p.neighbours[from]
	if from == p.me || n == nil && len(p.neighbours) >= maxBoards {
		return
	} else if n == nil {
		n = &neighbour{name: from, pace: rate.NewLimiter(wakesASecond, wakesAtOnce)}
		p.neighbours[from] = n
	}
	if topic == statusTopic {
		n.online = string(payload) == "online"
	} else if n.card = (card{}); json.Unmarshal(payload, &n.card) != nil || !n.valid() {
		n.card = card{}
	}
	if n.Room == "" && !n.online {
		delete(p.neighbours, from)
	}
	fanout.Nudge(p.moved)
}

// boards are this one and then the others, by room. It needs the lock.
func (p *plugin) boards() []*neighbour {
	all := []*neighbour{&p.own}
	for _, n := range p.neighbours {
		if n.Room != "" {
			all = append(all, n)
		}
	}
	order.By(all[1:], func(a, b *neighbour) int { return cmp.Or(cmp.Compare(a.Room, b.Room), cmp.Compare(a.name, b.name)) })
	return all
}

func (p *plugin) report() {
	p.mu.Lock()
	var online, offline []string
	for _, n := range p.boards()[1:] {
		if n.online {
			online = append(online, n.Room)
		} else {
			offline = append(offline, n.Room)
		}
	}
	connected := p.send != nil
	p.mu.Unlock()

	condition, detail := agent.OK, "with "+few(online)
	if online == nil {
		condition, detail = agent.Off, "no other peep is online"
	}
	if !connected {
		detail = "alone until the broker is connected"
	} else if offline != nil {
		detail += "; offline: " + few(offline)
	}
	p.host.Report(name, condition, detail)
}

// few lists rooms as one would aloud.
func few(rooms []string) string {
	if rooms = slices.Compact(rooms); len(rooms) > mostNamed+1 {
		rooms = append(rooms[:mostNamed], fmt.Sprintf("%d more", len(rooms)-mostNamed))
	}
	if last := len(rooms) - 1; last > 0 {
		return strings.Join(rooms[:last], ", ") + " and " + rooms[last]
	}
	return strings.Join(rooms, "")
}
