package tape_test

import (
	"bytes"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
	"example.com/peep/tape/internal/pages"
)

// FuzzImport holds that a refused file adds nothing, and that an accepted one is all there, once.
func FuzzImport(f *testing.F) {
	f.Add(`{"id":1,"session":"a","time":"2030-06-14T12:00:00+02:00","kind":"message","role":"User","text":"café 厨房"}` + "\r\n\n" +
		`{"session":"b","time":"2030-06-14T12:00:00Z","kind":"tool_call","name":"n","call":"c","turn":"t","opaque":{"a":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		store := agenttest.Tape(t)
		added, _, err := tape.Import(store, strings.NewReader(text))
		if rig.Equal(t, len(everything(t, store)), added); err != nil {
			rig.Equal(t, added, 0)
			return
		}
		for _, again := range []string{text, export(t, store)} {
			more, skipped, err := tape.Import(store, strings.NewReader(again))
			rig.Check(t, err)
			rig.Equal(t, [2]int{more, skipped}, [2]int{0, added})
		}
	})
}

// FuzzPages holds that the reader of a damaged tape finds only values that lie where it says.
func FuzzPages(f *testing.F) {
	f.Add(uint32(4096), []byte{1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0xff, 0xff, 0xff, 0xff})
	_, sound := written(f)
	f.Fuzz(func(t *testing.T, at uint32, damage []byte) {
		rig.Frugal(t, len(sound))
		content := bytes.Clone(sound)
		copy(content[int(at>>8)*4096%len(content)+int(at&0xff):], damage) // what matters is at the start of a page
		visit := func(item pages.Item) {
			if item.Bucket == nil && !bytes.HasPrefix(content[item.At:], item.Value) {
				t.Errorf("%q is not at %d", item.Value, item.At)
			}
		}
		file := pages.Open(bytes.NewReader(content), int64(len(content)))
		file.Scan(visit)
		for _, root := range file.Roots {
			buckets, _ := root.Buckets()
			for _, b := range buckets {
				_ = b.Each(visit)
			}
		}
	})
}
