package schedule

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/erase"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

const day = 24 * time.Hour

func TestTimers(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/timer duration=10m name="tea timer"`, `Set: timer "tea", due in 10 minutes (today at 12:10).`)
		b.do(`/timer duration=5m`)
		b.do(`/timer action=Start duration="five minutes"`, `Set: timer "5 minute #2", due in 5 minutes (today at 12:05).`)
		b.pass(90 * time.Second)
		_, err := b.try(`/timer action=pause`)
		rig.WantError(b.t, err, "3 match", `"tea"`)
		b.do(`/timer action=pause name=Tea`, `timer "tea", paused with 8 minutes 30 seconds left.`)
		b.do(`/timer action=cancel name=#2`, `Cancelled: timer "5 minute #2".`)
		b.do(`/timer action=add name="5 minutes" duration=1m`, `timer "5 minute", due in 4 minutes 30 seconds (today at 12:06).`)
		b.pass(time.Hour, "Fri 12:06:00 ann: Your 5 minute timer is done.")

		b.boot("2030-06-14 15:00")
		b.do(`/timer action=add duration=30s`, `timer "tea", paused with 9 minutes left.`)
		b.do(`/timer action=resume`, `timer "tea", due in 9 minutes (today at 15:09).`)
		b.pass(10*time.Minute, "Fri 15:09:00 ann: Your tea timer is done.")
		b.do(`/timer action=add name=tea duration=2m`) // a snooze
		b.pass(time.Hour, "Fri 15:12:00 ann: Your tea timer is done.")
		b.do(`/timers`, "Nothing is scheduled.")
		rig.Equal(b.t, len(b.seen().requests), 0)
	})
}

func TestAlarmsRemindersAndTasks(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when="weekdays 7:00"`, `Set: alarm, every weekday at 07:00, due on Monday 17 June at 07:00 (in 2 days 19 hours).`)
		b.do(`/schedule when="sunday 9am"`)
		b.do(`/schedule when=7pm text="call Mum"`, `Set: reminder "call Mum", due today at 19:00 (in 7 hours).`)
		b.do(`/schedule when=19:00 text="call Mum"`, `Already set: reminder "call Mum", due today at 19:00 (in 7 hours).`)
		b.do(`/schedule when="0 8 * * *" text="water the plants" task=true`)
		b.then(calls("water", "{}"), agent.Response{Text: "Watered."})
		b.pass(day, "Fri 19:00:00 ann: Reminder: call Mum", "Sat 08:00:00 ann: Watered.")
		rig.Equal(b.t, b.seen().runs, 1)
		rig.Equal(b.t, agenttest.Lines(b.t, b)[20:23], []string{
			`user: (The reminder "call Mum" is due.)`, "assistant: Reminder: call Mum",
			"user: A task that I scheduled earlier is due. Do it now, and do not schedule it again: water the plants",
		})
		ring := b.seen().requests[0].Entries[0] // so "snooze that" has something to go on
		rig.Equal(b.t, fmt.Sprint(ring.Session, " ", ring.Level, " ", ring.Name[:9]), "mqtt:ann household schedule/")

		b.do(`/schedule action=cancel text="the plants"`, `Cancelled: task "water the plants".`)
		b.do(`/schedule action=cancel text="the 9am alarm"`, `Cancelled: alarm.`)
		_, err := b.try(`/schedule action=cancel text=alarm when=9am`)
		rig.WantError(b.t, err, "nothing matches", "every weekday at 07:00")
		b.pass(3*day, "Mon 07:00:00 ann: This is your 07:00 alarm.", "Tue 07:00:00 ann: This is your 07:00 alarm.")
		b.do(`/timer duration=1h`)
		b.do(`/schedule action=cancel text=all`, `Cancelled: timer "1 hour".`, `Cancelled: alarm.`)
		b.pass(7 * day)
	})
}

func TestAnAlarmKeepsToTheUsersClocks(t *testing.T) {
	onBoard(t, func(b *board) {
		b.boot("2030-10-26 12:00")
		b.do(`/schedule when="daily 2:30"`)
		b.pass(2*day, "Sun 02:30:00 ann: This is your 02:30 alarm.", "Mon 02:30:00 ann: This is your 02:30 alarm.")
		b.device.Zone, b.device.Language = time.FixedZone("east", 8*3600), "zh"
		b.boot("2030-10-28 20:00")
		b.pass(day, "Tue 02:30:00 ann: 02:30的闹钟响了。")
		b.do(`/timer duration=90秒`)
		b.pass(time.Hour, "Tue 20:01:30 ann: 1分钟30秒计时器时间到了。")
	})
}

func TestBadRequestsNameTheFix(t *testing.T) {
	onBoard(t, func(b *board) {
		for line, want := range map[string]string{
			`/schedule when="today 8:00"`:                   "it is now Friday 2030-06-14 12:00: give a later time",
			`/schedule when="0 0 31 2 *"`:                   "never comes",
			`/schedule text=milk`:                           `"when" is missing`,
			`/schedule when="0,2 9 * * *" text=x task=true`: "at most every 5 minutes",
			`/schedule action=cancel text=milk`:             `nothing matches "milk"`,
			`/timer duration=10`:                            "give numbers with units",
		} {
			_, err := b.try(line)
			rig.WantError(b.t, err, want)
		}
		b.do(`/timers`, "Nothing is scheduled.")
		_, err := b.host.Ask(b.t.Context(), agent.Message{Channel: "group", Text: "/timers"})
		rig.WantError(b.t, err, "guest")
	})
}

func TestAScheduledTurnCannotSchedule(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when=1m text=again task=true`)
		b.then(calls("schedule", `{"when":"1m","text":"again","task":true}`), calls("timer", `{"duration":"1m"}`))
		b.pass(day, "Fri 12:01:00 ann: done")
		rig.Equal(b.t, strings.Count(strings.Join(agenttest.Lines(b.t, b), "\n"), errUnasked.Error()), 2)
	})
}

func TestTheRecordsAreTheTruth(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when=1h text="see Dr Secret"`)
		b.do(`/schedule when=2h text=gone`)
		b.pass(time.Minute)
		records, err := b.Records(name, jobKey)
		rig.Check(b.t, err)
		for i, r := range records {
			if records[i].Value = []byte(strings.ReplaceAll(string(r.Value), "Secret", "X")); strings.Contains(string(r.Value), "gone") {
				records[i].Value = []byte("{")
			}
		}
		rig.Check(b.t, b.Commit(tape.Batch{Records: records}))
		b.pass(day, "Fri 13:00:00 ann: Reminder: see Dr X")
		rig.Equal(b.t, b.fault(name), "1 stored jobs cannot be read: `/schedule action=cancel text=broken` removes them")
		b.do(`/schedule action=cancel text=broken`)
		rig.Equal(b.t, b.fault(name), "")
	})
}

func TestForgettingTakesOnlyTheJobsThatItEmpties(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when=1h text="see Dr Secret"`)
		b.do(`/schedule when=2h text=pills`)
		b.pass(time.Minute)
		for _, text := range []string{"Secret", "reminder"} {
			_, err := erase.Text(b.Store, b.t.TempDir(), text)
			rig.Check(b.t, err)
		}
		b.pass(day, "Fri 14:00:00 ann: Reminder: pills")
		records, err := b.Records(name, jobKey)
		rig.Check(b.t, err)
		rig.Equal(b.t, len(records), 0)
	})
}

func TestListWithATimeAndATextSets(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule action=list when=1h`)
		b.do(`/schedule action=list text=pills`)
		b.do(`/schedule action=list when=2h text=bins`)
		b.pass(day, "Fri 14:00:00 ann: Reminder: bins")
	})
}

func TestTheListAsData(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when="daily 8:00" text=pills`)
		b.do(`/timer duration=90s name=egg`)
		p := newPlugin(b)
		agenttest.Start(b.t, agent.Options{Device: b.device, Store: b, Now: b.now, Plugins: []agent.Plugin{p}})
		got, err := p.Commands()[0].Run(b.t.Context(), func(any) error { return nil }, nil)
		rig.Check(b.t, err)
		rows := got.([]jobs.Row)
		rows[0].ID, rows[1].ID = "a", "b"
		data, err := json.Marshal(rows)
		rig.Check(b.t, err)
		rig.Equal(b.t, string(data), `[{"id":"a","kind":"timer","text":"egg","due":"2030-06-14T12:01:30+02:00","left":90},`+
			`{"id":"b","kind":"reminder","text":"pills","due":"2030-06-15T08:00:00+02:00","left":72000,"repeats":"every day at 08:00"}]`)
	})
}
