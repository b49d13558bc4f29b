// Package firmware keeps a peep alive: it reads the config, takes the tape,
// serves the socket, and restarts the channels that fail.
package firmware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/coreos/go-systemd/v22/daemon"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/config"
	"example.com/peep/internal/control"
	"example.com/peep/internal/lanes"
	"example.com/peep/internal/slot"
	"example.com/peep/tape"
)

// Options say which peep to start.
type Options struct {
	Home    string // an absolute path
	Config  string // the config file, if it is not peep.yaml in Home
	Version string
	Plugins []agent.Plugin
	Log     *slog.Logger // default: none
}

// Use is what a [Device] is opened for.
type Use int

// Each use can do all that those before it can.
const (
	ForTape Use = iota // works even with a broken config
	ForTalk
	ForRun
)

// Device is a peep that holds its tape and serves its socket.
type Device struct {
	opts   Options
	ctx    context.Context
	stop   context.CancelCauseFunc
	dog    *watchdog
	config []byte // as it was read, if it is to be kept as good
	store  tape.Store
	kernel *agent.Kernel
	server *control.Server

	closing sync.Once
	closed  error
}

// Open starts a device, which stops when ctx ends. It fails with
// [tape.ErrBusy] if another process has the tape. Under systemd, a device that
// cannot come up to run starts the process over with the last good config.
func Open(ctx context.Context, opts Options, use Use) (*Device, error) {
	d, err := open(ctx, opts, use)
	if err != nil && use == ForRun {
		err = opts.fallBack(err)
	}
	return d, err
}

func open(ctx context.Context, opts Options, use Use) (_ *Device, err error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	dog, notices := &watchdog{log: opts.Log}, newNotices()
	keeper := newKeeper(notices)
	opts.Plugins = slices.Concat([]agent.Plugin{dog, notices}, opts.Plugins, []agent.Plugin{keeper})
	var text []byte
	if use == ForRun && unattended() && !opts.resume(notices) {
		text, _ = config.Read(opts.ConfigPath()) // configure meets any fault
	}
	device, unused, broken := opts.configure()
	if broken != nil && (use != ForTape || slices.ContainsFunc(opts.Plugins, providesStore)) {
		return nil, broken
	}
	d := &Device{opts: opts, dog: dog, config: text}
	d.ctx, d.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if limit, _ := daemon.SdWatchdogEnabled(false); limit > 0 && use == ForRun {
		dog.every = limit / 3
		go dog.feed(d.ctx, notify)
	}
	if d.store, err = keeper.open(opts, use, dog); err != nil {
		d.stop(err)
		return nil, err
	}
	context.AfterFunc(ctx, func() { d.stop(lanes.ErrStopping) })
	defer func() {
		if err != nil {
			d.stop(err)
			err = errors.Join(err, d.Close())
		}
	}()

	var commands []agent.Command
	if broken == nil {
		commands, broken = d.boot(device, unused)
	}
	if broken != nil {
		if use != ForTape {
			return nil, broken
		}
		commands = []agent.Command{{Name: "ask", Run: func(context.Context, func(any) error, func(any)) (any, error) { return nil, broken }}}
	}
	d.server, err = control.Serve(d.ctx, opts.Home, use == ForRun, append(control.TapeCommands(d.store, opts.Home), commands...))
	return d, err
}

func providesStore(p agent.Plugin) bool {
	_, ok := p.(agent.StoreProvider)
	return ok
}

func (d *Device) boot(device agent.Device, unused []string) (commands []agent.Command, err error) {
	d.kernel, err = agent.New(agent.Options{
		Device: device, Plugins: d.opts.Plugins, Store: d.store, Log: d.opts.Log,
		Stop: func(err error) { d.stop(cmp.Or(err, lanes.ErrStopping)) },
	})
	if err != nil {
		return nil, err
	}
	host := d.kernel.Host("peep")
	for _, section := range unused {
		host.Report(section, agent.Off, "not in this build, so its settings do nothing")
	}
	commands, err = d.kernel.Commands()
	own := control.AgentCommands(host)
	err = cmp.Or(err, shadowed(commands, slices.Concat(own, control.TapeCommands(d.store, d.opts.Home))))
	commands = slices.Concat(own, commands)
	agent.Provide(host, command.Table(commands))
	return commands, err
}

// shadowed finds a plugin's command that could never be called.
func shadowed(commands, own []agent.Command) error {
	for _, c := range commands {
		if slices.ContainsFunc(own, func(o agent.Command) bool { return o.Name == c.Name }) {
			return fmt.Errorf("there are two commands named %q, and one is peep's own: rename the plugin's", c.Name)
		}
	}
	return nil
}

// Run keeps the channels running until the device stops, and says why if that
// was a failure.
func (d *Device) Run() error {
	channels, err := d.kernel.Channels()
	if err != nil {
		d.stop(err)
		return d.opts.fallBack(err)
	}
	host := d.kernel.Host("peep")
	if _, mistaken := agent.Lookup[config.Mistake](host); !mistaken {
		defer d.keepConfig()()
	}
	d.opts.Log.Info("peep is up", "name", host.Device.Name, "version", d.opts.Version, "home", d.opts.Home)
	notify(daemon.SdNotifyReady)
	defer context.AfterFunc(d.ctx, func() { notify(daemon.SdNotifyStopping) })()
	spareThreads()
	go d.dog.probe(d.ctx, host)
	go tidy(host.Subscribe(d.ctx), debug.FreeOSMemory)
	supervise(d.ctx, host, d.opts.Log, channels)
	if err := context.Cause(d.ctx); !errors.Is(err, lanes.ErrStopping) {
		return err
	}
	return nil
}

// keepConfig has the config kept as the last good one. Its result waits for that, once the device has stopped.
func (d *Device) keepConfig() (wait func()) {
	warn := func(err error) {
		if err != nil {
			d.opts.Log.Warn("the config could not be kept as the last good one", "err", err)
		}
	}
	var keeping sync.WaitGroup
	if slots, onTrial := slot.Launched(); onTrial {
		keeping.Go(func() { warn(d.opts.keepOnceConfirmed(d.ctx, slots, d.config)) })
	} else {
		warn(d.opts.keepGood(d.config))
	}
	return keeping.Wait
}
