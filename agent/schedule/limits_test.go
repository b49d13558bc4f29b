package schedule

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

func TestAHeartbeatAtItsLimitRunsAndNamesLostAccents(t *testing.T) {
	onBoard(t, func(b *board) {
		b.write(rig.Padded("# Tasks\r\n- make the caf\xe9\n", layer.MaxHeartbeat))
		b.pass(time.Hour, "Fri 12:30:00 local: done", "Fri 13:00:00 local: done")
		rig.Equal(t, b.fault(beatName), "Heartbeat.MD has lost some letters, as line 2 is not UTF-8: save the file as UTF-8")
	})
}

func TestLimitsOfAJob(t *testing.T) {
	onBoard(t, func(b *board) {
		try := func(form string, v any) error { _, err := b.try(fmt.Sprintf(form, v)); return err }
		rig.Edge(b.t, maxText, func(n int) error { return try("/schedule when=7pm text=%s", strings.Repeat("x", n)) }, "the limit is 1000")
		rig.Edge(b.t, maxName, func(n int) error { return try("/timer duration=1m name=%s", strings.Repeat("x", n)) }, "the limit is 60")

		const reminder, task = `/schedule when="every %ds" text=x`, `/schedule when="every %ds" text=x task=true`
		rig.Check(b.t, errors.Join(try(reminder, 60), try(task, 300)))
		rig.WantError(b.t, try(reminder, 59), "at most every 1 minute")
		rig.WantError(b.t, try(task, 299), "at most every 5 minutes")
	})
}

func TestTheLimitOfJobs(t *testing.T) {
	onBoard(t, func(b *board) {
		var jobs []tape.Record
		for i := range maxJobs - 1 {
			jobs = append(jobs, tape.Record{Space: name, Key: fmt.Sprint(jobKey, i), Value: []byte(`{"kind":"timer","when":"1h","paused":true}`)})
		}
		rig.Check(b.t, b.host.Tape().Commit(tape.Batch{Records: jobs}))
		b.do("/timer duration=1m")
		_, err := b.try("/timer duration=1m")
		rig.WantError(b.t, err, "100 things are scheduled, which is the limit: cancel one")
	})
}
