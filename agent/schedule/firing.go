package schedule

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/pause"
)

const (
	headStart  = time.Second      // for the channels that show notices to come up
	patience   = 3 * time.Second  // how long a ring waits for its turn
	retry      = 30 * time.Second // after a full queue or a full disk
	lateAfter  = time.Minute
	staleAfter = 30 * time.Minute // a ring is no use now, and it may be night
)

// firing is one occurrence of a job, on its way to its author.
type firing struct {
	job      job
	due      time.Time
	msg      agent.Message
	withdraw context.CancelFunc // takes its turn out of the queue
	taken    atomic.Bool
	fault    string // under the plugin's lock

	// The turn's hooks set these, to be read once it has ended.
	ran, owed bool
}

// take is true for one of the turn, a ring that is tired of waiting for it,
// and a tool that changes the job.
func (f *firing) take() bool { return f.taken.CompareAndSwap(false, true) }

type firingKey struct{}

// start fires a job. Its turn joins the queue once before is closed, and it
// returns the same signal for the job after it.
func (p *plugin) start(ctx context.Context, work *sync.WaitGroup, j job, now moment, before <-chan struct{}) chan struct{} {
	f := &firing{job: j, msg: j.Author}
	f.due, _ = j.due(now)
	f.msg.Origin, f.msg.Text = name+"/"+j.id, p.late(f.due)+j.request()
	f.msg.Background, f.msg.FollowUp = true, true
	ctx = p.notice(ctx, j.Kind, f.due)
	turn, withdraw := context.WithCancel(context.WithValue(ctx, firingKey{}, f))
	f.withdraw, p.firing[j.id] = withdraw, f
	if j.Kind != task {
		p.host.Publish(channels.Signal{Type: string(j.Kind)})
	}
	queued := make(chan struct{})
	work.Go(func() {
		defer withdraw()
		<-before
		ticket, refused := p.host.Submit(turn, f.msg)
		close(queued)
		wait := func() error {
			if refused != nil {
				return refused
			}
			_, err := ticket.Wait()
			return err
		}
		if j.Kind == task {
			p.awaitTask(turn, f, wait)
		} else {
			p.awaitRing(ctx, f, wait)
		}
		if f.owed && !cutShort(ctx, f.msg) {
			p.paid(owedKey + j.id)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.firing, j.id)
		p.wake()
	})
	return queued
}

// awaitRing rings without the turn if that is refused, is slow to come, or
// fails. A slow turn still comes, in silence, so that the tape has it.
func (p *plugin) awaitRing(ctx context.Context, f *firing, wait func() error) {
	var err error
	ended := make(chan struct{})
	go func() { err = wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(patience):
	}
	if ctx.Err() == nil && f.take() {
		p.ringNow(ctx, f)
	}
	<-ended
	if f.ran && err != nil {
		p.ringNow(ctx, f)
	}
}

func (p *plugin) ringNow(ctx context.Context, f *firing) {
	p.host.Deliver(ctx, f.msg, p.late(f.due)+f.job.ring(f.due, p.host.Device.Language))
	for !cutShort(ctx, f.msg) {
		if err := p.advance(f, p.host.Save); err == nil || !p.holdBack(ctx, f, err) {
			return
		}
	}
}

// awaitTask leaves a task that never began to be fired again.
func (p *plugin) awaitTask(ctx context.Context, f *firing, wait func() error) {
	switch err := wait(); {
	case err == nil || ctx.Err() != nil:
	case !f.ran:
		p.holdBack(ctx, f, err)
	case f.msg.Spoken: // a channel that is read shows the error itself
		p.host.Deliver(ctx, f.msg, taskFailed.In(p.host.Device.Language, f.job.Text))
	}
}

// holdBack lists a fault, and reports whether the time has come to try again.
func (p *plugin) holdBack(ctx context.Context, f *firing, err error) bool {
	p.mu.Lock()
	f.fault = "the " + string(f.job.Kind) + " that is due is held up: " + err.Error()
	p.mu.Unlock()
	p.wake()
	return pause.For(ctx, retry)
}

// advance gives the job's next state to commit, unless it has changed since it came due.
func (p *plugin) advance(f *firing, commit func(key string, v any) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	a, err := p.agenda()
	if !slices.ContainsFunc(a.jobs, f.job.same) {
		return err
	}
	return commit(jobKey+f.job.id, record(f.job.after(a.now)))
}

// notice gives the channel a job's kind, and has a timer or an alarm ring on after its words.
func (p *plugin) notice(ctx context.Context, k kind, due time.Time) context.Context {
	rings := (k == timer || k == alarm) && p.host.Now().Sub(due) < staleAfter
	return jobs.WithNotice(ctx, jobs.Notice{Kind: string(k), Insists: rings})
}

// late is the mark for something that was due then, or nothing if it is on time.
func (p *plugin) late(due time.Time) string {
	now, language := p.host.Now(), p.host.Device.Language
	if now.Sub(due) < lateAfter || clockstep.Unset(due) {
		return ""
	}
	return lateMark.In(language, date(due.In(now.Location()), now, language))
}
