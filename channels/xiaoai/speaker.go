package xiaoai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
)

const (
	longestPause = 5 * time.Minute  // between polls that fail
	staleAfter   = 30 * time.Second // whoever asked before that has walked away

	followUpTime = 15 * time.Second // for a question that needs no trigger to show in the history
	maxFollowUps = 20               // so that a television cannot keep it talking
)

// speaker polls one device, and has one talk at a time with it.
type speaker struct {
	*plugin
	settings settings
	peer     string

	// These are the poller's, and a talk's while it is under way.
	device    device
	model     model
	talk      *talk
	listening time.Time // when it was last made to listen again
	followUps int

	// These are the poller's alone.
	primed bool  // it knows what was said before peep started
	latest int64 // the time of the last record

	mu      sync.Mutex
	notices []notice
	clock   time.Time // Xiaomi's, at the last poll
	faults  [2]error
}

// The two ways in which a speaker can fail.
const (
	hearing = iota
	speaking
)

func (p *plugin) newSpeaker(s settings) *speaker {
	return &speaker{plugin: p, settings: s, peer: s.peer()}
}

func (s *speaker) part() string { return name + ":" + s.peer }

// run backs off by itself, and further than peep's supervisor would: the API is not meant for it.
func (s *speaker) run(ctx context.Context) error {
	defer s.cloud.client.CloseIdleConnections()
	defer s.interrupt()
	for wait := s.config.Poll; ; {
		err := s.poll(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err == nil || wait > s.config.Poll { // one lost poll is only Wi-Fi
			s.report(hearing, err)
		}
		if wait = min(2*wait, longestPause); err == nil {
			wait = s.config.Poll
		}
		if !s.sleep(ctx, wait) {
			return nil
		}
	}
}

func (s *speaker) poll(ctx context.Context) error {
	if s.device.DeviceID == "" {
		d, err := s.find(ctx)
		if err != nil {
			return err
		}
		s.device, s.model = d, s.modelFor(d)
	}
	records, now, err := s.cloud.history(ctx, s.device)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.clock = now
	s.mu.Unlock()
	if text := s.news(records, now); text != "" {
		s.hear(ctx, text)
	} else if s.talk.isOver() {
		s.announce(ctx)
	}
	return nil
}

// news gives the last thing said since the poll before. Only Xiaomi's times are compared.
func (s *speaker) news(records []record, now time.Time) (text string) {
	newest := s.latest
	for _, r := range records {
		words, _ := after(strings.TrimSpace(r.Query), wakeWord) // alone, it is peep's own call to listen
		if s.primed && r.Time > newest && now.Sub(time.UnixMilli(r.Time)) < staleAfter && words != "" {
			text, newest = words, r.Time
		}
		s.latest = max(s.latest, r.Time)
	}
	s.primed = true
	return text
}

// hear ends peep's talk whoever the words are for, since the user has moved on.
func (s *speaker) hear(ctx context.Context, text string) {
	s.interrupt()
	question, called := triggered(text, s.config.Trigger)
	follows := s.now().Sub(s.listening) <= followUpTime
	if s.listening = (time.Time{}); follows {
		s.followUps++
	} else {
		s.followUps = 0
	}
	switch {
	case !called && !follows:
	case isFarewell(question):
		s.begin(ctx, func(ctx context.Context) error { s.hush(ctx); return nil })
	default:
		s.begin(ctx, func(ctx context.Context) error { return s.answer(ctx, question) })
	}
}

// find picks the device by its name, or else the cookie's or the account's only one.
func (s *speaker) find(ctx context.Context) (device, error) {
	all, err := s.cloud.devices(ctx)
	if err != nil {
		return device{}, err
	}
	want := cmp.Or(strings.TrimSpace(s.settings.Name), s.cloud.pasted["deviceid"])
	var found []device
	var names []string
	for _, d := range all {
		if want != "" && slices.ContainsFunc([]string{d.Name, d.Alias, d.DeviceID, d.MIoTDID}, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), want) }) {
			found = append(found, d)
		}
		names = append(names, d.String())
	}
	if found == nil && s.settings.Name == "" {
		found = all
	}
	switch {
	case len(all) == 0:
		return device{}, errors.New("the account has no speaker: log in as the speaker's owner in the Mi Home app")
	case len(found) != 1:
		return device{}, fmt.Errorf("no one speaker is meant: in xiaoai.speakers, give the name of one of %s", strings.Join(names[:min(len(names), 20)], ", "))
	}
	if first, _ := s.claims.LoadOrStore(found[0].DeviceID, s); first != s {
		return device{}, fmt.Errorf("%s is in xiaoai.speakers twice: keep one", found[0])
	}
	return found[0], nil
}

func (s *speaker) modelFor(d device) model {
	if !s.cloud.canLogIn() {
		return model{}
	}
	m := modelOf(d.Hardware)
	if a, ok := parseAction(s.settings.Speak); ok {
		m.speak, m.mute = a, true
	}
	if a, ok := parseAction(s.settings.Execute); ok {
		m.execute = a
	}
	return m
}

// describe says what a user may otherwise take for a fault.
func (s *speaker) describe(d device) string {
	text := fmt.Sprintf("%s answers to %s", d, strings.Join(s.config.Trigger, ", "))
	switch {
	case !s.cloud.canLogIn() && (modelOf(d.Hardware).mute || s.settings.Speak != ""):
		return text + "; this model may stay silent without a passToken or password"
	case !s.config.FollowUp || s.modelFor(d).execute != action{}:
		return text
	case !s.cloud.canLogIn():
		return text + "; to listen again after a reply it needs a passToken or password"
	}
	return text + "; to listen again after a reply this model needs its execute action in xiaoai.speakers"
}

func (s *speaker) report(way int, fault error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[way] = fault
	if fault = cmp.Or(s.faults[hearing], s.faults[speaking]); fault != nil {
		s.host.Report(s.part(), agent.Failed, fault.Error())
	} else {
		s.host.Report(s.part(), agent.OK, s.describe(s.device))
	}
}
