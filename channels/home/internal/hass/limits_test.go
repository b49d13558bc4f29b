package hass

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"example.com/peep/internal/rig"
)

// So much JSON would take seconds to parse, so the message is spoilt near its start. That is found only if it was read whole.
func TestTheLimitOfAMessage(t *testing.T) {
	const envelope = len(`{"id":6,"type":"result","success":true,"result":}`)
	for size, want := range map[int]string{mostMessage: "invalid character '!'", mostMessage + 1: "more than 32 MiB, which is the limit"} {
		s, err := script{results: map[string]json.RawMessage{"get_config": bytes.Repeat([]byte("!"), size-envelope)}}.play(t)
		rig.WantError(t, errors.New(s.Explain(err)), want)
	}
}
