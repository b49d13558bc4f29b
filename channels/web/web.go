// Package web serves the page, pairs it, and carries its MQTT to peep's own
// broker. One port takes both HTTP and HTTPS.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels/internal/link"
	"example.com/peep/channels/internal/phones"
	"example.com/peep/internal/lan"
)

const (
	name      = "web"
	usualPort = 7337
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	config struct {
		Listen string   `bare:""`
		Hosts  []string // names besides local ones, such as a proxy's
	}
	run  *cobra.Command // has the streams
	pair string         // the name for which to print a link

	host   *agent.Host
	port   *lan.Port     // nil if the page is off
	broker phones.Broker // nil if the broker is off

	watchers sync.Map // of the house: a name → what ends its call
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) ExtendCLI(prog *cli.Program) {
	p.run = prog.Run
	p.run.Flags().StringVar(&p.pair, "pair", "", "print a link that opens the page, paired under this `name`")
}

// Checks implements [cli.Checker].
func (p *plugin) Checks() []cli.Check {
	return []cli.Check{{Part: name, Run: func(ctx context.Context, e *cli.Exam) { phones.CheckPort(ctx, e, p.host, name, p.port) }}}
}

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host = host
	if p.port, err = lan.NewPort(host, "web.listen", p.config.Listen, usualPort); p.port != nil {
		agent.Provide(host, phones.Page{Port: p.port})
	}
	return err
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.port == nil {
		p.host.Report(name, agent.Off, "turned off")
		return nil, nil
	}
	if err := link.CheckPeer(p.pair); err != nil && p.pair != "" {
		return nil, fmt.Errorf("--pair: %w", err)
	}
	if p.port.Public() {
		agent.Provide(p.host, lan.Open{})
	}
	p.broker, _ = agent.Lookup[phones.Broker](p.host)
	return []agent.Channel{{Name: name, Run: p.serve}}, nil
}

func (p *plugin) serve(ctx context.Context) error {
	listener, err := p.port.Listen(ctx)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: p.routes(), Protocols: new(http.Protocols), MaxHeaderBytes: 16 << 10,
		ReadTimeout: 20 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(p.host.Log.Handler(), slog.LevelDebug), // a browser that distrusts the certificate is no fault
	}
	server.Protocols.SetHTTP1(true)
	defer server.Close()
	p.host.Report(name, agent.OK, "http://"+p.port.Address())
	if p.pair != "" && p.broker != nil {
		code, err := p.broker.Invite(p.pair)
		if err != nil {
			p.host.Log.Error("there is no link to the page", "err", err)
		} else {
			fmt.Fprintf(p.run.OutOrStdout(), "Open %s to use peep in a browser. The link works once.\n", phones.Page{Port: p.port}.Link(code))
		}
	}
	if err = server.Serve(listener); ctx.Err() != nil {
		return nil
	}
	return errors.Join(err, listener.Close())
}
