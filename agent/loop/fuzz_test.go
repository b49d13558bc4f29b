package loop

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzSieve holds that a text with no call in it passes whole, however the stream was divided.
func FuzzSieve(f *testing.F) {
	f.Add(`Sure. <tool_call>{"name":"clock","arguments":{}}</tool_call> Done`, uint8(0))
	f.Add("```json\n[{\"function\":{\"name\":\"other\"}}]\n``` a[1] `{x}` <function=clock>{}</function>", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		rig.Frugal(t, len(text))
		var said strings.Builder
		s := sieve{say: func(text string) { said.WriteString(text) }, offered: func(tool string) bool { return tool == "clock" }}
		for _, piece := range rig.Pieces(text, size) {
			s.write(piece)
		}
		if s.flush(); s.calls == nil {
			rig.Equal(t, said.String(), text)
		}
	})
}
