package tapetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"example.com/peep/tape"
)

var checks = []struct {
	name string
	run  func(*subject)
}{
	{"ReadAgreesWithASlice", readAgreesWithASlice},
	{"RecordsAgreeWithAMap", recordsAgreeWithAMap},
	{"EveryFieldIsKept", everyFieldIsKept},
	{"ReadHasALimit", readHasALimit},
	{"BatchLandsWholeOrNotAtAll", batchLandsWholeOrNotAtAll},
	{"NothingIsSharedWithTheCaller", nothingIsSharedWithTheCaller},
	{"BatchesDoNotInterleave", batchesDoNotInterleave},
	{"SearchFinds", searchFinds},
	{"SearchLeavesOut", searchLeavesOut},
}

func readAgreesWithASlice(s *subject) {
	random, sessions := rand.New(rand.NewPCG(1, 2)), []tape.Session{"a", "ab", "厨房"}
	var entries []tape.Entry
	for step := range 150 {
		var batch []tape.Entry
		for range random.IntN(6) {
			e := said(sessions[random.IntN(3)], strings.Repeat("é", random.IntN(400)))
			if random.IntN(5) == 0 {
				e = anchor(e.Session, "summary")
			}
			batch = append(batch, e)
			e.ID = tape.ID(len(entries) + 1)
			entries = append(entries, e)
		}
		s.commit(batch...)
		if step%50 == 25 {
			s.reopen()
		}

		id := func() tape.ID { return tape.ID(random.IntN(2) * random.IntN(len(entries)+2)) }
		q := tape.Query{After: id(), Before: id(), Limit: 1 + random.IntN(20), Newest: random.IntN(2) == 0}
		if random.IntN(4) > 0 {
			q.Session, q.Anchors = sessions[random.IntN(3)], random.IntN(3) == 0
		}
		want := slices.DeleteFunc(slices.Clone(entries), func(e tape.Entry) bool {
			return e.ID <= q.After || q.Before != 0 && e.ID >= q.Before || q.Session != "" && e.Session != q.Session || q.Anchors && e.Kind != tape.Anchor
		})
		if extra := len(want) - q.Limit; extra > 0 && q.Newest {
			want = want[extra:]
		} else if extra > 0 {
			want = want[:q.Limit]
		}
		same(s, fmt.Sprintf("Read(%+v)", q), s.read(q), want)
	}
	same(s, "Read of the whole tape", s.read(tape.Query{}), entries)
}

func recordsAgreeWithAMap(s *subject) {
	random, spaces := rand.New(rand.NewPCG(3, 4)), []string{"a", "a1"}
	values := map[string]map[string][]byte{"a": {}, "a1": {}}
	for step := range 100 {
		var batch tape.Batch
		for range 3 {
			r := tape.Record{Space: spaces[random.IntN(2)], Key: fmt.Sprint(random.IntN(30))}
			delete(values[r.Space], r.Key)
			if random.IntN(3) > 0 {
				r.Value = fmt.Append([]byte("\x00\xff\n"), step)
				values[r.Space][r.Key] = r.Value
			}
			batch.Records = append(batch.Records, r)
		}
		s.check("Commit", s.store.Commit(batch))
		if step%50 == 25 {
			s.reopen()
		}

		space, prefix := spaces[random.IntN(2)], []string{"", "1", "21", "%"}[random.IntN(4)]
		var want []tape.Record
		for _, key := range slices.Sorted(maps.Keys(values[space])) {
			if strings.HasPrefix(key, prefix) {
				want = append(want, tape.Record{Space: space, Key: key, Value: values[space][key]})
			}
		}
		same(s, fmt.Sprintf("Records(%q, %q)", space, prefix), s.records(space, prefix), want)
	}
}

func everyFieldIsKept(s *subject) {
	e := said("a", "two\nlines, \"quoted\" \x00", strings.Repeat("long ", tape.MaxEntry/10))
	e.Turn, e.Level, e.Name, e.Call, e.Model, e.Failed, e.Aside = "turn", "owner", "name", "call", "model", true, true
	e.Data, e.Opaque = []byte(`{"a":1}`), []byte(`["b"]`)
	e.ID = 70 // as from an import: the store still gives its own
	s.commit(e)
	s.reopen()
	e.ID = 1
	same(s, "Read", s.read(tape.Query{}), []tape.Entry{e})
}

func readHasALimit(s *subject) {
	s.commit(slices.Repeat([]tape.Entry{said("a")}, tape.MaxRead+1)...)
	for _, limit := range []int{0, tape.MaxRead + 1} {
		if n := len(s.read(tape.Query{Limit: limit})); n != tape.MaxRead {
			s.Errorf("Read with the limit %d gives %d entries, and should give %d", limit, n, tape.MaxRead)
		}
	}
}

func batchLandsWholeOrNotAtAll(s *subject) {
	for fault, bad := range map[string]tape.Batch{
		"an entry past MaxEntry":    {Entries: []tape.Entry{said("a", strings.Repeat("x", tape.MaxEntry))}},
		"an entry that is invalid":  {Entries: []tape.Entry{said("", "no session")}},
		"a record past MaxEntry":    {Records: []tape.Record{{Space: "p", Key: "big", Value: make([]byte, tape.MaxEntry+1)}}},
		"a record that is nobody's": {Records: []tape.Record{{Key: "k", Value: []byte("v")}}},
	} {
		bad.Entries = slices.Insert(bad.Entries, 0, said("a", "zebra"))
		bad.Records = slices.Insert(bad.Records, 0, tape.Record{Space: "p", Key: "k", Value: []byte("v")})
		if s.store.Commit(bad) == nil {
			s.Errorf("Commit takes %s", fault)
		}
	}
	s.commit(said("a", "good"))
	for range 2 {
		same(s, "after refused batches, Read", texts(s.read(tape.Query{})), []string{"good"})
		same(s, "after refused batches, Records", s.records("p", ""), nil)
		same(s, "after refused batches, Search", s.search("zebra", 1), nil)
		s.reopen()
	}
}

func nothingIsSharedWithTheCaller(s *subject) {
	batch := func(id tape.ID) tape.Batch {
		e := said("a", "zebra")
		e.ID, e.Data, e.Opaque = id, []byte("1"), []byte("2")
		return tape.Batch{Entries: []tape.Entry{e}, Records: []tape.Record{{Space: "p", Key: "k", Value: []byte("3")}}}
	}
	given := batch(0)
	s.check("Commit", s.store.Commit(given))
	same(s, "after Commit, the caller's batch", given.Entries, batch(0).Entries)
	found, err := s.store.Search("zebra", 1)
	s.check("Search", err)
	for _, entries := range [][]tape.Entry{given.Entries, s.read(tape.Query{}), found} {
		for i, e := range entries {
			entries[i].Text = "scribble"
			copy(e.Data, "9")
			copy(e.Opaque, "9")
		}
	}
	for _, r := range slices.Concat(given.Records, s.records("p", "")) {
		copy(r.Value, "9")
	}
	same(s, "after the caller has changed its copies, Read", s.read(tape.Query{}), batch(1).Entries)
	same(s, "after the caller has changed its copies, Records", s.records("p", ""), batch(1).Records)
}

func batchesDoNotInterleave(s *subject) {
	const writers, batches = 4, 10
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			for i := range batches {
				e := said("a", fmt.Sprint("zebra ", w, i))
				err := s.store.Commit(tape.Batch{Entries: []tape.Entry{e, e}, Records: []tape.Record{{Space: "p", Key: e.Text, Value: []byte("v")}}})
				seen, errRead := s.store.Read(tape.Query{})
				_, errSearch := s.store.Search("zebra", 1)
				_, errRecords := s.store.Records("p", "")
				if err := errors.Join(err, errRead, errSearch, errRecords); err != nil {
					s.Error(err)
				} else if len(seen)%2 != 0 {
					s.Error("Read gives half of a batch")
				}
			}
		})
	}
	all.Wait()
	entries := s.read(tape.Query{})
	if records := s.records("p", ""); len(entries) != 2*writers*batches || len(records) != writers*batches {
		s.Fatalf("%d batches of two entries and a record leave %d entries and %d records", writers*batches, len(entries), len(records))
	}
	for pair := range slices.Chunk(entries, 2) {
		if pair[0].Text != pair[1].Text || pair[0].ID+1 != pair[1].ID {
			s.Fatalf("the entries %d and %d should be those of one batch", pair[0].ID, pair[1].ID)
		}
	}
}

func searchFinds(s *subject) {
	s.commit(said("a", "the bike needs oil"), said("b", "My red Bike, a gift"), said("a", "a red door"), said("a", "tea"))
	s.reopen()
	same(s, `Search("red BIKE", 1)`, s.search("red BIKE", 1), []string{"My red Bike, a gift"})
	same(s, `Search("bike", 9), sorted,`, slices.Sorted(slices.Values(s.search("bike", 9))), []string{"My red Bike, a gift", "the bike needs oil"})
	same(s, `Search("door zeppelin", 9)`, s.search("door zeppelin", 9), []string{"a red door"})
	same(s, `Search("zeppelin", 9)`, s.search("zeppelin", 9), nil)
	same(s, `Search("", 9)`, s.search("", 9), nil)
}

func searchLeavesOut(s *subject) {
	for what, hide := range map[string]func(*tape.Entry){
		"aside":             func(e *tape.Entry) { e.Aside = true },
		"failed":            func(e *tape.Entry) { e.Failed = true },
		"a guest's message": func(e *tape.Entry) { e.Level = "guest" },
		"a guest's summary": func(e *tape.Entry) { e.Kind, e.Level = tape.Anchor, "guest" },
		"a call":            func(e *tape.Entry) { e.Kind, e.Call = tape.ToolCall, "c" },
		"a result":          func(e *tape.Entry) { e.Kind, e.Call = tape.ToolResult, "c" },
		"an event":          func(e *tape.Entry) { e.Kind = tape.Event },
	} {
		e := said("a", "a zebra that is", what)
		hide(&e)
		s.commit(e)
	}
	s.commit(anchor("a", "a zebra in a summary"))
	same(s, `Search("zebra", 9)`, s.search("zebra", 9), []string{"a zebra in a summary"})
}
