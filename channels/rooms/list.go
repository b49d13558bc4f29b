package rooms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/command"
)

// row is a board, as the command "rooms" gives it.
type row struct {
	Name string `json:"name"`
	card
	Online bool   `json:"online"`
	Heard  *heard `json:"heard,omitempty"`
}

// heard is a board's latest claim, by which rooms.gain can be set.
type heard struct {
	Level float64 `json:"level"`
	Ago   int     `json:"ago"` // seconds
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New(name, agent.Household, p.list)}
}

func (p *plugin) list(context.Context, struct{}) (any, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.config.Enabled:
		return nil, errors.New("rooms are turned off: take `rooms: false` out of peep.yaml")
	case !p.seated:
		return nil, errors.New("boards find each other on the house's broker: set mqtt.url in peep.yaml")
	case p.send == nil:
		return nil, errors.New("the broker is not connected: start `peep run`, or see `peep status`")
	}
	var rows []row
	for _, n := range p.boards() {
		r := row{Name: n.name, card: n.card, Online: n.online}
		if !n.claimed.IsZero() {
			r.Heard = &heard{n.level, int(p.now().Sub(n.claimed).Seconds())}
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// ExtendCLI implements [cli.Extender].
func (*plugin) ExtendCLI(prog *cli.Program) {
	cmd := &cobra.Command{Use: name, Short: "List this board and the others on the house's broker", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var rows []row
		if err := prog.Call(cmd.Context(), name, nil, &rows); err != nil {
			return err
		}
		return show(rows, func(w io.Writer) {
			fmt.Fprintln(w, "ROOM\tBOARD\tSTATE\tGROUP\tLISTENS FOR\tLAST HEARD IT")
			for _, r := range rows {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", r.Room, r.Name, r.state(), cmp.Or(r.Group, "-"), cmp.Or(strings.Join(r.Hears, ", "), "-"), r.Heard)
			}
		})
	}
	prog.Root.AddCommand(cmd)
}

func (r row) state() string {
	switch {
	case !r.Online:
		return "offline"
	case !r.Speaks:
		return "no speaker"
	}
	return "online"
}

func (h *heard) String() string {
	if h == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f dB, %v ago", h.Level, time.Duration(h.Ago)*time.Second)
}
