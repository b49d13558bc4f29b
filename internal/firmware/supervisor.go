package firmware

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/pause"
)

const (
	firstPause   = time.Second
	longestPause = 30 * time.Second
	settled      = 10 * time.Second // a channel that lasts this long is well
	stopTimeout  = 5 * time.Second
)

// supervise runs the channels, and logs each change of health, until ctx ends.
func supervise(ctx context.Context, host *agent.Host, log *slog.Logger, channels []agent.Channel) {
	events := host.Subscribe(ctx)
	logHealth := healthLogger(log)
	for _, h := range host.Status().Health {
		logHealth(h)
	}
	stopped := make([]chan struct{}, len(channels))
	for i, c := range channels {
		stopped[i] = make(chan struct{})
		go func() { defer close(stopped[i]); keepAlive(ctx, host, c) }()
	}
	for e := range events {
		if h, ok := e.(agent.Health); ok {
			logHealth(h)
		}
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	for _, done := range stopped {
		select {
		case <-done:
		case <-grace.Done():
		}
	}
	for i, done := range stopped {
		select {
		case <-done:
		default:
			log.Error("a channel did not stop in time, and is left behind", "channel", channels[i].Name)
		}
	}
}

func healthLogger(log *slog.Logger) func(agent.Health) {
	was := map[string]agent.Condition{}
	return func(h agent.Health) {
		level := slog.LevelInfo
		if h.Condition == agent.Failed {
			level = slog.LevelError
		} else if h.Condition == was[h.Part] || was[h.Part] == "" && h.Detail == "" {
			level = slog.LevelDebug // no news
		}
		was[h.Part] = h.Condition
		log.Log(context.Background(), level, h.Part+" "+string(h.Condition), "detail", h.Detail)
	}
}

// keepAlive restarts a channel that fails, waiting twice as long each time.
func keepAlive(ctx context.Context, host *agent.Host, c agent.Channel) {
	var fault string
	for wait := firstPause; ; wait = min(2*wait, longestPause) {
		past := fault
		well := time.AfterFunc(settled, func() { vouch(host, c.Name, past) })
		err := contain.Call(c.Name, func() error { return c.Run(ctx) })
		if !well.Stop() {
			wait = firstPause
		}
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			vouch(host, c.Name, past)
			return
		}
		fault = err.Error()
		host.Report(c.Name, agent.Failed, fault)
		if !pause.For(ctx, wait) {
			return
		}
	}
}

// vouch lists a part as well, unless it has spoken for itself since its past fault.
func vouch(host *agent.Host, part, past string) {
	ownWord := func(h agent.Health) bool { return h.Part == part && (h.Condition != agent.Failed || h.Detail != past) }
	if !slices.ContainsFunc(host.Status().Health, ownWord) {
		host.Report(part, agent.OK, "")
	}
}
