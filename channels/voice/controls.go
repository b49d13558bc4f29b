package voice

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/command"
)

var errInterrupted = fmt.Errorf("the wake word: %w", aloud.ErrStopped)

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{
		command.New("set.mute", agent.Household, p.setMute),
		command.New("set.volume", agent.Household, func(_ context.Context, to string) (any, error) {
			level, err := strconv.ParseFloat(to, 64)
			if err != nil || !(level >= 0 && level <= 100) { // so that NaN fails
				return nil, errors.New("the volume is a number from 0 to 100")
			}
			err = p.setVolume(int(math.Round(level)))
			return p.mouth.mixer.Volume(), err
		}),
		command.New("hush", agent.Household, func(context.Context, struct{}) (any, error) {
			p.hush(aloud.ErrStopped)
			p.music.stop(aloud.ErrStopped)
			return nil, nil
		}),
	}
}

// hush cancels the latest conversation, and cuts off whatever is being said or rung.
func (p *plugin) hush(why error) {
	if interrupt := p.interrupt.Load(); interrupt != nil {
		(*interrupt)(why)
	}
	p.mouth.hush(why)
	p.rings.stop(why)
}
