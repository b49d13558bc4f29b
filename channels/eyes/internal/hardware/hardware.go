// Package hardware takes a panel from the config and the board's profile to an
// open screen, and examines it for the doctor.
package hardware

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"example.com/peep/agent"
	"example.com/peep/internal/board"
	"example.com/peep/internal/display"
	"example.com/peep/internal/screen"
)

// ErrUnknown is Fit's error for a name that is no panel's.
var ErrUnknown = errors.New("unknown panel")

// ErrOneEye is wrapped by the error of a pair of which one panel still works.
var ErrOneEye = screen.ErrOneEye

// Fitting is a panel that is rightly described and has its wires, but is yet to be opened.
type Fitting struct {
	Name string

	host *agent.Host
	spec screen.Spec // for a framebuffer, only the View
	path string      // of a framebuffer
}

// Split reads a panel's name, which is KIND or KIND:PATH.
func Split(panel string) (kind, path string) {
	kind, path, _ = strings.Cut(panel, ":")
	return strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(path)
}

// Fit checks the keys for a panel such as "st7789" or "fb:/dev/fb0", and claims its wires.
func Fit(host *agent.Host, keys *Keys, panel string) (_ *Fitting, err error) {
	f := &Fitting{host: host}
	kind, path := Split(panel)
	if kind == "fb" {
		if f.path = filepath.Clean(cmp.Or(path, "/dev/fb0")); !strings.HasPrefix(f.path, "/dev/") {
			return nil, fmt.Errorf("%.60q is not a device: name a framebuffer such as fb:/dev/fb0", f.path)
		}
		f.Name = f.path
		f.spec.View, err = keys.view(screen.Usual(), 1)
		return f, err
	}
	chip, known := screen.Find(kind)
	if !known || path != "" {
		return nil, ErrUnknown
	}
	b := board.Of(host)
	if f.spec, err = keys.over(defaults(chip, b.Profile.Panel)); err != nil {
		return nil, err
	}
	f.Name = fmt.Sprint("the ", kind, " on ", f.spec.Places[0])
	if len(f.spec.Places) == 2 {
		f.Name += fmt.Sprint(" and ", f.spec.Places[1])
	}
	return f, b.Claim("the panel", wires(f.spec)...)
}

// Use has the panel open for as long as use runs.
func (f *Fitting) Use(use func(display.Panel) error) error {
	s, err := f.open()
	if err != nil {
		return err
	}
	defer s.Close()
	f.inUse().Store(s)
	defer f.inUse().Store(nil)
	return use(s)
}

func (f *Fitting) open() (*screen.Screen, error) {
	if f.path != "" {
		return screen.OpenFramebuffer(f.path, f.spec.View)
	}
	return screen.Open(board.Of(f.host).Hardware, f.spec)
}

// inUse is how the doctor finds the screen that the channel has open.
func (f *Fitting) inUse() *atomic.Pointer[screen.Screen] {
	agent.Provide(f.host, new(atomic.Pointer[screen.Screen])) // the first offer stands
	s, _ := agent.Lookup[*atomic.Pointer[screen.Screen]](f.host)
	return s
}
