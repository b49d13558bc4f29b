package schedule

import (
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestAHeartbeatAtItsLimitRunsAndNamesLostAccents(t *testing.T) {
	onBoard(t, func(b *board) {
		b.write(rig.Padded("# Tasks\r\n- make the caf\xe9\n", maxBeatFile))
		b.pass(time.Hour, "Fri 12:30:00 local: done", "Fri 13:00:00 local: done")
		rig.Equal(t, b.fault(beatName), "Heartbeat.MD has lost some letters, as line 2 is not UTF-8: save the file as UTF-8")
	})
}
