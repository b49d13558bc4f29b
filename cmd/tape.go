package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/firmware"
	"example.com/peep/tape"
)

func (a *app) tapeCommand() *cobra.Command {
	return cli.Group("tape", "Read, search, copy, check and erase peep's memory",
		a.tapeLog(), a.tapeSearch(), a.tapeAnchor(), a.tapeExport(), a.tapeImport(), a.tapeCheck(), a.tapeForget())
}

// onTape makes cmd run do with the tape, whoever holds it.
func (a *app) onTape(cmd *cobra.Command, do func(store *control.Client, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Stat(a.Home); err != nil && cmd.Name() != "import" { // or a typo would pass for an empty tape
			return fmt.Errorf("%w: check --home or PEEP_HOME", err)
		}
		store, err := a.connect(cmd.Context(), firmware.ForTape)
		if err == nil {
			err = do(store, args)
			store.Close()
		}
		return a.release(err)
	}
	return cmd
}

func (a *app) tapeLog() *cobra.Command {
	q := tape.Query{Newest: true}
	cmd := &cobra.Command{Use: "log", Short: "Show the latest entries", Args: cobra.NoArgs}
	cmd.Flags().IntVarP(&q.Limit, "last", "n", 100, fmt.Sprintf("how many, up to %d", tape.MaxRead))
	show := cli.Report(sessionFlag(cmd, &q.Session, "only this session"))
	return a.onTape(cmd, func(store *control.Client, _ []string) error {
		if q.Limit < 1 || q.Limit > tape.MaxRead {
			return fmt.Errorf("--last must be from 1 to %d: `peep tape export` prints everything", tape.MaxRead)
		}
		entries, err := store.Read(q)
		if err != nil {
			return err
		}
		return showEntries(show, entries)
	})
}

func showEntries(show func(any, func(io.Writer)) error, entries []tape.Entry) error {
	return show(append([]tape.Entry{}, entries...), func(w io.Writer) {
		for _, e := range entries {
			fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", e.ID, e.Time.Local().Format(time.DateTime), e.Session, console.Describe(e))
		}
	})
}

func (a *app) tapeAnchor() *cobra.Command {
	session := tape.Session(terminalSession)
	cmd := &cobra.Command{Use: "anchor [SUMMARY]", Short: "Start a session afresh; the model will see only the summary of what went before"}
	return a.onTape(sessionFlag(cmd, &session, "the session"), func(store *control.Client, args []string) error {
		anchor := tape.Entry{Session: session, Time: time.Now(), Kind: tape.Anchor, Name: "manual", Text: strings.Join(args, " ")}
		return store.Commit(tape.Batch{Entries: []tape.Entry{anchor}})
	})
}

func (a *app) tapeExport() *cobra.Command {
	var session tape.Session
	cmd := &cobra.Command{Use: "export", Short: "Print the entries as JSON Lines", Args: cobra.NoArgs}
	return a.onTape(sessionFlag(cmd, &session, "only this session"), func(store *control.Client, _ []string) error {
		return tape.Export(cmd.OutOrStdout(), store, session)
	})
}

func (a *app) tapeImport() *cobra.Command {
	cmd := &cobra.Command{Use: "import FILE", Short: "Add the entries of an export or archive that the tape lacks (- for standard input)", Args: cobra.ExactArgs(1)}
	return a.onTape(cmd, func(store *control.Client, args []string) error {
		in := cmd.InOrStdin()
		if args[0] != "-" {
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			in = f
		}
		added, skipped, err := tape.Import(store, in)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "added %d entries, skipped %d that were already there\n", added, skipped)
		return err
	})
}

func (a *app) tapeCheck() *cobra.Command {
	cmd := &cobra.Command{Use: "check", Short: "Read the whole file and look for damage", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	return a.onTape(cmd, func(store *control.Client, _ []string) error {
		r, err := store.Check()
		if err != nil {
			return err
		}
		return show(r, func(w io.Writer) {
			fmt.Fprintf(w, "ok: %d entries in %d sessions, %d KiB, format %d\n", r.Entries, r.Sessions, r.Bytes>>10, r.Format)
		})
	})
}

func (a *app) tapeSearch() *cobra.Command {
	cmd := &cobra.Command{Use: "search WORDS", Short: "Find messages and summaries, best first"}
	most := cmd.Flags().IntP("most", "n", 10, fmt.Sprintf("how many, up to %d", tape.MaxRead))
	show := cli.Report(cmd)
	return a.onTape(cmd, func(store *control.Client, args []string) error {
		if len(args) == 0 {
			return errors.New("there is nothing to search for: try peep tape search passport")
		}
		if *most < 1 || *most > tape.MaxRead {
			return fmt.Errorf("--most must be from 1 to %d", tape.MaxRead)
		}
		entries, err := store.Search(strings.Join(args, " "), *most)
		if err != nil {
			return err
		}
		return showEntries(show, entries)
	})
}
