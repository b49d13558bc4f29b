//go:build malgo

package malgo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	ma "github.com/gen2brain/malgo"
)

// ErrNoDevice means that the sound system, or the device asked of it, is not there.
var ErrNoDevice = errors.New("malgo found no device")

// A Device is something that the sound system can open by name.
type Device struct {
	Name         string
	Mic, Speaker bool
}

// Devices lists the sound system's devices.
func Devices() ([]Device, error) {
	sys, err := connect()
	if err != nil {
		return nil, err
	}
	defer sys.close()
	var list []Device
	for _, kind := range []ma.DeviceType{ma.Capture, ma.Playback} {
		infos, err := sys.devices(kind)
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			i := slices.IndexFunc(list, func(d Device) bool { return d.Name == info.Name() })
			if i < 0 {
				i, list = len(list), append(list, Device{Name: info.Name()})
			}
			list[i].Mic = list[i].Mic || kind == ma.Capture
			list[i].Speaker = list[i].Speaker || kind == ma.Playback
		}
	}
	return list, nil
}

type system struct{ *ma.AllocatedContext }

// connect names the back ends, because left to itself miniaudio ends on one
// that hears silence and plays to nowhere.
func connect() (system, error) {
	backends := []ma.Backend{ma.BackendCoreaudio, ma.BackendWasapi, ma.BackendPulseaudio, ma.BackendAlsa}
	ctx, err := ma.InitContext(backends, ma.ContextConfig{}, nil)
	if err != nil {
		return system{}, fmt.Errorf("%w (%w): start PipeWire or PulseAudio, or use alsa:CARD", ErrNoDevice, err)
	}
	return system{ctx}, nil
}

func (s system) close() {
	_ = s.Uninit() // fails only on a nil context
	s.Free()
}

func (s system) devices(kind ma.DeviceType) ([]ma.DeviceInfo, error) {
	infos, err := s.Devices(kind)
	if err != nil {
		return nil, fmt.Errorf("malgo cannot list devices (%w): restart the sound system", err)
	}
	// The ALSA library has a device to nowhere as well.
	return slices.DeleteFunc(infos, func(info ma.DeviceInfo) bool {
		return strings.HasPrefix(string(info.ID[:]), "null\x00")
	}), nil
}

// find picks the device with the given name, or else the first whose name contains it.
func (s system) find(kind ma.DeviceType, name string) (*ma.DeviceID, error) {
	infos, err := s.devices(kind)
	if err != nil {
		return nil, err
	}
	for _, matches := range []func(string, string) bool{strings.EqualFold, strings.Contains} {
		for _, info := range infos {
			if matches(strings.ToLower(info.Name()), strings.ToLower(name)) {
				return &info.ID, nil
			}
		}
	}
	return nil, fmt.Errorf("%w called %q: plug it in, or choose from `peep audio devices`", ErrNoDevice, name)
}
