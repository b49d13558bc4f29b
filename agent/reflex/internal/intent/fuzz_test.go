package intent

import (
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzSentence holds that a sentence means one thing, each time and with any space round it.
func FuzzSentence(f *testing.F) {
	for _, text := range []string{
		"turn off all the lights in the kitchen", "set the lamp to fifty five percent", "set a pasta timer for 1.5 hours", "wake me at 7:30 pm",
		"add milk to the hardware store list", "is the front door locked?", "把客厅的灯调到百分之五十", "定一个十分钟的计时器",
	} {
		f.Add(text)
	}
	languages, w := []*Language{Load("en", nil), Load("zh", nil)}, world()
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		for _, l := range languages {
			if meant := meaning(l, text, w); len(text) < maxText-2 {
				rig.Equal(t, meaning(l, " "+text+" ", w), meant)
			}
		}
	})
}
