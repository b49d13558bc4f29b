package schedule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/rig"
)

func (b *board) write(tasks string) {
	rig.Check(b.t, os.WriteFile(filepath.Join(b.device.Home, "Heartbeat.MD"), []byte(tasks), 0o600))
}

func TestAHeartbeatWithNoTasksCostsNothing(t *testing.T) {
	onBoard(t, func(b *board) {
		b.pass(time.Hour)
		for _, text := range []string{
			"", "\uFEFF# Tasks\r\n\r\n  ## Done \r\n- [X] buy milk\r\n- [ ]\r\n", "Tasks\n=====\n<!-- check\nthe post -->\n* \n1. [x] a\n---\n```md\n# a\n```",
		} {
			b.write(text)
			b.pass(time.Hour)
		}
		b.write(strings.Repeat("x", layer.MaxHeartbeat+1))
		b.pass(time.Hour)
		rig.Equal(t, b.fault(beatName), "Heartbeat.MD is larger than 8 KiB: shorten it")
		rig.Equal(t, b.seen().commits+len(b.seen().requests), 0)
	})
	for _, text := range []string{"check the post", "# Tasks\n- [ ] check the post\n---", "<!-- a -->b<!-- c -->", "看看天气"} {
		rig.Equal(t, hasTasks(text), true)
	}
}

func TestAHeartbeatTellsOnlyNewsToWhoSpokeLast(t *testing.T) {
	onBoard(t, func(b *board) {
		b.write("- check the post")
		b.do("hello")
		rig.Equal(t, b.seen().commits, 2)
		_, err := b.host.Ask(b.t.Context(), agent.Message{Channel: "group", Peer: "guest", Text: "hello"})
		rig.Check(b.t, err)
		b.boot("2030-06-14 12:00")
		b.then(agent.Response{Text: "HEARTBEAT_OK"}, agent.Response{Text: "All is well. **HEARTBEAT_OK**"},
			calls("water", "{}"), agent.Response{Text: "A parcel came."}, agent.Response{Model: "down"})
		b.pass(2*time.Hour, "Fri 13:30:00 ann: A parcel came.")
		rig.Equal(t, b.fault(beatName), "the model is down")
		last := b.seen().requests[len(b.seen().requests)-1]
		rig.Equal(t, []string{last.System, last.Entries[1].Text}, []string{"The tasks in HEARTBEAT.md:\n- check the post", "A parcel came."})

		b.listen(6 * time.Hour)
		rig.Equal(t, len(b.seen().requests[len(b.seen().requests)-1].Entries), 2*beatsKept+1)
		rig.Equal(t, b.fault(beatName), "")
	})
}

func TestAHeartbeatSkipsQuietAndBusyTimes(t *testing.T) {
	onBoard(t, func(b *board) {
		b.beat.Channel, b.beat.Peer = "mqtt", "bob"
		b.boot("2030-06-14 21:00")
		b.write("check the post")
		b.do("hello")
		b.pass(10*time.Hour, "Fri 21:30:00 bob: done", "Sat 07:00:00 bob: done")
		leave := b.host.Enter(agent.Listening)
		b.pass(time.Hour)
		leave()
		b.pass(30*time.Minute, "Sat 08:30:00 bob: done")
		b.boot("1970-01-01 12:00")
		b.pass(time.Hour)
	})
}

func TestADailyHeartbeatOutwaitsTheQuietHours(t *testing.T) {
	onBoard(t, func(b *board) {
		b.beat.Channel, b.beat.Peer, b.beat.Every = "mqtt", "bob", day
		b.boot("2030-06-14 23:00")
		b.write("check the post")
		b.pass(2*day, "Sun 07:00:00 bob: done")
	})
}
