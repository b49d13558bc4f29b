package tasks

import (
	"context"
	"errors"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
)

// Each is given a task's number, title and result.
var reports = map[phase]phrase.Phrase{
	done:      {EN: "Task %[1]d is done. %[3]s", ZH: "任务 %[1]d 已完成。%[3]s"},
	needsYes:  {EN: "Task %[1]d (%[2]s) has stopped at a step that needs a yes. %[3]s", ZH: "任务 %[1]d（%[2]s）停在了需要确认的一步。%[3]s"},
	failed:    {EN: "Task %[1]d (%[2]s) failed: %[3]s", ZH: "任务 %[1]d（%[2]s）失败了：%[3]s"},
	cancelled: {EN: "Task %[1]d (%[2]s) was cancelled.", ZH: "任务 %[1]d（%[2]s）已取消。"},
	interrupted: {
		EN: "Task %[1]d (%[2]s) was cut off by a restart, and may be partly done. Ask again if you still want it.",
		ZH: "任务 %[1]d（%[2]s）因重启而中断，可能只完成了一部分。如果还需要，请再说一次。",
	},
}

// report is a turn in the author's session, so that the conversation knows the result.
func (p *plugin) report(t *task) {
	msg := t.From
	msg.Origin, msg.Background, msg.FollowUp = t.origin(reporting), true, true
	msg.Text = fmt.Sprintf("[Background task %d has ended: %s]", t.Number, t.title())
	if _, err := p.host.Ask(p.life, msg); err != nil && p.life.Err() == nil {
		// The session is full, or a "stop" swept the turn away. The author must still hear.
		p.host.Deliver(p.life, msg, p.outcome(t))
		p.host.Log.Warn("a task's report is not on the tape", "task", t.Number, "err", errors.Join(err, p.host.Save(t.key(), nil)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t.reported = true
}

func (p *plugin) outcome(t *task) string {
	return reports[t.Phase].In(p.host.Device.Language, t.Number, t.title(), t.Result)
}

// RunModel gives a report with no model. The record goes in the same commit.
func (p *plugin) RunModel(_ context.Context, turn *agent.Turn) error {
	t := p.find(turn.Message, reporting)
	if t == nil {
		return agent.ErrPass
	}
	turn.Say(p.outcome(t))
	return p.host.Stage(turn, t.key(), nil)
}
