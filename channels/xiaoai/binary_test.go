//go:build e2e

package xiaoai

import (
	"os/exec"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

// The other tests have a few plugins and a fake clock. This one has the standard build, and waits as it does.
func TestAConversationWithTheRealBinary(t *testing.T) {
	h, binary := newHouse(t, account), rig.Build(t, "./cmd/peep")
	h.configure(account + "}\nweb: off\nbroker: {listen: off")
	h.record("kitchen", "请问 what was asked before the start")
	log, stop := rig.Start(t, exec.Command(binary, "run", "--home", h.peep.Home, "--mic", "off", "--speaker", "off"))
	log.Await(t, "answers to")

	h.model.Then(modeltest.Say("[mood:happy]天空是**蓝色**的。"))
	h.hears("kitchen", "请问，天空是什么颜色")
	h.want("kitchen pauses", "kitchen says 天空是蓝色的。", listens)
	h.polled(2)

	h.model.Then(modeltest.Call("timer", `{"duration":"3s"}`), modeltest.Say("Set."))
	h.hears("kitchen", "and the eggs")
	h.want("kitchen pauses", "kitchen says Set.", listens, "kitchen says Your 3 second timer is done.")

	h.with(func() { h.epoch, h.verify, h.passVoid = 1, true, true })
	log.Await(t, renewal)
	rig.Check(t, stop())
	wantNoSecret(t, log.String())
}
