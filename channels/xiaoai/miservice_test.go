//go:build e2e

package xiaoai

import (
	"os"
	"testing"

	"example.com/peep/internal/rig"
)

// The other tests are only as true as their server, so a client that knows the real one must work with it too.
func TestMiServiceWorksWithTheTestServer(t *testing.T) {
	python := rig.Local("miservice", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		rig.Missing(t, python, "run `make e2e`")
	}
	x := newXiaomi(t)
	x.hears("kitchen", "请问天气")
	out := rig.Run(t, python, "internal/local/scripts/mina_client.py", user, password, x.Account, x.MiNA, x.History, x.MIoT)
	rig.Equal(t, out, "Kitchen LX06\n请问天气\nstatus 1\nstatus 1\nstatus 1\nstatus 0\nwrong password: refused\n")
	x.want("kitchen pauses", `kitchen says 你好, "world" & co`, listens)
	x.with(func() {
		rig.Equal(t, x.logins, []string{"micoapi by password", "xiaomiio by token", "micoapi by password"})
	})
}
