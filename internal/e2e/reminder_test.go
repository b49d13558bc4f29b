//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestReminderInPlainWordsOutlastsARestart(t *testing.T) {
	t.Setenv("PEEP_CHAT", "SmolLM2-1.7B") // the default for a small machine cannot call tools
	binary := rig.Build(t, "./cmd/peep")
	realServers(t).use(t)
	start := func() (*rig.Output, func() error) {
		out, stop := rig.Start(t, exec.Command(binary, "run", "--mic", "off", "--speaker", "off"))
		out.Await(t, "peep is up")
		return out, stop
	}

	_, stop := start()
	t.Log(rig.Run(t, binary, "ask", "Remind me in 2 minutes to take the bins out"))
	rig.Check(t, stop())
	rig.Equal(t, strings.Contains(rig.Run(t, binary, "ask", "/timers"), "bins"), true)

	out, _ := start()
	out.Await(t, "Reminder")
	out.Await(t, "bins")
	t.Log(rig.Run(t, binary, "tape", "log"))
}
