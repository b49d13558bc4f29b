package rule

import (
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

// FuzzRule holds that any text, a person's or a model's, is refused or can be read back and timed.
func FuzzRule(f *testing.F) {
	f.Add(sample)
	f.Add(`{"name":"a","when":[{"at":"sunset + 10m"},{"device":"air","above":5,"for":"2h"}],"if":{"time":"22:00-07:00","days":["sat"]},` +
		`"do":"[{set: lights, room: hall, to: {brightness: 40}}, {wait: 5s}, {say: Hi}]"}`)
	f.Add("name: b\nwhen: [{at: weekdays 7:00}, {button: remote, is: single}]\nif: {device: door, not: open}\ndo: [{notify: x, to: ann}, {ask: why}]")
	w, now := world(), time.Date(2030, time.June, 14, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		written, _ := FromJSON(text)
		for _, text := range []string{Clean(text), written} {
			r, err := Parse(text)
			if err == nil {
				err = r.Bind(w, agent.Household, nil)
			}
			if err != nil {
				rig.WantError(t, err)
				continue
			}
			if r.Allows(w, now); r.Words(w, agent.Household) == "" || max(len(r.When), len(r.If), len(r.Do)) > maxClauses {
				t.Errorf("it took %+v", r)
			}
		}
	})
}
