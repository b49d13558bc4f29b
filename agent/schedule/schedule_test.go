package schedule_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"example.com/peep/agent/schedule"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	os.Exit(m.Run())
}

func TestAReminderFromAskArrivesUnderRun(t *testing.T) {
	server := modeltest.New(t, modeltest.Call("schedule", `{"when":"in 1 second","text":"call Mum"}`), modeltest.Say("I will."))
	peep := peeptest.New(t, server.Config()+"heartbeat: {every: 1h, quiet: off}", schedule.New, schedule.Heartbeat)
	peep.Do("ask", "remind me to call Mum")
	peep.Start().Out.Await(t, "Reminder: call Mum")
	rig.Equal(t, peep.Do("ask", "/timers"), "Nothing is scheduled.\n")
	rig.Equal(t, len(server.Requests()), 2)

	var sent struct{ Tools []json.RawMessage }
	rig.Check(t, json.Unmarshal(server.Requests()[0].Body, &sent))
	size := 0
	for i, tool := range server.Requests()[0].Tools {
		if name := tool.Function.Name; name == "timer" || name == "schedule" {
			size += len(sent.Tools[i])
		}
	}
	if t.Log(size, "bytes of tools"); size == 0 || size > 950 {
		t.Error("the tools' budget is 950 bytes")
	}
}

func TestAskWarnsThatATimerNeedsARunningPeep(t *testing.T) {
	peep := peeptest.New(t, "", schedule.New)
	warned := func(text string) bool {
		var log rig.Output
		rig.Check(t, peep.Exec(t.Context(), nil, t.Output(), &log, "ask", text))
		return strings.Contains(log.String(), "start `peep run`")
	}
	rig.Equal(t, warned("/timer action=start duration=1h"), true)
	rig.Equal(t, warned("/timers"), false)
	run := peep.Start()
	rig.Equal(t, warned("/timer action=start duration=2h"), false)
	rig.Equal(t, strings.Contains(run.Log.String(), "not running"), false)
}
