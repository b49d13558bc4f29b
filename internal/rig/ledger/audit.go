package ledger

import (
	"maps"
	"slices"
	"strings"

	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

// InDoubt is the end of a job whose action ran, with no result on the tape to say so.
const InDoubt = "ended between the action and its result"

// A notice, such as that of a full disk, may stand ahead of a reply.
func isDone(reply string) bool { return strings.HasSuffix(reply, done) }

// A trace is what the tape knows of one job.
type trace struct {
	requests, calls int
	fetched, closed bool // its call has the site's answer; its turn has a last word
}

// Check fails the test unless a tape that no peep holds is sound, has each job
// that was accepted, and has the call behind each visit; or if a job ran twice.
func (l *Ledger) Check(path string) {
	l.t.Helper()
	l.check(path)
}

func (l *Ledger) check(path string) map[string]*trace {
	l.t.Helper()
	traces := l.read(path)
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, j := range l.jobs {
		if traces[name] == nil {
			traces[name] = new(trace)
		}
		if on := traces[name]; on.requests > 1 || j.accepted && on.requests == 0 || on.calls > 1 || j.visits > on.calls {
			l.t.Errorf("%s: the world has %+v, and the tape %+v", name, *j, *on)
		}
	}
	if l.t.Failed() {
		l.t.FailNow()
	}
	return traces
}

func (l *Ledger) read(path string) map[string]*trace {
	l.t.Helper()
	file, err := tape.Open(path)
	rig.Check(l.t, err)
	defer file.Close()
	_, err = file.Check()
	rig.Check(l.t, err)
	byJob, byTurn := map[string]*trace{}, map[string]*trace{}
	for e, err := range tape.All(file, "") {
		rig.Check(l.t, err)
		if e.Role == tape.User && jobName.MatchString(e.Text) {
			if byJob[e.Text] == nil {
				byJob[e.Text] = new(trace)
			}
			byTurn[e.Turn] = byJob[e.Text]
		}
		switch on := byTurn[e.Turn]; {
		case on == nil:
		case e.Role == tape.User:
			on.requests++
		case e.Kind == tape.ToolCall:
			on.calls++
		case e.Kind == tape.ToolResult:
			on.fetched = !e.Failed
		case e.Role == tape.Assistant:
			on.closed = true
		}
	}
	return byJob
}

// Audit is [Ledger.Check] for after [Ledger.Settle]. Each job must also have one
// reply, which says that it is done only if it is. Audit counts the jobs by their ends.
func (l *Ledger) Audit(path string) (ends map[string]int) {
	l.t.Helper()
	traces, ends := l.check(path), map[string]int{}
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, j := range l.jobs {
		on, replies := traces[name], slices.Collect(maps.Values(j.replies))
		switch {
		case len(replies) != 1, on.fetched && j.visits == 0, isDone(replies[0]) && (!on.closed || on.calls == 0):
			l.t.Errorf("%s: the world has %+v, and the tape %+v", name, *j, *on)
		case isDone(replies[0]) && on.fetched:
			ends["done"]++
		case on.calls == 0:
			ends["ended before the call"]++
		case j.visits == 0:
			ends["ended between the call and the action"]++
		case !on.fetched:
			ends[InDoubt]++
		default:
			ends["ended after the result"]++
		}
	}
	return ends
}
