package schedule

import (
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestWhatCameDueWhileOffComesOnceAndLate(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when="daily 7:00"`)
		b.do(`/schedule when="every 2 hours" text=stretch`)
		b.do(`/schedule when=7pm text=news task=true`)
		b.boot("2030-06-18 05:00")
		b.pass(2*time.Hour,
			"Tue 05:00:01 ann: This is late: it was due on Friday 14 June at 14:00. Reminder: stretch",
			"Tue 05:00:01 ann: This is late: it was due on Friday 14 June at 19:00. done",
			"Tue 05:00:01 ann: This is late: it was due on Saturday 15 June at 07:00. This is your 07:00 alarm.",
			"Tue 06:00:00 ann: Reminder: stretch",
			"Tue 07:00:00 ann: This is your 07:00 alarm.")
		b.boot("2030-06-18 07:01")
		b.pass(time.Minute)
	})
}

func TestATimerDoesNotJumpWithTheClock(t *testing.T) {
	for to, want := range map[string]string{"2030-06-20 18:00": "Thu 18:06:00", "2030-06-14 09:00": "Fri 09:06:00", "1970-01-01 01:00": "Thu 01:06:00"} {
		onBoard(t, func(b *board) {
			b.do(`/timer duration=10m name=egg`)
			b.pass(4 * time.Minute)
			b.off() // only peep restarts, not the board
			b.setClock(to)
			b.start()
			b.pass(time.Hour, want+" ann: Your egg timer is done.")
		})
	}
}

func TestAStepForwardIsNoticedWithoutAWrite(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when=13:00 text=lunch`)
		b.do(`/schedule when=15:00 text=tea`)
		commits := b.seen().commits
		b.pass(time.Minute)
		b.setClock("2030-06-14 12:59")
		rig.Equal(b.t, b.seen().commits, commits)
		b.pass(time.Minute, "Fri 13:00:00 ann: Reminder: lunch")
		b.setClock("2030-06-14 16:00")
		b.pass(0, "Fri 16:00:00 ann: This is late: it was due today at 15:00. Reminder: tea")
	})
}

func TestNothingFiresTwiceAfterAStepBack(t *testing.T) {
	for _, back := range []string{"2030-06-15 06:50", "2030-06-14 06:50"} {
		onBoard(t, func(b *board) {
			b.do(`/schedule when="daily 7:00"`)
			b.pass(20*time.Hour, "Sat 07:00:00 ann: This is your 07:00 alarm.")
			b.setClock(back)
			b.pass(time.Hour)
			b.boot(back)
			b.pass(time.Date(2030, 6, 16, 8, 0, 0, 0, b.device.Zone).Sub(b.now()), "Sun 07:00:00 ann: This is your 07:00 alarm.")
		})
	}
}

func TestABootOnAWrongClock(t *testing.T) {
	for _, wrong := range []string{"1970-01-01 01:00", "2029-10-01 09:00"} {
		onBoard(t, func(b *board) {
			b.do(`/schedule when="daily 7:00"`)
			b.do(`/timer duration=10m name=egg`)
			b.boot(wrong)
			b.pass(10*time.Minute - time.Second) // the timer cannot have had longer to run
			rig.Equal(b.t, len(b.listen(time.Second)), 1)
			b.pass(2 * day)
			rig.Equal(b.t, strings.HasPrefix(b.fault(name), "the clock is not set"), wrong < "2")
			b.setClock("2030-06-17 12:00")
			b.pass(time.Hour, "Mon 12:00:00 ann: This is late: it was due on Saturday 15 June at 07:00. This is your 07:00 alarm.")
			rig.Equal(b.t, b.fault(name), "")
		})
	}
}

func TestJobsMadeOnAWrongClock(t *testing.T) {
	for _, wrong := range []string{"1970-01-01 01:00", "2029-10-01 09:00", "2035-01-01 09:00"} {
		onBoard(t, func(b *board) {
			b.boot(wrong)
			b.do(`/schedule when="tomorrow 8:00" text=bins`)
			b.do(`/schedule when="in 3 hours" text=oven`)
			b.pass(time.Hour)
			b.setClock("2030-06-14 13:00")
			b.boot("2030-06-14 14:00") // which knows nothing of the step
			b.pass(2*day, "Fri 15:00:00 ann: Reminder: oven", "Sat 08:00:00 ann: Reminder: bins")
		})
	}
}

func TestAJobFromABootThatNeverLearntTheTime(t *testing.T) {
	onBoard(t, func(b *board) {
		b.boot("1970-01-01 01:00")
		b.do(`/schedule when=7pm text=bins`, `Set: reminder "bins", for "7pm", held until the device's clock is set.`)
		b.pass(2 * day)
		b.boot("2030-06-14 12:00")
		b.pass(time.Hour)
		b.boot("2030-06-14 20:00")
		b.pass(2*day, "Fri 20:00:01 ann: This is late: it was due today at 19:00. Reminder: bins")
	})
}

func TestAClockThatWasYearsAheadDoesNotSilenceAnAlarm(t *testing.T) {
	onBoard(t, func(b *board) {
		b.do(`/schedule when="daily 7:00"`)
		b.boot("2035-01-01 12:00")
		b.listen(time.Hour)
		b.setClock("2030-06-14 14:00")
		b.pass(day, "Sat 07:00:00 ann: This is your 07:00 alarm.")
	})
}
