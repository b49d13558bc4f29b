package firmware

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/phrase"
	"example.com/peep/tape"
)

// snapshotSettle lets a start or a conversation end before the tape is read through.
const snapshotSettle = 10 * time.Minute

var (
	notSaving = phrase.Phrase{EN: "I can't write to my disk just now, so I may forget this.", ZH: "我现在无法写入磁盘，所以可能记不住这次对话。"}
	mended    = phrase.Phrase{EN: "My memory was damaged. I saved what I could, but please check your timers.", ZH: "我的记忆损坏过。我已尽力恢复，但请检查一下定时器。"}
)

// keeper looks after tape.db: its limit, its snapshot, and the disk beneath it.
type keeper struct {
	config struct {
		Limit int `range:"1,1048576"` // MiB
	}
	notices *notices
	file    *tape.File // nil with a plugin's store, which minds itself
}

func newKeeper(n *notices) *keeper {
	k := &keeper{notices: n}
	k.config.Limit = 1024
	return k
}

func (*keeper) Name() string  { return "tape" }
func (k *keeper) Config() any { return &k.config }

// open has only `peep run` mend the tape or do without the disk: a passing
// command has someone at hand to read its error.
func (k *keeper) open(opts Options, use Use, dog *watchdog) (_ tape.Store, err error) {
	if err := os.MkdirAll(opts.Home, 0o700); err != nil {
		return nil, fmt.Errorf("%w: choose a --home that peep can write to", err)
	}
	if store, err := agent.OpenStore(opts.Plugins, opts.Home); !errors.Is(err, agent.ErrPass) {
		return store, err
	}
	path := filepath.Join(opts.Home, "tape.db")
	if use != ForRun {
		return tape.Open(path)
	}
	var outcome string // of a mending, until the health list has it
	k.file, err = tape.Keep(path, tape.Care{
		Pulse: dog.Pulse(k.Name(), 5*partPatience), Wary: os.Getenv("PEEP_TRIAL") != "", Settle: snapshotSettle,
		Mended: func(how string) {
			outcome = how
			opts.Log.Warn("the tape is mended", "detail", how)
			k.notices.tell("mended", mended)
		},
		Report: func(fault error) {
			if fault != nil {
				k.notices.raise(k.Name(), fmt.Sprintf("what is said now is kept only in memory (%v): free some space, or check the card", fault), notSaving)
				return
			}
			k.notices.clear(k.Name(), outcome)
			outcome = ""
		},
	})
	return k.file, err
}

func (k *keeper) Channels() ([]agent.Channel, error) {
	if k.file == nil {
		return nil, nil
	}
	return []agent.Channel{{Name: k.Name(), Run: func(ctx context.Context) error {
		var tending sync.WaitGroup
		defer tending.Wait()
		tending.Go(func() { k.file.Tend(ctx) })
		k.file.Limit(ctx, int64(k.config.Limit)<<20, k.archived)
		return nil
	}}}, nil
}

func (k *keeper) archived(err error) {
	switch host := k.notices.host; {
	case k.notices.raised(k.Name()): // the graver fault stays on show
	case err != nil:
		host.Report(k.Name(), agent.Failed, "it is past its limit, and cannot be archived: "+err.Error())
	default:
		host.Log.Info("the tape's oldest entries have moved to archive/")
		host.Report(k.Name(), agent.OK, "its oldest entries have moved to archive/")
	}
}
