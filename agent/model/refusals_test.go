package model

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func (d *device) complete(t *testing.T, text string, images ...[]byte) (agent.Response, error) {
	return d.Complete(t.Context(), agent.Request{Entries: []tape.Entry{user(text)}, Images: images}, func(string) {})
}

func TestAStatusCountsAsWhatItsWordsMean(t *testing.T) {
	for _, c := range []struct {
		reply     modeltest.Reply
		says      string
		ofRequest bool
	}{
		{refuse(400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`), "check model.key", false},
		{modeltest.Fail(400, "Your credit balance is too low to access the Anthropic API."), "the account's quota", false},
		{modeltest.Fail(403, `m requires moderation on OpenAI. Your input was flagged for "violence"`), "refused the request (HTTP 403", true},
		{modeltest.Fail(404, "No endpoints found that support image input"), "refused the request (HTTP 404", true},
		{modeltest.Fail(500, "image input is not supported - hint: you may need to provide the mmproj"), "refused the request (HTTP 500", true},
	} {
		d := setUp(t, at, modeltest.New(t, c.reply).URL)
		_, err := d.complete(t, "this?", []byte(png))
		rig.WantError(t, err, c.says)
		rig.Equal(t, is[remote.Rejected](err), c.ofRequest)
		rig.Equal(t, d.chain()[0].state().down.holds(d.now), !c.ofRequest)
	}
}

func TestAnImageThatBreaksAServerDoesNotRestIt(t *testing.T) {
	d := setUp(t, pair+", retries: 0", modeltest.New(t, modeltest.Fail(500, "oops")).URL, modeltest.New(t).URL)
	for _, want := range []string{"spare", "m"} {
		resp, err := d.complete(t, "this?", []byte(png))
		rig.Check(t, err)
		rig.Equal(t, resp.Model, want)
	}
}

func TestMoreThanAMinutesTokensIsTooLongForTheLastServer(t *testing.T) {
	long := strings.Repeat("long ", 6000)
	for _, reply := range []modeltest.Reply{
		modeltest.Fail(413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 8457"),
		modeltest.Fail(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 34238."),
	} {
		_, err := setUp(t, at, modeltest.New(t, reply).URL).complete(t, long)
		rig.Equal(t, errors.Is(err, agent.ErrOverflow), true)

		resp, err := setUp(t, pair, modeltest.New(t, reply).URL, modeltest.New(t).URL).complete(t, long)
		rig.Check(t, err)
		rig.Equal(t, resp.Model, "spare")
	}
	d := setUp(t, at, modeltest.New(t, modeltest.Fail(429, "Rate limit reached on tokens per minute (TPM): Limit 8000, Used 7000")).URL)
	_, err := d.complete(t, long) // which a wait does mend
	rig.Check(t, err)
}

func TestGeminisWaitIsInTheBody(t *testing.T) {
	d := setUp(t, at, modeltest.New(t, refuse(429, `[{"error": {"code": 429, "details": [{"retryDelay": "4s"}]}}]`)).URL)
	d.say(t, "hello")
	rig.Equal(t, d.pauses, []time.Duration{4 * time.Second})
}

func TestAnErrorLineOfLlamaCPPIsRead(t *testing.T) {
	reply := modeltest.Raw(`error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\ndata: [DONE]\n\n")
	_, err := setUp(t, at, modeltest.New(t, reply).URL).hello(t)
	rig.Equal(t, errors.Is(err, agent.ErrOverflow), true)
}
