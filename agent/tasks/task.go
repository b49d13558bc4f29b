package tasks

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/tape"
)

// The keys of the records.
const (
	lastKey = "last"  // the number of the latest task
	openKey = "open/" // + number: a task that has not been reported
)

type phase string

const (
	queued      phase = "queued"
	thinking    phase = "thinking"
	usingTool   phase = "using a tool"
	done        phase = "done"
	needsYes    phase = "needs a yes"
	failed      phase = "failed"
	cancelled   phase = "cancelled"
	interrupted phase = "interrupted" // by a restart
)

func (p phase) over() bool { return p != queued && p != thinking && p != usingTool }

// task is also the stored record. The plugin's lock guards what can change.
type task struct {
	Number int           `json:"number"`
	Goal   string        `json:"goal"`
	From   agent.Message `json:"from"`
	Phase  phase         `json:"phase"`
	Result string        `json:"result,omitempty"` // or why it failed

	tool     string                  // the one in use
	asks     bool                    // it made a call that needs a yes
	cancel   context.CancelCauseFunc // nil until it leaves the queue
	reported bool
}

// part is one of a task's two turns.
type part string

const (
	working   part = ""
	reporting part = "/report"
)

func (t *task) origin(which part) string { return fmt.Sprintf("%s/%d%s", name, t.Number, which) }

func (t *task) key() string { return fmt.Sprintf("%s%08d", openKey, t.Number) }

func (t *task) title() string { return clip(brief.Line(t.Goal), 60) }

func (t *task) String() string {
	if t.Phase == usingTool {
		return fmt.Sprintf("%d (%s: %s) %s", t.Number, t.Phase, t.tool, t.title())
	}
	return fmt.Sprintf("%d (%s) %s", t.Number, t.Phase, t.title())
}

func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}

// register numbers a task and stores it, in one commit.
func (p *plugin) register(t *task) error {
	if err := p.host.Load(lastKey, &t.Number); err != nil {
		return err
	}
	t.Number++
	record, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return p.host.Tape().Commit(tape.Batch{Records: []tape.Record{
		{Space: name, Key: lastKey, Value: fmt.Append(nil, t.Number)},
		{Space: name, Key: t.key(), Value: record},
	}})
}

// leftovers are the tasks that an earlier run did not report.
func (p *plugin) leftovers() (left []*task, _ error) {
	records, err := p.host.Tape().Records(name, openKey)
	for _, record := range records {
		t := new(task)
		if err := json.Unmarshal(record.Value, t); err != nil {
			return left, err
		}
		if !t.Phase.over() {
			t.Phase = interrupted
		}
		left = append(left, t)
	}
	return left, err
}
