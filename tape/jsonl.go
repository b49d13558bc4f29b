package tape

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/peep/internal/textfile"
)

// Export writes one session, or with "" all of them, as JSON Lines.
func Export(w io.Writer, s Store, session Session) error {
	buffered := bufio.NewWriter(w)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	for e, err := range All(s, session) {
		if err == nil {
			err = out.Encode(e)
		}
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
	}
	return buffered.Flush()
}

// Import appends the entries of an export. A bad line anywhere means that none
// is added. Entries that the tape already has are skipped, so an import that
// was cut short can be run again.
func Import(s Store, r io.Reader) (added, skipped int, err error) {
	// An export may be larger than memory, so the first pass leaves it on disk.
	spool, err := os.CreateTemp("", "peep-import-*")
	if err != nil {
		return 0, 0, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if err := eachLine(io.TeeReader(r, spool), func(Entry, []byte) error { return nil }); err != nil {
		return 0, 0, fmt.Errorf("%w (nothing was imported)", err)
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return 0, 0, err
	}
	present, err := fingerprints(s)
	if err != nil {
		return 0, 0, err
	}

	var batch []Entry
	var size int
	commit := func() error {
		if err := s.Commit(Batch{Entries: batch}); err != nil {
			return err
		}
		added, batch, size = added+len(batch), nil, 0
		return nil
	}
	err = eachLine(spool, func(e Entry, encoded []byte) error {
		if mark := fingerprintOf(encoded); present[mark] > 0 {
			present[mark]--
			skipped++
			return nil
		}
		batch = append(batch, e)
		if size += len(encoded); size < MaxEntry {
			return nil
		}
		return commit()
	})
	if err == nil {
		err = commit()
	}
	return added, skipped, err
}

// fingerprint tells entries apart by all but their IDs, which differ between tapes.
type fingerprint [12]byte

func fingerprintOf(encoded []byte) fingerprint {
	sum := sha256.Sum256(encoded)
	return fingerprint(sum[:])
}

func fingerprints(s Store) (map[fingerprint]int32, error) {
	present := map[fingerprint]int32{}
	for e, err := range All(s, "") {
		if err != nil {
			return nil, err
		}
		encoded, err := encode(e)
		if err != nil {
			return nil, err
		}
		present[fingerprintOf(encoded)]++
	}
	return present, nil
}

func eachLine(r io.Reader, visit func(e Entry, encoded []byte) error) error {
	const longest = 2 * MaxEntry // room for another writer's escapes and spaces
	lines := bufio.NewScanner(textfile.Reader(r))
	lines.Buffer(nil, longest)
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		e, encoded, err := parseLine(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := visit(e, encoded); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes: put one entry on each line", n, longest)
	}
	return lines.Err()
}

func parseLine(line []byte) (e Entry, encoded []byte, err error) {
	in := json.NewDecoder(bytes.NewReader(line))
	in.DisallowUnknownFields() // dropping a field would lose it silently
	if err = in.Decode(&e); err == nil && in.InputOffset() < int64(len(line)) {
		err = errors.New("more text follows the entry")
	}
	if err != nil {
		return e, nil, fmt.Errorf("%w: each line must be one whole entry, as `peep tape export` writes it", err)
	}
	e.Kind, e.Role = Kind(strings.ToLower(string(e.Kind))), Role(strings.ToLower(string(e.Role)))
	encoded, err = encode(e)
	return e, encoded, err
}
