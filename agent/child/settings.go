package child

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/hours"
)

// room is the channel of the device's own microphone and speaker.
const room = "voice"

// none, as the only channel, leaves the mode to the peers that their own channels name.
const none = "none"

func isNone(channel string) bool { return strings.EqualFold(channel, none) }

const dayMinutes = 24 * 60

type settings struct {
	Enabled  bool `bare:""`
	Name     string
	Age      int `range:"2,17"`
	Quiet    string
	Minutes  int           `range:"0,1440"` // a day
	Volume   int           `range:"1,100"`
	Pause    time.Duration `range:"700ms,5s"`
	Channels []string      // each "channel" or "channel:peer"
}

func defaults() settings {
	return settings{Age: 6, Quiet: "20:00-07:00", Minutes: 60, Volume: 60, Pause: 1500 * time.Millisecond, Channels: []string{room}}
}

func (s settings) check() (hours.Span, error) {
	switch {
	case len(s.Name) > 60:
		return hours.Span{}, errors.New("child.name is longer than 60 bytes: give what the child is called")
	case len(s.Channels) == 0 || slices.Contains(s.Channels, ""):
		return hours.Span{}, errors.New("child.channels lacks a name: give a list such as [voice], or none, or leave it out")
	}
	// A slip in a name would leave the child with the household's tools.
	for _, c := range s.Channels {
		switch channel, peer, _ := strings.Cut(strings.ToLower(c), ":"); {
		case isNone(c):
		case channel == "phone" || channel == "term":
			return hours.Span{}, fmt.Errorf("child.channels has %.40q, where everyone is an owner: give the child voice or mqtt:PEER", c)
		case peer != "*" && channel != "mqtt" && (channel != room || peer != "" && peer != "room"):
			return hours.Span{}, fmt.Errorf("child.channels has the unknown %.40q: give voice, mqtt, mqtt:PEER, or NAME:* for another channel", c)
		}
	}
	// A slip must not take the bedtime away: only off does.
	quiet, err := hours.Parse("child.quiet", s.Quiet)
	if err != nil || quiet.Empty() && !strings.EqualFold(s.Quiet, "off") {
		return quiet, errors.New("child.quiet cannot be read: give two times such as 20:00-07:00, or off")
	}
	return quiet, nil
}

func (s settings) covers(channel, peer string) bool {
	return slices.ContainsFunc(s.Channels, func(c string) bool {
		return strings.EqualFold(strings.TrimSuffix(c, ":*"), channel) || strings.EqualFold(c, channel+":"+peer)
	})
}
