package agent

import (
	"encoding/json"
	"log/slog"
	"reflect"
	"time"

	"example.com/peep/tape"
)

// Host is one plugin's way to the kernel.
type Host struct {
	Device Device
	Log    *slog.Logger

	kernel *Kernel
	name   string
}

// Host makes the host for the part of that name.
func (k *Kernel) Host(name string) *Host {
	return &Host{Device: k.opts.Device, Log: k.opts.Log.With("plugin", name), kernel: k, name: name}
}

// Now is the wall clock, in the user's time zone.
func (h *Host) Now() time.Time { return h.kernel.now() }

// Stop ends `peep run`: with status 0 if err is nil.
func (h *Host) Stop(err error) { h.kernel.opts.Stop(err) }

// Tape is the store. A turn's own entries go through [Turn.Record] instead.
func (h *Host) Tape() tape.Store { return h.kernel.opts.Store }

// Load reads the plugin's record into v, which stays as it is if there is none.
func (h *Host) Load(key string, v any) error {
	found, err := h.Tape().Records(h.name, key)
	if err != nil || len(found) == 0 || found[0].Key != key {
		return err
	}
	return json.Unmarshal(found[0].Value, v)
}

// Save commits v, as JSON, to the plugin's record. A nil v deletes it.
func (h *Host) Save(key string, v any) error {
	var t Turn
	if err := h.Stage(&t, key, v); err != nil {
		return err
	}
	return h.Tape().Commit(t.staged)
}

// Stage is like Save, but the record lands with the turn's next commit.
func (h *Host) Stage(t *Turn, key string, v any) (err error) {
	r := tape.Record{Space: h.name, Key: key}
	if v != nil {
		r.Value, err = json.Marshal(v)
	}
	if err == nil {
		t.staged.Records = append(t.staged.Records, r)
	}
	return err
}

// Provide offers a service to other plugins, under the type S. The first offer stands.
func Provide[S any](h *Host, service S) {
	h.kernel.services.LoadOrStore(reflect.TypeFor[S](), service)
}

// Lookup finds a service. During Setup it sees only those of earlier plugins.
func Lookup[S any](h *Host) (S, bool) {
	found, _ := h.kernel.services.Load(reflect.TypeFor[S]())
	service, ok := found.(S)
	return service, ok
}
