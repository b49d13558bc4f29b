// Package doctor runs the checks of `peep doctor`: those of the machine, which
// need no config, and those of the plugins, which run where the tape is held.
package doctor

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/contain"
)

const (
	// Command runs the plugins' checks of one part. It takes a [Request], and streams each [Finding].
	Command = "doctor"
	// Patience is how long a check may take, besides its lingering.
	Patience = time.Minute
)

// Request names the checks to run.
type Request struct {
	Part   string        `json:"part"`
	Linger time.Duration `json:"linger"`
}

// Finding is one line of the report. With no condition, it is only a passing line.
type Finding struct {
	Part      string          `json:"part"`
	What      string          `json:"what"`
	Condition agent.Condition `json:"condition"`
	Detail    string          `json:"detail"`
}

// Checks gathers those of the plugins.
func Checks(plugins []agent.Plugin) (checks []cli.Check) {
	for _, p := range plugins {
		if c, ok := p.(cli.Checker); ok {
			checks = append(checks, c.Checks()...)
		}
	}
	return checks
}

// Run runs those of the checks that are asked for. It calls tell one finding at
// a time, at least as each check begins, and never once it has returned.
func Run(ctx context.Context, checks []cli.Check, req Request, running bool, tell func(Finding)) {
	for _, c := range checks {
		if c.Part == req.Part && ctx.Err() == nil {
			examine(ctx, c, cli.Exam{Running: running, Linger: req.Linger}, req.Linger+Patience, tell)
		}
	}
}

func examine(ctx context.Context, c cli.Check, e cli.Exam, limit time.Duration, tell func(Finding)) {
	var mu sync.Mutex
	var over bool // a check that was left behind may still speak
	e.Found = func(what string, condition agent.Condition, detail string) {
		mu.Lock()
		defer mu.Unlock()
		if !over {
			tell(Finding{c.Part, what, condition, detail})
		}
	}
	e.Show = func(line string) { e.Found("", "", line) }
	e.Show("checking " + c.Part + " ...")

	done := make(chan error, 1)
	bounded, cancel := context.WithTimeoutCause(ctx, limit, errors.New("there was no answer within "+limit.String()+": check that it is connected and well"))
	defer cancel()
	go func() { done <- contain.Call("its check", func() error { c.Run(bounded, &e); return nil }) }()
	leave := make(chan struct{}) // a moment after, so that a check may say why and close its devices
	defer context.AfterFunc(bounded, func() { time.AfterFunc(time.Second, func() { close(leave) }) })()
	select {
	case err := <-done:
		if err != nil {
			e.Fail(c.Part, "%v: report this as a bug", err)
		}
	case <-leave:
		e.Fail(c.Part, "%v", context.Cause(bounded))
	}
	mu.Lock()
	defer mu.Unlock()
	over = true
}
