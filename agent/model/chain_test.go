package model

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

const pair = at + ", fallback: {url: %q, name: spare}"

func always(reply modeltest.Reply) []modeltest.Reply {
	return slices.Repeat([]modeltest.Reply{reply}, 9)
}

func busy(retryAfter string) modeltest.Reply {
	return modeltest.Steps(modeltest.Header("Retry-After", retryAfter), modeltest.Fail(429, "slow down"))
}

const ms = time.Millisecond

// pulse sends empty pieces for as long as anyone listens.
func pulse(w http.ResponseWriter, r *http.Request) {
	for tick := time.Tick(10 * ms); r.Context().Err() == nil; <-tick {
		modeltest.Text("")(w, r)
	}
}

func TestAnEmptyReplyGoesToTheFallback(t *testing.T) {
	d := setUp(t, pair, modeltest.New(t, modeltest.Say("<think>hmm")).URL, modeltest.New(t, modeltest.Say("Spare.")).URL)
	rig.Equal(t, d.say(t, "hello"), "Spare.")
	rig.Equal(t, d.say(t, "again"), "You said: again") // the first is not taken for down
}

func TestFallbackAnswersWhateverTheFirstDoes(t *testing.T) {
	for name, c := range map[string]struct {
		reply  modeltest.Reply
		pauses []time.Duration
	}{
		"429":              {modeltest.Fail(429, "slow down"), []time.Duration{250 * ms, 750 * ms}},
		"429, a long wait": {busy("30"), nil},
		"500":              {modeltest.Fail(500, "oops"), []time.Duration{250 * ms, 750 * ms}},
		"cut":              {modeltest.Data(`{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"clock"}}]}}]}`), []time.Duration{250 * ms, 750 * ms}},
		"nothing":          {modeltest.Until(nil), nil},
		"only a start":     {modeltest.Steps(modeltest.Text(""), modeltest.Until(nil)), nil},
		"cut in thought":   {modeltest.Text("\n\n", "<think>hmm"), []time.Duration{250 * ms, 750 * ms}},
		"only a pulse":     {pulse, nil},
		"wrong key":        {modeltest.Fail(401, "who?"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			main, spare := modeltest.New(t, always(c.reply)...), modeltest.New(t)
			d := setUp(t, pair+", patience: 300ms, timeout: 1h", main.URL, spare.URL)
			for range 2 { // the second time, it is known to be down
				reply, err := d.turn(t, agent.Message{Text: "hello", Spoken: true})
				rig.Check(t, err)
				rig.Equal(t, reply, "You said: hello")
				rig.Equal(t, d.pauses, c.pauses)
				rig.Equal(t, len(main.Requests()), 1+len(c.pauses))
				rig.Equal(t, d.health().Condition, agent.Failed)
				wantIn(t, d.health().Detail, "model server", "a fallback answered")
			}
			rig.Equal(t, spare.Requests()[0].Header.Get("Authorization"), "")
		})
	}
}

// The time from a request to the fallback's answer, with the default settings and real pauses.
func BenchmarkFallback(b *testing.B) {
	for name, script := range map[string][]modeltest.Reply{
		"429":              always(modeltest.Fail(429, "slow down")),
		"500":              always(modeltest.Fail(500, "oops")),
		"500 then nothing": {modeltest.Fail(500, "oops"), modeltest.Fail(500, "oops"), modeltest.Until(nil)},
		"nothing":          always(modeltest.Until(nil)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := setUp(b, pair, modeltest.New(b, script...).URL, modeltest.New(b).URL)
				d.sleep = sleep
				_, err := d.turn(b, agent.Message{Text: "hello", Spoken: true})
				rig.Check(b, err)
			}
		})
	}
}

func TestRetriesWithNoFallback(t *testing.T) {
	date := modeltest.Steps(modeltest.Header("Date", "Mon, 01 Jan 2001 00:00:00 GMT"), busy("Mon, 01 Jan 2001 00:00:04 GMT"))
	loading := modeltest.Fail(503, "Loading model")
	for name, c := range map[string]struct {
		script []modeltest.Reply
		pauses []time.Duration
		err    string
	}{
		"a hiccup":         {[]modeltest.Reply{modeltest.Fail(502, "")}, []time.Duration{250 * ms}, ""},
		"Retry-After":      {[]modeltest.Reply{busy("3"), date}, []time.Duration{3 * time.Second, 4 * time.Second}, ""},
		"too long a wait":  {always(busy("60")), nil, "limiting requests"},
		"lasting":          {always(modeltest.Fail(500, "oops")), []time.Duration{250 * ms, 750 * ms}, "oops"},
		"a bad request":    {always(modeltest.Fail(400, "no")), nil, "refused the request"},
		"already speaking": {always(modeltest.Text("Half")), nil, "hung up"},
		"loading":          {always(loading)[:5], slices.Repeat([]time.Duration{time.Second}, 5), ""},
		"never loaded":     {always(loading), slices.Repeat([]time.Duration{time.Second}, 6), "Loading model"},
	} {
		t.Run(name, func(t *testing.T) {
			d := setUp(t, at+", timeout: 6s", modeltest.New(t, c.script...).URL)
			if _, err := d.hello(t); c.err == "" {
				rig.Check(t, err)
			} else {
				rig.WantError(t, err, c.err)
			}
			rig.Equal(t, d.pauses, c.pauses)
		})
	}
}

func TestNoFallbackOnceSomethingIsSaid(t *testing.T) {
	spare := modeltest.New(t)
	_, err := setUp(t, pair, modeltest.New(t, modeltest.Text("Half")).URL, spare.URL).hello(t)
	rig.WantError(t, err, "hung up")
	rig.Equal(t, len(spare.Requests()), 0)
}

func TestRestGrowsAndEnds(t *testing.T) {
	fail := modeltest.Fail(500, "oops")
	d := setUp(t, pair+", retries: 0", modeltest.New(t, fail, fail, busy("900"), modeltest.Say("Back."), fail).URL, modeltest.New(t).URL)
	var who []string
	for _, later := range []time.Duration{0, time.Minute, time.Minute, time.Minute, 14 * time.Minute, time.Minute, 0, -time.Hour} {
		d.now = d.now.Add(later)
		resp, err := d.hello(t)
		rig.Check(t, err)
		who = append(who, resp.Model)
	}
	rig.Equal(t, strings.Join(who, " "), "spare spare spare spare spare m spare m")
	rig.Equal(t, d.health().Condition, agent.OK)
}

func TestAllAreAskedWhenAllAreDown(t *testing.T) {
	d := setUp(t, pair, modeltest.New(t, always(modeltest.Fail(401, "one"))...).URL, modeltest.New(t, modeltest.Fail(401, "two")).URL)
	_, err := d.hello(t)
	rig.WantError(t, err, "one", "two")
	resp, err := d.hello(t)
	rig.Check(t, err)
	rig.Equal(t, resp.Model, "spare")
}

func TestSlowServerGetsItsTimeWhenTheFallbackFails(t *testing.T) {
	main, warmed := modeltest.New(t, modeltest.Until(nil), modeltest.Say("Loaded.")), make(chan string, 1)
	main.Mux.HandleFunc("POST /api/generate", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		warmed <- string(body)
	})
	d := setUp(t, pair+", provider: ollama, patience: 100ms", main.URL, modeltest.New(t, modeltest.Fail(401, "no")).URL)
	rig.Equal(t, d.say(t, "hello"), "Loaded.")
	rig.Equal(t, <-warmed, `{"model":"m"}`)
}

func TestCancelEndsAPauseAndBlamesNobody(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d := setUp(t, at, modeltest.New(t, busy("9")).URL)
	d.sleep = func(ctx context.Context, pause time.Duration) error { cancel(); return sleep(ctx, pause) }
	_, err := d.host.Ask(ctx, agent.Message{Channel: "test", Text: "hello"})
	rig.Equal(t, errors.Is(err, context.Canceled), true)
	rig.Equal(t, d.health().Condition, agent.OK)
}

func TestModelCommand(t *testing.T) {
	main, spare := modeltest.New(t, modeltest.Fail(401, "who?")), modeltest.New(t)
	main.Mux.Handle("GET /v1/models", modeltest.Raw(`{"data":[{"id":"m"},{"id":"big:latest"}]}`))
	d := setUp(t, pair, main.URL, spare.URL)
	answers := func() string {
		resp, err := d.hello(t)
		rig.Check(t, err)
		return resp.Model
	}
	rig.Equal(t, answers(), "spare")
	lines := strings.Split(d.say(t, "/model"), "\n")
	wantIn(t, lines[0], "m at 127.0.0.1:", "down until 12:01", "refused the key")
	wantIn(t, lines[1], "spare at 127.0.0.1:", "in use")

	_, err := d.turn(t, agent.Message{Text: "/model spare", Level: agent.Household})
	rig.WantError(t, err, "only an owner")
	_, err = d.turn(t, agent.Message{Text: "/model bgi"})
	rig.WantError(t, err, `no model named "bgi"`, "big:latest")

	for _, name := range []string{"SPARE", "m", "big"} {
		wantIn(t, d.say(t, "/model "+name), "Now using "+strings.ToLower(name))
		rig.Equal(t, answers(), strings.ToLower(name))
		rig.Check(t, d.start(t, pair, main.URL, spare.URL))
		rig.Equal(t, answers(), strings.ToLower(name))
	}
	rig.Check(t, d.start(t, "url: %q, name: edited", main.URL))
	rig.Equal(t, answers(), "edited")
}
