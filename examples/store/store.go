package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"example.com/peep/tape"
)

type plugin struct{}

func (plugin) Name() string { return "textstore" }

// OpenStore takes the place of tape.db.
func (plugin) OpenStore(home string) (tape.Store, error) {
	file, err := os.OpenFile(filepath.Join(home, "tape.jsonl"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	s := &store{file: file, records: map[string]map[string][]byte{}}
	if err := errors.Join(s.load(), syncFolder(home)); err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// store writes each batch as a line of JSON. It also holds the whole tape in
// memory, so it suits only a short one.
type store struct {
	mu      sync.RWMutex
	file    *os.File
	size    int64 // of its whole lines
	entries []tape.Entry
	records map[string]map[string][]byte // by space and key
}

func (s *store) load() error {
	// Given ErrBusy, a command goes through the peep that has the tape.
	if err := syscall.Flock(int(s.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return tape.ErrBusy
	} else if err != nil {
		return err
	}
	text, err := io.ReadAll(s.file)
	if err != nil {
		return err
	}
	// A last line with no end is a commit that the power cut short.
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		if err := s.apply(line); err != nil {
			return fmt.Errorf("%s is damaged after byte %d: %w: mend or delete that line", s.file.Name(), s.size, err)
		}
	}
	return nil
}

// apply decodes the line anew, and so shares nothing with whoever committed it.
func (s *store) apply(line []byte) error {
	var b tape.Batch
	if err := json.Unmarshal(line, &b); err != nil {
		return err
	}
	s.size += int64(len(line))
	for _, e := range b.Entries {
		e.ID = tape.ID(len(s.entries) + 1)
		s.entries = append(s.entries, e)
	}
	for _, r := range b.Records {
		if s.records[r.Space] == nil {
			s.records[r.Space] = map[string][]byte{}
		}
		if s.records[r.Space][r.Key] = r.Value; r.Value == nil {
			delete(s.records[r.Space], r.Key)
		}
	}
	return nil
}

func (s *store) Commit(b tape.Batch) error {
	line, err := encode(b)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err = s.file.WriteAt(line, s.size)
	if err := errors.Join(err, s.file.Sync()); err != nil {
		return errors.Join(err, s.file.Truncate(s.size))
	}
	return s.apply(line)
}

func encode(b tape.Batch) ([]byte, error) {
	for _, e := range b.Entries {
		text, err := json.Marshal(e)
		if err := errors.Join(err, e.Validate()); err != nil {
			return nil, err
		} else if len(text) > tape.MaxEntry {
			return nil, fmt.Errorf("an entry has %d bytes: the limit is %d", len(text), tape.MaxEntry)
		}
	}
	for _, r := range b.Records {
		if r.Space == "" || len(r.Value) > tape.MaxEntry {
			return nil, fmt.Errorf("the record %q needs a space, and at most %d bytes", r.Key, tape.MaxEntry)
		}
	}
	line, err := json.Marshal(b)
	return append(line, '\n'), err
}

func (s *store) Close() error { return s.file.Close() }

// syncFolder makes a new file's name outlast a power cut.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
