package voice

import (
	"slices"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/speechtest"
)

func TestTheLimitOfWakeWords(t *testing.T) {
	r := furnish(t, nil, nil)
	r.setUp()
	rig.Edge(t, maxWakeWords, func(n int) error {
		r.config.Wake = slices.Repeat(r.config.Wake[:1], n)
		return r.loadWakeWords()
	}, "keep at most 8")
}

func TestTheLimitOfALentSound(t *testing.T) {
	t.Parallel()
	r := furnish(t, heard("hello"), nil)
	r.setUp()
	most := silence(longestClip)
	_, err := r.Transcribe(t.Context(), audio.EncodeWAV(most, rate))
	rig.Check(t, err)
	_, err = r.Transcribe(t.Context(), audio.EncodeWAV(append(most, 0), rate))
	rig.WantError(t, err, "too long", "at most 2 minutes")
}

func TestTheLimitOfFollowUps(t *testing.T) {
	t.Parallel()
	const enough = maxFollowUps + 10
	r := furnish(t, slices.Repeat(heard("and now the news"), enough), slices.Repeat([]speechtest.Reply{{Sound: silence(time.Millisecond)}}, enough))
	r.model.Otherwise(modeltest.Say("Really?"))
	r.config.Guess = false
	r.open().ask()
	for range maxFollowUps {
		r.answer()
	}
	r.events.Await(t, "agent.Phase idle")
	r.finish()
	rig.Equal(t, []int{r.count("Phase listening"), len(r.model.Requests())}, []int{1 + maxFollowUps, 1 + maxFollowUps})
}
