package rules

import (
	"fmt"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfRules(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		for i := range maxRules {
			f.save(fmt.Sprint("r", i), "{at: 7am}", "{say: hi}")
		}
		_, err := f.host.Ask(t.Context(), agenttest.From("owner", agent.Owner, "/rules save {name: more, when: {at: 7am}, do: {say: hi}}"))
		rig.WantError(t, err, "200 rules, which is the limit")
	})
}
