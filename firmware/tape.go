package firmware

import (
	"context"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// archiver is the one plugin of every build. It keeps tape.db within its limit.
type archiver struct {
	host   *agent.Host
	config struct {
		Limit int `range:"1,1048576"` // MiB
	}
}

func (o Options) withArchiver() Options {
	a := &archiver{}
	a.config.Limit = 1024
	o.Plugins = slices.Concat(o.Plugins, []agent.Plugin{a})
	return o
}

func (*archiver) Name() string  { return "tape" }
func (a *archiver) Config() any { return &a.config }

func (a *archiver) Setup(host *agent.Host) error {
	a.host = host
	return nil
}

func (a *archiver) Channels() ([]agent.Channel, error) {
	file, ok := a.host.Tape().(*tape.File)
	if !ok { // a plugin's store minds its own size
		return nil, nil
	}
	return []agent.Channel{{Name: a.Name(), Run: func(ctx context.Context) error {
		file.Limit(ctx, int64(a.config.Limit)<<20, a.report)
		return nil
	}}}, nil
}

func (a *archiver) report(err error) {
	if err != nil {
		a.host.Report(a.Name(), agent.Failed, "it is past its limit, and cannot be archived: "+err.Error())
		return
	}
	a.host.Report(a.Name(), agent.OK, "its oldest entries have moved to archive/")
}
