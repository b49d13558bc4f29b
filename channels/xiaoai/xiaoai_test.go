package xiaoai

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/notify"
	"example.com/peep/agent/steer"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

const (
	account = "user: " + user + ", password: " + password
	pasted  = "cookie: 'deviceId=kitchen; serviceToken=s3cret/micoapi+0==; userId=" + userID + "'"
	listens = "kitchen does 5-5 [小爱同学 0]"
)

// house is a peep whose every sleep is a moment, and whose clock moves only by hand.
type house struct {
	*xiaomi
	peep    *peeptest.Peep
	model   *modeltest.Server
	running *peeptest.Running
	plugin  *plugin
	elapsed atomic.Int64

	sleeping sync.Mutex
	sleeps   []time.Duration // other than the usual one between polls
}

func newHouse(t *testing.T, section string) *house {
	h := &house{xiaomi: newXiaomi(t), model: modeltest.New(t)}
	h.peep = peeptest.New(t, "", steer.New, child.New, notify.New, func() agent.Plugin {
		p := &plugin{config: defaults(), sleep: h.sleep, now: func() time.Time { return agenttest.Noon().Add(time.Duration(h.elapsed.Load())) }}
		if h.running == nil {
			h.plugin = p
		}
		return p
	})
	h.configure(section)
	return h
}

func (h *house) configure(section string) {
	h.peep.Configure(fmt.Sprintf("%schild: {name: Mia, channels: none, quiet: off}\nxiaoai: {servers: {account: %q, mina: %q, history: %q, miot: %q}, %s}",
		h.model.Config(), h.Account, h.MiNA, h.History, h.MIoT, section))
}

func (h *house) sleep(ctx context.Context, d time.Duration) bool {
	if h.sleeping.Lock(); d != time.Second {
		h.sleeps = append(h.sleeps, d)
	}
	h.sleeping.Unlock()
	return sleep(ctx, time.Millisecond)
}

func (h *house) slept() []time.Duration {
	h.sleeping.Lock()
	defer h.sleeping.Unlock()
	return slices.Clone(h.sleeps)
}

// start returns once the log has these lines. In the end it must have no secret.
func (h *house) start(lines ...string) *house {
	h.running = nil
	running := h.peep.Start()
	h.t.Cleanup(func() { wantNoSecret(h.t, running.Log.String()) })
	h.running = running
	running.Log.Expect(h.t, lines...)
	return h
}

func started(t *testing.T, section string) *house {
	return newHouse(t, section).start(" ok", "answers to")
}

func wantNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "s3cret") {
		t.Errorf("a secret is in %s", text)
	}
}

// settle waits for the first speaker's talk to end, which it shows by a poll that begins a notice.
func (h *house) settle() {
	h.t.Helper()
	h.notify("Over.")
	h.want("kitchen says Over.")
}

func (h *house) notify(text string) {
	h.plugin.host.Deliver(context.Background(), agent.Message{Channel: name, Peer: h.plugin.speakers[0].peer}, text)
}

// passes has the speaker hear what peep must leave to it.
func (h *house) passes(query string) {
	h.with(func() { h.record("kitchen", query) })
	h.polled(2)
}

func (h *house) asked() (texts []string) {
	for _, r := range h.model.Requests() {
		texts = append(texts, r.Last())
	}
	return texts
}

func TestHearsStopsSpeaksAndListensAgain(t *testing.T) {
	h := newHouse(t, account)
	h.record("kitchen", "请问 what was asked before the start")
	h.start("answers to").passes("打开台灯")

	heard := make(chan struct{})
	h.model.Then(modeltest.Steps(modeltest.Text("[mood:happy]天空是**蓝色**的🌤。因"), modeltest.Until(heard), modeltest.Say(`为 "散射"。`)))
	h.hears("kitchen", "请问，天空是什么颜色")
	h.want("kitchen pauses", "kitchen says 天空是蓝色的。")
	close(heard)
	h.want(`kitchen says 因为 "散射"。`, listens)
	h.settle()
	rig.Equal(t, h.slept()[:3], []time.Duration{timeToSay("天空是蓝色的。"), overtimeStep, overtimeStep})
	rig.Equal(t, h.plugin.host.Status().Mood, "neutral")

	h.hears("kitchen", "and at night") // it needs no trigger
	h.want("kitchen pauses", "kitchen says You said: and at night", listens)
	h.settle()
	h.elapsed.Add(int64(followUpTime + 1))
	h.passes("关灯")
	rig.Equal(t, h.asked(), []string{"天空是什么颜色", "and at night"})
	h.with(func() { rig.Equal(t, h.logins, []string{"micoapi by password", "xiaomiio by token"}) })
	wantNoSecret(t, h.peep.Do("tape", "export"))
}

func TestConversationEnds(t *testing.T) {
	h := started(t, account)
	h.hears("kitchen", "请问")
	h.want("kitchen pauses", "kitchen says Yes?", listens)
	h.settle()
	h.hears("kitchen", "再见。")
	h.want("kitchen pauses")
	h.passes("not for peep")
	rig.Equal(t, h.asked(), nil)

	for i := range maxFollowUps + 1 { // a television
		h.hears("kitchen", "Ask Peep news")
		if h.want("kitchen pauses", "kitchen says You said: news"); i < maxFollowUps {
			h.want(listens)
		}
		h.settle()
	}
}

func TestLateStockAnswerIsStoppedToo(t *testing.T) {
	h := started(t, pasted)
	thought := make(chan struct{})
	h.model.Then(modeltest.Steps(modeltest.Until(thought), modeltest.Say("Blue.")))
	h.hears("kitchen", "ask peep the colour")
	h.want("kitchen pauses")
	h.with(func() { h.playing["kitchen"] = 100 })
	close(thought)
	h.want("kitchen pauses", "kitchen says Blue.")
}

func TestNewWordsEndAReply(t *testing.T) {
	h := started(t, pasted)
	story := modeltest.Steps(modeltest.Text("Once upon a time. There"), modeltest.Until(nil))
	h.model.Then(story, story)
	for range 2 {
		h.hears("kitchen", "请问 a story")
		h.want("kitchen pauses", "kitchen says Once upon a time.")
	}
	h.quiet()
	h.passes("几点了")
	h.settle()
}

// quiet waits until peep has heard the kitchen's speech out.
func (h *house) quiet() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.playing["kitchen"] > 0 {
		h.changed.Wait()
	}
}

func TestFailureIsExcused(t *testing.T) {
	h := started(t, account)
	h.model.Then(modeltest.Fail(400, "the cause"))
	for _, question := range []string{"请问 why", "请问" + strings.Repeat("x", maxQuestion+1)} {
		h.hears("kitchen", question)
		h.want("kitchen pauses", "kitchen says "+sorry.en)
		h.settle()
	}
	h.running.Log.Expect(t, "the cause", "the limit is 8192")
	h.model.Then(modeltest.Say("Quite."))
	h.hears("kitchen", "请问"+strings.Repeat("x", maxQuestion))
	h.want("kitchen pauses", "kitchen says Quite.")
}

func TestPollsBackOffAndLeaveWhatIsStale(t *testing.T) {
	h := started(t, pasted)
	h.with(func() {
		h.history = func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Cookie"), http.StatusTooManyRequests)
		}
		h.record("kitchen", "请问 during the outage")
		h.now = h.now.Add(staleAfter)
	})
	h.polled(11)
	h.running.Log.Await(t, "HTTP 429")
	for i, seconds := range []time.Duration{2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
		rig.Equal(t, h.slept()[i], seconds*time.Second)
	}
	for _, body := range []string{"<html>", `{"code":0,"data":"{"}`, `{"code":0,"data":7}`, `{"code":0,"data":"` + strings.Repeat(" ", maxAnswer) + `{}"}`, `{"code":0,"data":null}`} {
		h.with(func() { h.history = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) } })
		h.polled(2)
	}
	h.with(func() { h.history = nil })
	h.running.Log.Await(t, "answers to")
	h.polled(2)
	h.hears("kitchen", "请问 now")
	h.want("kitchen pauses", "kitchen says You said: now")
	rig.Equal(t, h.asked(), []string{"now"})
}

func TestSpeakersHaveTheirOwnSessionsLevelsAndWays(t *testing.T) {
	h := newHouse(t, account+", trigger: '*', follow_up: false, speakers: [kitchen, {name: Mia's room, child: true}, {name: 书房, speak: 7-3}]")
	h.add("mia", "Mia's room", "L05B")
	h.add("study", "书房", "NEW1")
	h.start("xiaoai:kitchen ok", "xiaoai:Mia's-room ok", "xiaoai:书房 ok")
	h.hears("kitchen", "the present is a bicycle")
	h.want("kitchen pauses", "kitchen says You said: the present is a bicycle")
	h.hears("mia", "hello")
	h.want("mia pauses", "mia does 5-3 [You said: hello]")
	h.hears("study", "hello")
	h.want("study pauses", "study does 7-3 [You said: hello]")
	for i, parts := range [][]bool{{false, true, true}, {true, false, false}, {false, false, true}} {
		body := string(h.model.Requests()[i].Body)
		rig.Equal(t, []bool{strings.Contains(body, "Mia"), strings.Contains(body, "bicycle"), strings.Contains(body, `"name":"message"`)}, parts)
	}
	h.peep.Do("ask", `/message to=kitchen text="Dinner is *ready*"`)
	h.want("kitchen says Dinner is ready")
	h.peep.Do("ask", `/message to="Mia's-room" text=Dinner`)
	h.want("mia does 5-3 [Dinner]")
}

func TestRefusedSpeechFallsBackOnMIoT(t *testing.T) {
	h := started(t, account)
	h.with(func() { h.refuseSpeech = true })
	h.notify("Tea.")
	h.want("kitchen refuses", "kitchen does 5-1 [Tea.]")
}

func TestNoticeIsTriedAgainUntilItIsStale(t *testing.T) {
	h := started(t, pasted)
	h.with(func() { h.refuseSpeech = true })
	h.notify("Stale.")
	h.want("kitchen refuses")
	h.running.Log.Await(t, "it cannot speak")
	h.polled(3)
	h.with(func() { h.refuseSpeech = false })
	h.elapsed.Add(int64(noticeRetry))
	h.want("kitchen says Stale.")
	h.running.Log.Await(t, "answers to")

	h.with(func() { h.refuseSpeech = true })
	h.notify("Staler.")
	h.want("kitchen refuses")
	h.running.Log.Await(t, "it cannot speak")
	h.with(func() { h.refuseSpeech = false })
	h.elapsed.Add(int64(shelfLife + 1))
	h.settle()
}

func TestLongReplyGoesInPieces(t *testing.T) {
	s, sentence := scriptOf(strings.Repeat("从前有座山，山里有座庙。", 40)), "从前有座山，山里有座庙。"
	var counts []int
	for s.await(t.Context()) {
		counts = append(counts, strings.Count(s.take(), sentence))
	}
	rig.Equal(t, counts, []int{15, 15, 10})
}

func TestTriggers(t *testing.T) {
	for text, want := range map[string]string{
		"请问天气": "天气", "请问一下，天气": "天气", "ASK, Peep: -3 plus 4?": "-3 plus 4?", "askpeep你好": "你好", "请问": "",
		"ask peeping Tom": "no", "请开灯": "no", "我请问你": "no", "请": "no", "": "no",
	} {
		got, found := triggered(text, []string{"请问一下", "请问", "ask peep"})
		if !found {
			got = "no"
		}
		rig.Equal(t, got, want)
	}
}
