package schedule

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/order"
	"example.com/peep/internal/tool"
	"example.com/peep/internal/when"
)

const (
	jobKey  = "job/" // + id
	maxJobs = 100
)

// agenda is the jobs at one moment, soonest first.
type agenda struct {
	now    moment
	jobs   []job
	broken []string // the ids of records that cannot be read
	erased []string // the ids of jobs whose point was forgotten
}

func (p *plugin) agenda() (agenda, error) {
	records, err := p.host.Tape().Records(name, jobKey)
	a := agenda{now: p.now()}
	due := map[string]int64{}
	for _, r := range records {
		j := job{id: r.Key[len(jobKey):]}
		fault := json.Unmarshal(r.Value, &j)
		if fault == nil && j.erased() {
			a.erased = append(a.erased, j.id)
			continue
		} else if fault == nil {
			j.rule, fault = when.Parse(j.When)
		}
		if fault != nil {
			a.broken = append(a.broken, j.id)
			continue
		}
		a.jobs, due[j.id] = append(a.jobs, j), math.MaxInt64
		if at, known := j.due(a.now); known {
			due[j.id] = at.UnixMilli()
		}
	}
	order.By(a.jobs, func(x, y job) int { return cmp.Compare(due[x.id], due[y.id]) })
	return a, err
}

// edit runs a tool's action on the jobs, which nothing else changes meanwhile.
func (p *plugin) edit(action func(agenda) (string, error)) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.wake()
	a, err := p.agenda()
	if err != nil {
		return "", err
	}
	return action(a)
}

// add stores a new job of the call's author, and says when it is due.
func (p *plugin) add(a agenda, call agent.Call, j job) (string, error) {
	if len(a.jobs) >= maxJobs {
		return "", fmt.Errorf("%d things are scheduled, which is the limit: cancel one first", len(a.jobs))
	}
	j.Author = tool.Author(call.From)
	j.id, j.From = strings.ToLower(rand.Text()[:8]), a.now
	p.warn()
	return "Set: " + j.describe(a.now), p.host.Save(jobKey+j.id, j)
}

// replace stores next in a job's place, or with nil deletes it.
func (p *plugin) replace(id string, next *job) error {
	if err := p.host.Save(jobKey+id, record(next)); err != nil {
		return err
	}
	if f := p.firing[id]; f != nil && f.take() {
		f.withdraw()
	}
	return nil
}

// record keeps a nil job from being stored as null.
func record(j *job) any {
	if j == nil {
		return nil
	}
	return j
}

func (a agenda) rows() []jobs.Row {
	rows := []jobs.Row{}
	for _, j := range a.jobs {
		due, _ := j.due(a.now)
		rows = append(rows, jobs.Row{
			ID: j.id, Kind: string(j.Kind), Text: j.Text, Due: due.Round(time.Second), Repeats: j.rule.Every, Paused: j.Paused,
			Left: int64(j.left(a.now).Round(time.Second) / time.Second), Length: j.Length,
		})
	}
	return rows
}

func (a agenda) String() string {
	var lines []string
	for _, j := range a.jobs {
		lines = append(lines, j.describe(a.now))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing is scheduled.")
}
