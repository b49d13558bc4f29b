package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/firmware"
	"example.com/peep/internal/console"
	"example.com/peep/tape"
)

// terminalSession is where the kernel puts what is typed, unless told otherwise.
const terminalSession = "term:local"

func sessionFlag(cmd *cobra.Command, session *tape.Session, usage string) *cobra.Command {
	cmd.Flags().StringVarP((*string)(session), "session", "s", string(*session), usage)
	return cmd
}

func (a *app) askCommand() *cobra.Command {
	var session tape.Session
	return sessionFlag(&cobra.Command{
		Use:     "ask TEXT",
		Short:   "Print one reply",
		Example: `  peep ask "What time is it?"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`there is nothing to ask: try peep ask "What time is it?"`)
			}
			return a.release(a.ask(cmd, session, strings.Join(args, " ")))
		},
	}, &session, "the conversation to go on with (default "+terminalSession+")")
}

func (a *app) chatCommand() *cobra.Command {
	var session tape.Session
	return sessionFlag(&cobra.Command{
		Use:   "chat",
		Short: "Talk, a line at a time, until Ctrl-D",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.release(a.chat(cmd, session)) },
	}, &session, "the conversation to go on with (default "+terminalSession+")")
}

// ask connects anew for each message, so a chat outlives a restart of `peep run`.
func (a *app) ask(cmd *cobra.Command, session tape.Session, text string) error {
	client, err := a.connect(cmd.Context(), firmware.ForTalk)
	if err != nil {
		return err
	}
	defer client.Close()
	return console.Reply(cmd.OutOrStdout(), func(say func(string)) error {
		_, err := client.Ask(session, text, say)
		return err
	})
}

func (a *app) chat(cmd *cobra.Command, session tape.Session) error {
	client, err := a.connect(cmd.Context(), firmware.ForTalk) // to fail before anyone types
	if err != nil {
		return err
	}
	client.Close()

	typed := console.IsTerminal(cmd.InOrStdin())
	prompt := func(text string) {
		if typed {
			fmt.Fprint(cmd.ErrOrStderr(), text)
		}
	}
	var failures int
	prompt("> ")
	for line, err := range console.Lines(cmd.Context(), cmd.InOrStdin()) {
		if err == nil && line != "" {
			err = a.ask(cmd, session, line)
		}
		if err != nil {
			console.Complain(cmd.ErrOrStderr(), err)
			failures++
		}
		prompt("> ")
	}
	prompt("\n")
	if failures > 0 && !typed { // a script cannot see the complaints go by
		return fmt.Errorf("%d of the messages got no reply", failures)
	}
	return nil
}
