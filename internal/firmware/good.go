package firmware

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"sort"
	"syscall"

	"example.com/peep/internal/config"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/safefile"
	"example.com/peep/internal/slot"
	"example.com/peep/tape"
)

// The last config with which each version came up is kept in good/VERSION.yaml.
// A version has its own because it may not know a later one's keys.
const (
	goodFolder = "good"
	goodKept   = 3

	// faultVariable tells the process that falls back what was wrong.
	faultVariable = "PEEP_CONFIG_FAULT"
)

var oldSettings = phrase.Phrase{EN: "My settings file has a mistake, so I'm using the last one that worked.", ZH: "我的配置文件有错误，所以我在用上一份能用的配置。"}

// unattended is true under systemd. At a terminal, a bad config is an error to read and mend.
func unattended() bool { return os.Getenv("NOTIFY_SOCKET") != "" }

func (o Options) ownGood() string {
	return filepath.Join(o.Home, goodFolder, url.PathEscape(o.Version)+".yaml")
}

// goods lists this version's config first, and then the others, newest first.
func (o Options) goods() []string {
	entries, _ := os.ReadDir(filepath.Join(o.Home, goodFolder)) // there may be none yet
	var paths []string
	changed := map[string]int64{}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && filepath.Ext(e.Name()) == ".yaml" {
			path := filepath.Join(o.Home, goodFolder, e.Name())
			paths, changed[path] = append(paths, path), info.ModTime().UnixNano()
		}
	}
	changed[o.ownGood()] = math.MaxInt64
	sort.Slice(paths, func(i, j int) bool { return changed[paths[i]] > changed[paths[j]] })
	return paths
}

// keepGood notes that peep has come up with this config.
func (o Options) keepGood(text []byte) error {
	if kept, _ := config.Read(o.ownGood()); len(bytes.TrimSpace(text)) == 0 || bytes.Equal(kept, text) {
		return nil
	}
	err := safefile.Write(o.ownGood(), text, 0o600)
	for i, path := range o.goods() {
		if i >= goodKept {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// keepOnceConfirmed is keepGood for a binary on trial. Before that it could
// overwrite or crowd out the copy on which the binary before it depends.
func (o Options) keepOnceConfirmed(ctx context.Context, slots slot.Dir, text []byte) error {
	if _, err := slots.Await(ctx); err != nil {
		return nil //nolint:nilerr // the trial has failed or was cut short
	}
	return o.keepGood(text)
}

// fallBack starts the process over with the last good config, since the plugins
// have been half configured and serve only once. It returns err if it cannot.
func (o Options) fallBack(err error) error {
	goods := o.goods()
	if !unattended() || os.Getenv(faultVariable) != "" || errors.Is(err, tape.ErrBusy) || len(goods) == 0 {
		return err
	}
	good, _ := config.Read(goods[0])
	if tried, _ := config.Read(o.ConfigPath()); bytes.Equal(tried, good) {
		return err // so the config is not at fault
	}
	self, lost := os.Executable()
	if lost != nil {
		return errors.Join(err, lost)
	}
	return errors.Join(err, syscall.Exec(self, os.Args, append(os.Environ(), faultVariable+"="+err.Error())))
}

// resume points the options at the last good config, in a process that fell back.
func (o *Options) resume(n *notices) (fellBack bool) {
	fault, goods := os.Getenv(faultVariable), o.goods()
	if fault == "" || len(goods) == 0 {
		return false
	}
	o.Config = goods[0]
	n.raise("config", "running with the last good one, "+goods[0]+", until peep is restarted with this mended: "+fault, oldSettings)
	return true
}
