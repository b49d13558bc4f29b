package cmd

import (
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/firmware"
	"example.com/peep/tape"
)

func (a *app) chatCommand() *cobra.Command {
	var session tape.Session
	return sessionFlag(&cobra.Command{
		Use:   "chat",
		Short: "Talk, a line at a time, until Ctrl-D; /help lists the commands",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.release(a.chat(cmd, session)) },
	}, &session, sessionUsage)
}

func (a *app) chat(cmd *cobra.Command, session tape.Session) error {
	ctx, typed := cmd.Context(), console.IsTerminal(cmd.InOrStdin())
	a.offerTape()
	client, err := a.connect(ctx, firmware.ForTalk) // to fail before anyone types
	if err != nil {
		return err
	}
	var showing sync.WaitGroup
	defer showing.Wait()
	defer client.Close()
	prompt := func(text string) {
		if typed {
			fmt.Fprint(cmd.ErrOrStderr(), text)
		}
	}
	if typed && client.Holder.Running {
		showing.Go(func() { showNotices(client, cmd.OutOrStdout()) })
	} else {
		client.Close() // or a passing command that holds the tape could not end
	}

	var failures int
	replies := console.Replies{Out: cmd.OutOrStdout(), Done: func(err error) {
		if err != nil {
			console.Complain(cmd.ErrOrStderr(), err)
			failures++
		}
		prompt("> ")
	}}
	prompt("> ")
	for line, err := range console.Lines(ctx, cmd.InOrStdin()) {
		replies.Start(func(say func(string)) func() error {
			if err != nil || line == "" {
				return func() error { return err }
			}
			return a.ask(ctx, control.Question{Session: session, Text: line}, say)
		})
		if !typed {
			replies.Wait()
		}
	}
	replies.Wait()
	prompt("\n")
	if failures > 0 && !typed { // a script cannot see the complaints go by
		return fmt.Errorf("%d of the messages got no reply", failures)
	}
	return nil
}

// showNotices ends with the connection; the chat goes on without them.
func showNotices(client *control.Client, out io.Writer) {
	_ = client.Notices(func(text string) { fmt.Fprintf(out, "\r%s\n> ", console.Printable(text)) })
}
