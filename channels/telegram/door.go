package telegram

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const groupKey = "group/" // + chat: the id in telegram.allow that opened it

// call is a message to peep in a group, which its author may add to without naming peep again.
type call struct{ author, date int64 }

func (p *plugin) listed(id int64) bool { return id != 0 && slices.Contains(p.config.Allow, id) }

// sponsor is the id in the allow list that a chat is open by, or 0 if it is shut.
func (p *plugin) sponsor(chat int64) (id int64, err error) {
	id = chat
	if chat < 0 && !p.listed(chat) {
		err = p.host.Load(fmt.Sprint(groupKey, chat), &id)
	}
	if !p.listed(id) {
		return 0, err
	}
	return id, err
}

// open opens a group that is shut, if by is on the allow list.
func (p *plugin) open(group, by int64) error {
	if id, err := p.sponsor(group); id != 0 || err != nil || group >= 0 || !p.listed(by) {
		return err
	}
	return p.host.Save(fmt.Sprint(groupKey, group), by)
}

// shut undoes open.
func (p *plugin) shut(group int64) error {
	if id, err := p.sponsor(group); id == 0 || id == group {
		return err
	}
	return p.host.Save(fmt.Sprint(groupKey, group), nil)
}

// migrate follows a group that has become a supergroup, with a new id.
func (p *plugin) migrate(from, to int64) error {
	id, err := p.sponsor(from)
	return errors.Join(err, p.open(to, id))
}

// sort keeps track of which groups are open, and returns the post in an update that peep should answer.
func (r *run) sort(u update) (*post, error) {
	if m := u.Membership; m != nil {
		if m.Now.Status == "left" || m.Now.Status == "kicked" {
			return nil, r.shut(m.Chat.ID)
		}
		return nil, r.open(m.Chat.ID, m.From.ID)
	}
	m := u.Message
	if m == nil {
		return nil, nil
	}
	switch sponsor, err := r.sponsor(m.Chat.ID); {
	case err != nil:
		return nil, err
	case m.MigrateTo != 0:
		return nil, r.migrate(m.Chat.ID, m.MigrateTo)
	case m.MigrateFrom != 0:
		return nil, r.migrate(m.MigrateFrom, m.Chat.ID)
	case sponsor != 0 && m.Left.ID == sponsor:
		return nil, r.shut(m.Chat.ID)
	case m.From.Bot && m.AsChat == nil, !m.readable() && !m.attached(): // two bots could talk for ever
		return nil, nil
	}
	return r.admit(m)
}

func (r *run) admit(m *message) (*post, error) {
	to := m.address()
	text, calls := r.me.read(m)
	if to.group() {
		last := r.calls[to]
		adds := last.author == m.From.ID && m.Date-last.date <= int64(burstGap/time.Second) && !strings.HasPrefix(text, "/")
		if !calls && !adds || !m.readable() {
			return nil, nil
		}
		if err := r.open(to.Chat, m.From.ID); err != nil {
			return nil, err
		}
	}
	if sponsor, err := r.sponsor(to.Chat); sponsor == 0 {
		r.health.turnedAway(m)
		return nil, err
	}
	if calls && to.group() {
		r.calls[to] = call{m.From.ID, m.Date}
	}
	return r.me.post(m, text), nil
}
