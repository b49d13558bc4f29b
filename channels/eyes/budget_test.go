package eyes

import (
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/board"
	"example.com/peep/internal/display"
	"example.com/peep/internal/face"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/chiptest"
)

// desk is the plugin with its real driver on a bus that counts. Time is in its hands.
type desk struct {
	*stage
	*easel
	bus *chiptest.Bench
	now time.Duration
}

func onDesk(t testing.TB, chip, style string, use func(*desk)) {
	p, bus := New().(*plugin), &chiptest.Bench{}
	p.config.Style.Name, p.config.Bus, p.config.DC = style, []string{"spi0.0", "spi0.1"}, "25"
	board.Of(agenttest.Host(t, p)).Hardware = bus
	p.stage.face = face.New(1, p.config.Style)
	fitting, err := p.fitPanel(chip, "the test")
	rig.Check(t, err)
	rig.Check(t, fitting.Use(func(panel display.Panel) error {
		d := &desk{stage: p.stage, easel: newEasel(panel), bus: bus}
		d.play(t, time.Second)
		use(d)
		return nil
	}))
}

// play draws what animate would in that time, and gives the bytes that it took.
func (d *desk) play(t testing.TB, length time.Duration) (sent int) {
	end := d.now + length
	for next := d.now; next < end; next = max(d.easel.scene.until, next+frameTime) {
		d.start = time.Now().Add(-next)
		if err := d.draw(d.stage); err != nil {
			t.Fatal(err)
		}
	}
	d.now = end
	return d.bus.Sent().Bytes
}

func TestIdleSendsLittleAndSleepNothing(t *testing.T) {
	for chip, frame := range map[string]int{"gc9a01": 2 * 240 * 240 * 2, "ssd1306": 2 * 128 * 64 / 8} {
		for _, style := range []string{"robot", "round"} {
			onDesk(t, chip, style, func(d *desk) {
				share := 100 * float64(d.play(t, time.Minute)) / float64(60*30*frame)
				if t.Logf("%s, %s: %.1f%% of full frames", chip, style, share); share == 0 || share > 15 {
					t.Error("the budget is 15%")
				}
				d.now = d.habits.Sleep
				d.play(t, time.Minute)
				rig.Equal(t, d.play(t, 24*time.Hour), 0)
			})
		}
	}
}

// talk gives a way to draw frames that all differ: of speech, in every mood in turn.
func (d *desk) talk(t testing.TB) (frame func()) {
	d.take(agent.Speaking, d.now)
	moods := face.Moods()
	return func() {
		d.mood = moods[int(d.now/time.Second)%len(moods)]
		d.play(t, frameTime)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	onDesk(t, "gc9a01", "round", func(d *desk) {
		frame := d.talk(t)
		d.signs.Muted, d.timerEnd = true, time.Hour
		rig.Equal(t, testing.AllocsPerRun(100, frame), 0)
	})
}

// BenchmarkFrame times two 240x240 eyes, from the stage to the bus.
func BenchmarkFrame(b *testing.B) {
	for _, style := range []string{"robot", "round"} {
		b.Run(style, func(b *testing.B) {
			onDesk(b, "gc9a01", style, func(d *desk) {
				frame := d.talk(b)
				for b.ReportAllocs(); b.Loop(); {
					frame()
				}
			})
		})
	}
}
