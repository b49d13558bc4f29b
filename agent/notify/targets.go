package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/order"
)

const (
	peerKey  = "peer/" // + channel:peer
	maxPeers = 32
	maxRooms = 40 // that an error lists

	elsewhere = "room" // in place of a channel, for a target of the [intercom.Service]
)

// target is also the stored record of a peer.
type target struct {
	Channel string    `json:"channel"`
	Peer    string    `json:"peer"`
	Met     time.Time `json:"met"`
}

// These have one peer each, and need not have talked first.
var (
	room     = target{Channel: "voice", Peer: "room"}
	terminal = target{Channel: "term", Peer: "local"}
)

func (t target) builtIn() bool { return t.Channel == room.Channel || t.Channel == terminal.Channel }

func (t target) String() string {
	if t.builtIn() {
		return t.Channel
	}
	return t.Channel + ":" + t.Peer
}

// List implements [channels.Directory].
func (p *plugin) List(channel, peer string) {
	p.listed = append(p.listed, target{Channel: channel, Peer: peer})
}

func (p *plugin) isListed(t target) bool {
	return slices.Contains(p.listed, target{Channel: t.Channel, Peer: t.Peer})
}

// LoadState notes a peer that is new, in place of the oldest if there are too
// many. Guests are not noted: they could crowd the household out.
func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	from := target{t.Message.Channel, t.Message.Peer, p.host.Now()}
	if from.builtIn() || p.isListed(from) || t.Message.Origin != "" || t.Message.Level < agent.Household {
		return nil
	}
	peers, err := p.peers()
	if err != nil || slices.ContainsFunc(peers, func(known target) bool { return known.String() == from.String() }) {
		return err
	}
	order.By(peers, func(a, b target) int { return a.Met.Compare(b.Met) })
	for _, old := range peers[:max(0, len(peers)+1-maxPeers)] {
		if err := p.host.Stage(t, peerKey+old.String(), nil); err != nil {
			return err
		}
	}
	return p.host.Stage(t, peerKey+from.String(), from)
}

func (p *plugin) peers() (peers []target, _ error) {
	records, err := p.host.Tape().Records(name, peerKey)
	for _, record := range records {
		var peer target
		if json.Unmarshal(record.Value, &peer) == nil { // a damaged one is noted afresh
			peers = append(peers, peer)
		}
	}
	return peers, err
}

func (p *plugin) canSpeak() bool {
	_, built := agent.Lookup[channels.Voice](p.host)
	return built && !slices.ContainsFunc(p.host.Status().Health, func(h agent.Health) bool { return h.Part == "speaker" && h.Condition != agent.OK })
}

// resolve takes a target's name, or else a peer's, a channel's or a room's if only one has it.
func (p *plugin) resolve(to string) (target, error) {
	known, err := p.peers()
	if err != nil {
		return target{}, err
	}
	known = slices.Concat(slices.DeleteFunc(known, p.isListed), p.listed, []target{terminal})
	if p.canSpeak() {
		known = append(known, room)
	}
	to = strings.TrimSpace(to)
	var names []string
	var near []target
	for _, t := range known {
		if t.String() == to {
			return t, nil
		}
		if strings.EqualFold(to, t.Channel+":"+t.Peer) || strings.EqualFold(to, t.Peer) || strings.EqualFold(to, t.Channel) {
			near = append(near, t)
		}
		names = append(names, t.String())
	}
	if rooms, ok := agent.Lookup[intercom.Service](p.host); ok {
		if room := strings.TrimPrefix(to, intercom.Prefix); rooms.Has(room) {
			near = append(near, target{Channel: elsewhere, Peer: room})
		}
		names = append(names, roomTargets(rooms.Rooms())...)
	}
	if len(near) != 1 {
		return target{}, fmt.Errorf("there is no one target %.40q: use one of %s", to, strings.Join(names, ", "))
	}
	return near[0], nil
}

func roomTargets(rooms []string) (names []string) {
	for _, room := range rooms[:min(len(rooms), maxRooms)] {
		names = append(names, intercom.Prefix+room)
	}
	if len(rooms) > maxRooms {
		names = append(names, fmt.Sprintf("%d more rooms", len(rooms)-maxRooms))
	}
	if rooms != nil {
		names = append(names, intercom.Everyone)
	}
	return names
}
