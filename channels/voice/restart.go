package voice

import (
	"context"
	"time"

	"example.com/peep/internal/phrase"
)

const (
	cutKey = "cut"
	// stillWaiting covers an update that is tried and rolled back. Later, an apology would only startle.
	stillWaiting = 5 * time.Minute
)

var restarted = phrase.Phrase{EN: "Sorry, I had to restart before I could finish.", ZH: "抱歉，我还没回答完就重启了。"}

// noteCut leaves word for the next start. Other channels are told of a stop at once, but the speaker is closing.
func (p *plugin) noteCut() {
	if err := p.host.Save(cutKey, p.host.Now()); err != nil {
		p.host.Log.Warn("the room will not hear why it got no answer", "err", err)
	}
}

// explainCut tells the room, at most once, why its last request went unanswered.
func (p *plugin) explainCut(ctx context.Context) {
	select {
	case <-p.mouth.mixer.Ready():
	case <-ctx.Done():
		return
	}
	var cut time.Time
	if p.host.Load(cutKey, &cut) != nil || cut.IsZero() || p.host.Save(cutKey, nil) != nil {
		return
	}
	if p.host.Now().Sub(cut).Abs() < stillWaiting {
		_ = p.Announce(ctx, restarted.In(p.host.Device.Language)) // its faults are in the health list
	}
}
