package model

import (
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func TestThinkingWithNoOpeningTagIsLearnt(t *testing.T) {
	muses, plain := modeltest.Say("They greet", " me.</th", "ink>\n\nHi", "."), modeltest.Say("Hi", ".")
	server := modeltest.New(t, muses)
	d := setUp(t, at+", retries: 0", server.URL)
	d.say(t, "hello")
	rig.Check(t, d.start(t, at+", retries: 0", server.URL))

	const spoken, written = true, false
	for i, step := range []struct {
		quick bool
		reply modeltest.Reply
		want  []string
	}{
		{spoken, muses, []string{"\n\nHi", "."}},
		{spoken, plain, []string{"Hi."}}, // late, but not lost
		{spoken, plain, []string{"Hi", "."}},
		{written, modeltest.Steps(modeltest.Text("I need the time."), modeltest.Call("clock", "{}")), nil},
		{written, muses, []string{"\n\nHi", "."}},
		{spoken, plain, []string{"Hi", "."}},
		{written, modeltest.Steps(modeltest.Data(`{"choices":[{"delta":{"reasoning_content":"Hm."}}]}`), plain), []string{"Hi", "."}},
		{written, modeltest.Say("<think>Hm.</think>", "Hi", "."), []string{"<think>Hm.</think>Hi", "."}},
		{written, plain, []string{"Hi", "."}},
	} {
		server.Then(step.reply)
		var said []string
		_, err := d.Complete(t.Context(), agent.Request{Entries: []tape.Entry{user("hello")}, Quick: step.quick}, func(s string) { said = append(said, s) })
		rig.Check(t, err)
		if rig.Equal(t, said, step.want); t.Failed() {
			t.Fatal("at step", i)
		}
	}
}

func TestThinkingThatIsCutIsNotSaid(t *testing.T) {
	cut := modeltest.Data(`{"choices":[{"delta":{"content":"They greet"},"finish_reason":"length"}]}`, "[DONE]")
	d := setUp(t, pair+", retries: 0", modeltest.New(t, modeltest.Say("Hm.</think>Hi."), cut).URL, modeltest.New(t, modeltest.Say("Spare.")).URL)
	d.say(t, "hello")
	rig.Equal(t, d.say(t, "again"), "Spare.")
}
