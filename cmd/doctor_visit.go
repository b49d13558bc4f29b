package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/doctor"
	"example.com/peep/internal/firmware"
	"example.com/peep/internal/remote"
)

// visit is one `peep doctor`.
type visit struct {
	*app
	linger    time.Duration
	out, live io.Writer // for findings, and for passing lines

	findings []doctor.Finding
}

func (v *visit) examine(ctx context.Context, parts []string) error {
	defer v.tell(doctor.Finding{})
	theirs := doctor.Checks(v.opts.Plugins)
	ofPlugin := func(part string) bool {
		return slices.ContainsFunc(theirs, func(c cli.Check) bool { return c.Part == part })
	}
	var holder *control.Client
	if parts[0] == "config" || slices.Contains(parts, "status") || slices.ContainsFunc(parts, ofPlugin) {
		if holder = v.start(ctx, parts[0] == "config"); holder != nil {
			defer holder.Close() // until then, a passing command that has the tape stays
		}
	}
	for _, part := range parts {
		req, before := doctor.Request{Part: part, Linger: v.linger}, len(v.findings)
		doctor.Run(ctx, doctor.Machine(v.Home), req, false, v.tell)
		switch {
		case ctx.Err() != nil:
		case holder != nil && part == "status":
			v.health(holder)
		case holder != nil && ofPlugin(part):
			v.consult(ctx, req)
		case part != "config" && len(v.findings) == before:
			v.found(part, agent.Off, "not checked, since peep cannot start")
		}
	}
	return context.Cause(ctx)
}

// start checks the config, and reaches or becomes the holder of the tape. It
// gives nil if that cannot be done. A running peep serves even with a broken file.
func (v *visit) start(ctx context.Context, always bool) *control.Client {
	broken := v.opts.CheckConfig()
	holder, err := v.connect(ctx, firmware.ForTalk)
	running := err == nil && holder.Holder.Running
	_, missing := os.Stat(v.opts.ConfigPath())
	switch {
	case broken != nil && running && strings.Contains(broken.Error(), "} is not set"): // a service has variables that a shell lacks
		v.found("config", agent.Off, "not checked from this shell: "+broken.Error())
	case broken != nil:
		v.found("config", agent.Failed, broken.Error())
	case err != nil:
		v.found("config", agent.Failed, "peep cannot start: "+err.Error())
	case always && missing != nil:
		v.found("config", agent.Off, "there is no "+v.opts.ConfigPath()+", so the defaults hold; `peep init` writes one")
	case always && running:
		v.found("config", agent.OK, v.opts.ConfigPath()+"; the checks use what the running peep read at its start")
	case always:
		v.found("config", agent.OK, v.opts.ConfigPath())
	}
	if err != nil {
		return nil
	}
	return holder
}

// consult has a connection of its own, to hang up on a holder that has frozen.
func (v *visit) consult(ctx context.Context, req doctor.Request) {
	watched, alive, stop := remote.Watch(ctx, req.Linger+doctor.Patience+5*time.Second)
	defer stop()
	client, err := control.Dial(watched, v.Home)
	if err == nil {
		defer client.Close()
		err = control.Stream(client, doctor.Command, req, func(f doctor.Finding) { alive(); v.tell(f) })
	}
	if _, frozen := errors.AsType[remote.Silence](err); frozen {
		err = fmt.Errorf("peep %w: restart it", err)
	}
	if err != nil && ctx.Err() == nil {
		v.found(req.Part, agent.Failed, err.Error())
	}
}

// health adds the running peep's faults that no check has spoken of.
func (v *visit) health(holder *control.Client) {
	if !holder.Holder.Running {
		v.found("status", agent.Off, "peep is not running")
		return
	}
	defer time.AfterFunc(5*time.Second, func() { holder.Close() }).Stop() // if it has frozen
	status, err := holder.Status()
	if err != nil {
		v.found("status", agent.Failed, err.Error())
		return
	}
	for _, h := range status.Health {
		told := func(f doctor.Finding) bool { return f.What == h.Part || strings.Contains(f.Detail, h.Detail) }
		if h.Condition == agent.Failed && !slices.ContainsFunc(v.findings, told) {
			v.tell(doctor.Finding{Part: "status", What: h.Part, Condition: h.Condition, Detail: h.Detail})
		}
	}
	v.found("status", agent.OK, fmt.Sprintf("peep %s is running (pid %d)", status.Version, status.PID))
}

func (v *visit) found(part string, condition agent.Condition, detail string) {
	v.tell(doctor.Finding{Part: part, What: part, Condition: condition, Detail: detail})
}

func (v *visit) tell(f doctor.Finding) {
	const wipe = "\r\x1b[K"
	line := console.Printable(strings.ReplaceAll(f.Detail, "\n", "; "))
	if f.Condition == "" {
		fmt.Fprintf(v.live, wipe+"%.79s", line) // a line that wraps cannot be wiped
		return
	}
	fmt.Fprint(v.live, wipe)
	fmt.Fprintf(v.out, "%-6s  %-9s %s\n", f.Condition, f.What, line)
	v.findings = append(v.findings, f)
}

func (v *visit) verdict() error {
	var failed []string
	for _, f := range v.findings {
		if f.Condition == agent.Failed && !slices.Contains(failed, f.What) {
			failed = append(failed, f.What)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("at fault: %s", strings.Join(failed, ", "))
}
