package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/deploy/internal/install"
	"example.com/peep/deploy/internal/payload"
	"example.com/peep/deploy/internal/ssh"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/console"
	"example.com/peep/internal/pause"
)

func pushCommand(prog *cli.Program) *cobra.Command {
	j := &job{prog: prog}
	cmd := &cobra.Command{
		Use:     "deploy [USER@]HOST",
		Short:   "Install or update peep on a board over SSH, or add it to a card or an image",
		Example: "  peep deploy pi@kitchen.local --board respeaker-2mic --binary peep-linux-arm64\n  peep deploy --boot /media/me/bootfs --binary peep-linux-arm64",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j.begin(cmd)
			return j.connected(cmd.Context(), args, func() error { return j.push(cmd.Context()) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&j.flags.Board, "board", "", "the board's `profile`, from peep board list")
	flags.StringVar(&j.flags.binary, "binary", "", "the board's binary, or a `path` with peep-linux-ARCH in it (default this one, if it suits)")
	flags.StringVar(&j.flags.source, "source", "", "the `folder` to build the board's binary from: a checkout, or a main package of your own")
	flags.StringVar(&j.flags.wakeFrom, "wake-from", "", "the `source` of a wake word that must be fetched, as for peep wake get")
	flags.Func("replace", "the board's `files` that may be overwritten, such as peep.yaml,peep.env,SOUL.md,skills", func(list string) error {
		j.flags.Replace = append(j.flags.Replace, strings.Split(list, ",")...) // StringSliceVar would bring in a CSV reader
		return nil
	})
	flags.BoolVarP(&j.flags.DryRun, "dry-run", "n", false, "say what would change, and change nothing")
	flags.BoolVar(&j.flags.reboot, "reboot", false, "reboot without asking, if config.txt needs it")
	_ = cmd.RegisterFlagCompletionFunc("board", cobra.FixedCompletions(profile.Names(), cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	addFlashing(cmd, j)
	return cmd
}

// push asks its questions first, and changes nothing on the board before the last byte has arrived.
func (j *job) push(ctx context.Context) error {
	arch, err := j.board.arch()
	if err != nil {
		return err
	}
	j.say("%s is Linux on %s.", j.host.Name, arch)
	if err := j.host.Elevate(ctx); err != nil {
		return err
	}
	p, err := j.gather(ctx, j.board["home"] == "")
	if err != nil {
		return err
	}
	binary, err := j.binary(ctx, arch)
	if err != nil {
		return err
	}
	if err := j.install(ctx, binary, p); err != nil {
		return err
	}
	if p.DryRun {
		j.say("That was a dry run: the board is as it was.")
		return nil
	}
	if err := j.offerReboot(ctx); err != nil {
		return err
	}
	return j.welcome(ctx)
}

func (j *job) install(ctx context.Context, binary []byte, p *payload.Payload) error {
	installer := install.Installer
	if sum := install.Checksum(binary); sum != j.board["installer"] {
		if err := j.board.room(len(binary)); err != nil {
			return err
		}
		installer = `"$HOME"/.peep-deploy-` + sum[:12] // /tmp may forbid programs
		if err := j.upload(ctx, binary, sum, installer); err != nil {
			return err
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
			defer cancel()
			_ = j.host.Run(ctx, "rm -f "+installer, nil, nil) // if this fails, the next upload clears it
		}()
	}
	return j.apply(ctx, installer, p)
}

func (j *job) apply(ctx context.Context, installer string, p *payload.Payload) error {
	j.say("On the board:")
	err := j.host.Sudo(ctx, installer+" deploy install -", bytes.NewReader(p.Zip()), j.out)
	if errors.Is(err, ssh.ErrLost) {
		return fmt.Errorf("%w: the board finishes by itself what it has begun: run this again to see how it stands", err)
	}
	return err
}

func (j *job) upload(ctx context.Context, binary []byte, sum, to string) error {
	j.say("Copying %.1f MiB, SHA-256 %.12s ...", float64(len(binary))/(1<<20), sum)
	source := &progress{Reader: bytes.NewReader(binary), total: len(binary), out: io.Discard}
	if console.IsTerminal(j.cmd.ErrOrStderr()) {
		source.out = j.cmd.ErrOrStderr()
	}
	defer fmt.Fprint(source.out, "\r\x1b[K")
	err := j.host.Run(ctx, fmt.Sprintf(`rm -f "$HOME"/.peep-deploy-*; cat >%[1]s && [ "$(sha256sum <%[1]s | cut -c1-64)" = %[2]s ] && chmod 755 %[1]s `+
		`|| { rm -f %[1]s; echo the copy has the wrong checksum >&2; exit 1; }`, to, sum), source, nil)
	if err != nil {
		return fmt.Errorf("the binary did not arrive: %w: the board is as it was, so run this again", err)
	}
	return nil
}

// progress draws a bar as it is read.
type progress struct {
	io.Reader
	out         io.Writer
	done, total int
}

func (p *progress) Read(b []byte) (int, error) {
	const width = 40
	n, err := p.Reader.Read(b)
	p.done += n
	percent := int(100 * int64(p.done) / int64(p.total))
	fmt.Fprintf(p.out, "\r  [%-*s] %3d%%", width, strings.Repeat("#", percent*width/100), percent)
	return n, err
}

func (j *job) offerReboot(ctx context.Context) error {
	const settled = "test ! -e " + install.Reboot
	if err := j.host.Run(ctx, settled, nil, nil); err == nil || errors.Is(err, ssh.ErrLost) {
		return err
	}
	if !j.flags.reboot && !j.agree("config.txt has changed, which takes a reboot. Reboot now?") {
		j.say("Until the board reboots, its HAT will not work: `ssh -t %s sudo reboot`.", j.host.Name)
		return context.Cause(ctx)
	}
	j.say("Rebooting ...")
	if err := j.host.Sudo(ctx, "systemctl reboot", nil, nil); err != nil && !errors.Is(err, ssh.ErrLost) {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Minute,
		errors.New("the board is not back after 10 minutes: if it does not boot, take peep's block out of config.txt on its card"))
	defer cancel()
	for j.host.HangUp(); pause.For(ctx, 3*time.Second); j.host.HangUp() {
		if j.host.Run(ctx, settled+" && systemctl is-active --quiet peep", nil, nil) == nil {
			return nil
		}
	}
	return context.Cause(ctx)
}

// welcome does not fail for what the doctor finds: peep is installed, and may only lack a cable.
func (j *job) welcome(ctx context.Context) error {
	j.say("\npeep doctor:")
	faults := j.host.Run(ctx, install.Command+" doctor", nil, j.out)
	if errors.Is(faults, ssh.ErrLost) {
		return faults
	}
	j.say("")
	if err := j.host.Run(ctx, install.Command+" deploy greet", nil, j.out); err != nil {
		j.say("There was no greeting: %v", err)
	}
	var phones strings.Builder
	if j.host.Run(ctx, install.Command+" phones --json", nil, &phones) == nil && strings.HasSuffix(phones.String(), "[]\n") {
		if err := j.host.Run(ctx, install.Command+" pair phone", nil, j.out); err != nil {
			j.say("There is no pairing code: %v", err)
		}
	}
	j.say("\npeep is running on %s. `ssh %[1]s peep status` shows it, and `ssh %[1]s peep pair NAME` pairs a phone.", j.host.Name)
	if faults != nil {
		j.say("warning: the doctor found faults (%v).", faults)
	}
	return context.Cause(ctx)
}
