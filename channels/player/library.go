package player

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/remote"
)

const (
	maxWhat    = 4 << 10
	maxEntries = 100_000 // of the folder, that are looked at
	maxQueue   = 2000
	maxListed  = 30
)

const findingLasts = 10 * time.Second

type station struct{ Name, URL string }

// An item is a file, or else a URL. Only its title is ever shown, since a URL may hold a password.
type item struct {
	title, path, url string
	station          bool
}

type library struct {
	stations []station
	folder   string
	last     atomic.Pointer[finding] // of has, for the find that follows it
}

// A finding saves a second walk of the folder.
type finding struct {
	what  string
	items []item
	at    time.Time
}

// has reports whether a name is sure to mean something here.
func (l *library) has(what string) bool {
	items := l.named(what, hasPhrases)
	if items != nil {
		l.last.Store(&finding{what, items, time.Now()})
	}
	return items != nil
}

// find gives at least one item. Only an owner may name a file outside the folder.
func (l *library) find(what string, level agent.Level) ([]item, error) {
	switch u, web := remote.WebURL(what); {
	case len(what) > maxWhat:
		return nil, fmt.Errorf("the request is longer than %d KiB: give a name or a URL", maxWhat>>10)
	case web:
		return []item{{title: u.Hostname(), url: what}}, nil
	case filepath.IsAbs(what) && level == agent.Owner:
		if inside := (&library{folder: what}).files("", hasWords); inside != nil {
			return inside, nil
		}
		return []item{fileItem(what)}, nil
	}
	if last := l.last.Swap(nil); last != nil && last.what == what && time.Since(last.at) < findingLasts {
		return last.items, nil
	}
	for _, match := range []matcher{hasPhrases, hasWords} {
		if items := l.named(what, match); items != nil {
			return items, nil
		}
	}
	if what == "" {
		return nil, fmt.Errorf("there is nothing to play: name a station under player.stations in peep.yaml, or put music in %s", l.folder)
	}
	return nil, fmt.Errorf("nothing is called %.60q. %s", what, l.describe(""))
}

// named gives the station that fits best, or else the files that fit. With no name, all fit.
func (l *library) named(what string, match matcher) []item {
	i := slices.IndexFunc(l.stations, func(s station) bool { return home.Fold(s.Name) == home.Fold(what) })
	if i < 0 {
		i = slices.IndexFunc(l.stations, func(s station) bool { return match(home.Fold(s.Name), home.Fold(what)) })
	}
	if i < 0 {
		return l.files(what, match)
	}
	return []item{{title: l.stations[i].Name, url: l.stations[i].URL, station: true}}
}

func (l *library) files(what string, match matcher) []item {
	return l.search(os.DirFS(l.folder), what, match)
}

func (l *library) search(tree fs.FS, what string, match matcher) (items []item) {
	what, seen := home.Fold(what), -1 // the folder itself is no entry

	_ = fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error { // what cannot be read is not there
		ext := filepath.Ext(path)
		switch seen++; {
		case seen > maxEntries || len(items) == maxQueue:
			return fs.SkipAll
		case err != nil || entry.IsDir() || strings.Contains("/"+path, "/."): // hidden, as macOS's ._ files are
		case slices.Contains([]string{".mp3", ".flac", ".wav"}, strings.ToLower(ext)) && match(home.Fold(path), what):
			items = append(items, fileItem(filepath.Join(l.folder, path)))
		}
		return nil
	})
	return items
}

func fileItem(path string) item {
	return item{title: home.Tidy(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), path: path}
}

func (l *library) describe(what string) string {
	var stations, files []string
	for _, s := range l.stations {
		stations = append(stations, s.Name)
	}
	found := l.files(what, hasWords)
	for _, file := range found[:min(len(found), maxListed)] {
		files = append(files, file.title)
	}
	if len(found) > maxListed {
		files = append(files, "and more")
	}
	return fmt.Sprintf("Stations: %s. Files: %s.",
		cmp.Or(strings.Join(stations, ", "), "none under player.stations in peep.yaml"), cmp.Or(strings.Join(files, ", "), "none found in "+l.folder))
}

// A matcher compares a name and a request, both folded.
type matcher func(name, what string) bool

// hasPhrases is strict enough for a reflex: "a game" is not "A Day at the Game".
func hasPhrases(name, what string) bool { return hasAll(name, strings.Split(what, " by ")) }

func hasWords(name, what string) bool {
	return hasAll(name, slices.DeleteFunc(strings.Fields(what), func(word string) bool { return word == "by" || word == "the" }))
}

func hasAll(name string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool {
		if part != "" && !strings.ContainsFunc(part, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			part = " " + part + " "
		}
		return !strings.Contains(" "+name+" ", part)
	})
}
