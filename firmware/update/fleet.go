package update

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	yaml "example.com/peep/internal/config"
	"example.com/peep/internal/console"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/slot"
)

const (
	fleetName = "boards.yaml"
	absence   = 5 * time.Minute // a board may be away for a trial that hangs, and the start after it
)

func allCommand(program *cli.Program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "all BUNDLE [NAME...]",
		Short: "Update the boards in " + fleetName + " one after another, and stop at the first that fails",
		Args:  cobra.MinimumNArgs(1),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		boards, err := readFleet(program.Home, args[1:])
		if err != nil {
			return err
		}
		for i, b := range boards {
			say := func(text string) { fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", b.Name, console.Printable(text)) }
			if err := b.update(cmd.Context(), args[0], say); err != nil {
				for _, left := range boards[i+1:] {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: left as it is\n", left.Name)
				}
				return fmt.Errorf("%s: %w", b.Name, err)
			}
		}
		return nil
	}
	return cmd
}

// readFleet gives the boards that are named, or else all.
func readFleet(home string, names []string) ([]board, error) {
	var fleet struct {
		login
		Boards []board
	}
	path := filepath.Join(home, fleetName)
	if err := yaml.Load(path, &fleet, nil); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if len(fleet.Boards) == 0 {
		return nil, fmt.Errorf("%s lists no boards: write it as docs/update.md shows", path)
	}
	for i := range fleet.Boards {
		b := &fleet.Boards[i]
		if b.login == (login{}) { // whole, so that a password goes only to the broker that it was set for
			b.login = fleet.login
		}
		if err := b.prepare(home); err != nil {
			return nil, fmt.Errorf("%s: board %d: %w", path, i+1, err)
		}
	}
	if len(names) == 0 {
		return fleet.Boards, nil
	}
	var chosen []board
	for _, name := range names {
		i := slices.IndexFunc(fleet.Boards, func(b board) bool { return strings.EqualFold(b.Name, name) })
		if i < 0 {
			return nil, fmt.Errorf("%s has no board %.40q: add it there", path, name)
		}
		chosen = append(chosen, fleet.Boards[i])
	}
	return chosen, nil
}

// update returns once the board has confirmed the bundle.
func (b *board) update(ctx context.Context, source string, say func(string)) error {
	var now status
	if err := b.call(ctx, "update.status", nil, &now); err != nil {
		return err
	}
	address := locate(source, now.Current.Arch)
	if !isURL(address) {
		served, stop, err := b.serve(address)
		if err != nil {
			return err
		}
		defer stop()
		address = served
	}
	var want slot.Release
	if err := b.call(ctx, name, request{address}, &want); err != nil {
		return err
	}
	if want.SHA256 != now.Current.SHA256 {
		say(fmt.Sprintf("runs %s, and takes %s", now.Current.Version, want.Version))
	}
	if err := b.follow(ctx, want); err != nil {
		return err
	}
	say("runs " + want.Version)
	return nil
}

// follow asks until there is an outcome. The board is away while it restarts.
func (b *board) follow(ctx context.Context, want slot.Release) error {
	late := errors.New("it has not finished in an hour: see `peep status` there")
	ctx, cancel := context.WithTimeoutCause(ctx, time.Hour, late)
	defer cancel()
	for heard := time.Now(); pause.For(ctx, time.Second); {
		var now status
		if err := b.call(ctx, "update.status", nil, &now); err != nil {
			if time.Since(heard) > absence {
				return fmt.Errorf("it has not come back: %w", err)
			}
			continue
		}
		heard = time.Now()
		switch {
		case now.Busy || now.Stage == slot.OnTrial:
		case now.Error != "":
			return errors.New(now.Error)
		case now.Current.SHA256 == want.SHA256:
			return nil
		case now.Stage == slot.Failed && now.Other.SHA256 == want.SHA256:
			return now.Err()
		case now.Stage == slot.Waiting:
			return errors.New("it restarted, but could not begin the trial: check that its disk is not read-only")
		default:
			return errors.New("it restarted before the bundle was written: try again")
		}
	}
	return context.Cause(ctx)
}

// serve offers a file under a path that cannot be guessed, at the address from
// which this machine reaches the board's broker.
func (b *board) serve(path string) (address string, stop func(), err error) {
	if _, err := os.Stat(path); err != nil {
		return "", nil, fmt.Errorf("%w: make the bundles with `make bundles`", err)
	}
	route, err := net.Dial("udp4", b.broker.Host) // which sends nothing
	if err != nil {
		return "", nil, fmt.Errorf("%w: put the bundles on a web server, and give its address", err)
	}
	defer route.Close()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: route.LocalAddr().(*net.UDPAddr).IP})
	if err != nil {
		return "", nil, err
	}
	secret := "/" + rand.Text()
	server := &http.Server{ReadHeaderTimeout: silence, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
		}
		if err != nil || r.URL.Path != secret {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		_, _ = file.WriteTo(w) // the board says if it is cut short
	})}
	go server.Serve(listener) //nolint:errcheck // it ends with stop
	return "http://" + listener.Addr().String() + secret, func() { server.Close() }, nil
}
