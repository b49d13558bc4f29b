package broker

import (
	"fmt"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestLimitsOfPairing(t *testing.T) {
	l := logins{host: agenttest.Kernel(t, agenttest.Tape(t)).Host(name)}
	var first phone
	for range maxPasswords + 1 {
		first.newPassword()
	}
	rig.Equal(t, len(first.Passwords), maxPasswords)
	for i := range maxPhones {
		rig.Check(t, l.edit(fmt.Sprint("p", i), func(*phone) {}))
	}
	rig.WantError(t, l.edit("more", func(*phone) {}), "100 phones are paired")
}
