package tape

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Export writes one session, or with "" all of them, as JSON Lines. It goes
// on past a damaged entry, and fails at the end.
func Export(w io.Writer, s Store, session Session) error {
	buffered := bufio.NewWriter(w)
	out := newEncoder(buffered)
	var damage error
	for e, err := range All(s, session) {
		if e.Session == lost && e.Name == lost {
			damage = fmt.Errorf("the tape is damaged (%s): all that could be read was exported, so move tape.db away and import that", e.Text)
			continue
		}
		if err == nil {
			err = out.Encode(e)
		}
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
	}
	return errors.Join(damage, buffered.Flush())
}

func newEncoder(w io.Writer) *json.Encoder {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out
}
