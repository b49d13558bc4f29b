package child

import (
	"errors"
	"strings"
	"testing"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfAPersona(t *testing.T) {
	h := newHome(t, "on")
	rig.Edge(t, layer.MaxChild, func(n int) error {
		h.write("child.md", rig.Padded("Be a pirate.", n))
		h.child("hello")
		if body, _ := h.last(); strings.Contains(body, "pirate") {
			return nil
		}
		return errors.New(h.host.Status().Health[0].Detail)
	}, "the built-in persona stands in", "larger than 16 KiB")
}

func TestTheLimitOfTimers(t *testing.T) {
	h := newHome(t, "on")
	for range maxTimers {
		h.want(h.child("/countdown duration=2m"), true, "Started.")
	}
	h.want(h.child("/countdown duration=2m"), true, "3 timers are running, which is the limit")
}
