package install

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"example.com/peep/deploy/internal/payload"
)

// read gives those of the files that a home folder has.
func (s *System) read(dir string, names ...string) (payload.Files, error) {
	files := payload.Files{}
	home, err := os.OpenRoot(s.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	} else if err != nil {
		return nil, err
	}
	defer home.Close()
	for _, name := range names {
		if err := files.Add(home.FS(), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("in %s: %w", dir, err)
		}
	}
	return files, nil
}

// Config is the board's peep.yaml, which may be empty.
func (s *System) Config() (payload.Config, error) {
	files, err := s.read(Home, payload.ConfigFile)
	return files[payload.ConfigFile], err
}

// Checksum is what [payload.Options.Edited] holds.
func Checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// merge gives the files of the home folder as they are and as they should be.
// What the board has stands, unless the payload may replace it.
func (s *System) merge(p *payload.Payload) (have, want payload.Files, err error) {
	const config, secrets = payload.ConfigFile, payload.SecretsFile
	brought := slices.Sorted(maps.Keys(p.Home))
	if have, err = s.read(Home, append(brought, config, secrets)...); err != nil {
		return nil, nil, err
	}
	if p.Edited != "" && p.Edited != Checksum(have[config]) {
		return nil, nil, errors.New("the board's config was changed while you edited it: start again from the new one")
	}
	want = maps.Clone(have)
	for _, name := range brought {
		data, old := p.Home[name], have[name]
		if name == config && p.Edited == "" && len(payload.Config(data).Get("board", "board.profile")) == 0 {
			data = payload.Config(data).WithBoard(payload.Config(old).Board()) // the HAT is still there
		}
		replace := slices.ContainsFunc(p.Replace, func(r string) bool { return payload.Within(name, r) })
		switch {
		case name == secrets:
			if want[name], err = s.mergeSecrets(old, data, replace); err != nil {
				return nil, nil, err
			}
		case old == nil || replace:
			want[name] = data
		case !bytes.Equal(data, old):
			s.say("  keep the board's own %s, which differs: to overwrite it, use REPLACE=%[1]s or --replace", name)
		}
	}
	if p.Board != "" {
		want[config] = payload.Config(want[config]).WithBoard(p.Board)
	}
	return have, want, nil
}

func (s *System) mergeSecrets(old, brought []byte, replace bool) ([]byte, error) {
	have, _ := payload.ParseSecrets(old) // the check of the config misses what is lost
	add, err := payload.ParseSecrets(brought)
	// A key goes only to the server that it was set for, so these two change together or not at all.
	const key, server = payload.KeyVar, payload.ServerVar
	otherServer := have[server] != add[server] && have[key]+have[server] != "" && add[key]+add[server] != ""
	if otherServer && replace {
		maps.Copy(add, payload.Secrets{key: add[key], server: add[server]}) // the one that is absent is emptied
	}
	for _, name := range add.Names() {
		value, there := have[name]
		if there && value == add[name] {
			delete(add, name)
		} else if !replace && (there || otherServer && (name == key || name == server)) {
			s.say("  keep the board's own %s, which differs: to overwrite it, use REPLACE=%s or --replace", name, payload.SecretsFile)
			delete(add, name)
		}
	}
	if len(add) == 0 {
		return old, err
	}
	return add.Append(old), err
}

// putHome writes what differs. A file that is replaced stays as NAME.old, unless it held secrets.
func (s *System) putHome(home folder, have, want payload.Files) error {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		old, existed := have[name]
		if existed && bytes.Equal(old, want[name]) || want[name] == nil {
			continue
		}
		err := s.change("write "+path.Join(Home, name), func() error {
			s.undo = append(s.undo, func() error {
				if !existed {
					return home.RemoveAll(name)
				}
				return home.put(name, old)
			})
			if existed && name != payload.SecretsFile {
				if err := home.put(name+".old", old); err != nil {
					return err
				}
			}
			return home.put(name, want[name])
		})
		if err != nil {
			return err
		}
	}
	return nil
}
