package agent

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"example.com/peep/internal/contain"
	"example.com/peep/internal/lanes"
	"example.com/peep/tape"
)

// Device is what every plugin may know of the peep that it runs in.
type Device struct {
	Name     string
	Room     string
	Language string
	Units    string
	Location []float64 // latitude and longitude, or empty
	Zone     *time.Location
	Home     string // the home folder
	Version  string
}

// Options are what a kernel is made from.
type Options struct {
	Device  Device
	Plugins []Plugin         // with their config already read
	Store   tape.Store       // the caller closes it, after the kernel
	Log     *slog.Logger     // default: none
	Now     func() time.Time // default: time.Now
	Stop    func(error)      // carries out [Host.Stop]
}

// Kernel runs turns through the plugins' hooks.
type Kernel struct {
	opts     Options
	lanes    lanes.Queue
	bus      bus
	ward     contain.Ward
	tooling  contain.Names
	services sync.Map // reflect.Type → the service
}

// OpenStore asks the plugins for a tape store. It returns [ErrPass] if none has one.
func OpenStore(plugins []Plugin, home string) (tape.Store, error) {
	var store tape.Store
	k := &Kernel{opts: Options{Plugins: plugins}}
	if err := first(k.outside(context.Background()), func(h StoreProvider, _ *Turn) (err error) {
		store, err = h.OpenStore(home)
		return err
	}); err != nil {
		return nil, err
	}
	return store, nil
}

// New makes a kernel and sets its plugins up.
func New(opts Options) (*Kernel, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	opts.Device.Zone = cmp.Or(opts.Device.Zone, time.Local)
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if err := contain.Unique(opts.Plugins); err != nil {
		return nil, err
	}
	k := &Kernel{opts: opts, tooling: contain.Names{Kind: "tool"}}
	k.bus.held = map[Phase]int{}
	k.bus.status = Status{Phase: Idle, Mood: "neutral", Health: []Health{}, Version: opts.Device.Version}
	k.ward.Report = k.blame
	Provide(k.Host("peep"), &k.ward)
	if err := chain(k.outside(context.Background()), func(h Setupper, _ *Turn) error { return h.Setup(k.Host(h.(Plugin).Name())) }); err != nil {
		return nil, err
	}
	_, err := k.tools()
	return k, err
}

// blame has a line of its own in the health list, so that it hides nothing that the plugin reports.
func (k *Kernel) blame(plugin, faults string) {
	condition := Failed
	if faults == "" {
		condition = OK
	}
	k.Host(plugin).Report("plugin "+plugin, condition, faults)
}

// Close refuses new messages and waits for the turns under way. To hurry them,
// first cancel the contexts that they were submitted with.
func (k *Kernel) Close() { k.lanes.Close() }

// Channel is a long-lived service. If Run fails or panics it is started again
// after a pause; if it returns nil it is done. Its health is listed under Name.
type Channel struct {
	Name string
	Run  func(context.Context) error
}

// Channels gathers the plugins' channels.
func (k *Kernel) Channels() ([]Channel, error) {
	return gather(k, "channel", ChannelProvider.Channels, func(c Channel) string { return c.Name })
}

// Command is an action that needs no model. Run gets its arguments through
// decode, may pass interim values to progress, and returns a value for JSON.
type Command struct {
	Name  string
	Run   func(ctx context.Context, decode func(any) error, progress func(any)) (any, error)
	Level Level // the least that may call it over MQTT; by default, nobody
}

// Commands gathers the plugins' commands.
func (k *Kernel) Commands() ([]Command, error) {
	provide := func(h CommandProvider) ([]Command, error) { return h.Commands(), nil }
	return gather(k, "command", provide, func(c Command) string { return c.Name })
}

func gather[H, T any](k *Kernel, kind string, provide func(H) ([]T, error), name func(T) string) ([]T, error) {
	var found []T
	names := &contain.Names{Kind: kind}
	if err := chain(k.outside(context.Background()), func(h H, _ *Turn) error {
		more, err := provide(h)
		more, taken := contain.Claim(names, any(h).(Plugin).Name(), more, name)
		found = append(found, more...)
		return cmp.Or(err, taken)
	}); err != nil {
		return nil, err
	}
	return found, nil
}

func (k *Kernel) now() time.Time { return k.opts.Now().In(k.opts.Device.Zone) }
