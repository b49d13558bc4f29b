// Package player plays internet radio and music files through the voice plugin's speaker.
//
// The [library] turns a request into items, the [deck] plays those one after
// another, and each is a [track] while it is open.
package player

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/command"
	"example.com/peep/internal/tool"
)

const name = "player"

// New returns the plugin. It goes after voice.
func New() agent.Plugin { return &plugin{config: config{Folder: "music"}} }

type config struct {
	Stations []station
	Folder   string
	Allow    []string // hosts, addresses and CIDR ranges that may be private, as the stations' may
}

type plugin struct {
	config  config
	library library
	deck    deck
	tool    agent.Tool
}

type order struct {
	Action string `need:"" oneof:"play,pause,resume,next,stop,list"`
	What   string `help:"a station, words of a file's path, or a URL"`
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	speaker, ok := agent.Lookup[aloud.Service](host)
	if !ok {
		return errors.New("the player needs the voice plugin: list that ahead of it")
	}
	p.library = library{stations: p.config.Stations, folder: p.config.Folder}
	if !filepath.IsAbs(p.config.Folder) {
		p.library.folder = filepath.Join(host.Device.Home, p.config.Folder)
	}
	web, err := newWeb(p.config)
	p.deck.host, p.deck.speaker, p.deck.web = host, speaker, web
	p.tool = tool.New(name, "Play radio or music on your own speaker.", agent.Household, func(ctx context.Context, call agent.Call, o order) (string, error) {
		return p.do(ctx, call.From.Level, o)
	})
	agent.Provide[tool.Player](host, p.can)
	slash.Add(host, slash.Command{
		Name: "play", Args: "[WHAT]", Help: "play a station, music files or a URL", Level: agent.Household,
		Run: func(ctx context.Context, t *agent.Turn, what string) (string, error) {
			if !tool.Permitted(host, t.Message.Level, name) {
				return "", errors.New("the player is not for this level: see the lists under trust in peep.yaml")
			}
			return p.do(ctx, t.Message.Level, order{"play", what})
		},
	})
	return err
}

// Tools costs a request nothing where there is no speaker.
func (p *plugin) Tools() []agent.Tool {
	if !p.deck.speaker.HasSpeaker() {
		return nil
	}
	return []agent.Tool{p.tool}
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.New("set.player", agent.Household, func(ctx context.Context, text string) (any, error) {
		action, what, _ := strings.Cut(strings.TrimSpace(text), " ")
		return p.do(ctx, command.Caller(ctx).Level, order{strings.ToLower(action), what})
	})}
}

func (p *plugin) Close() error {
	p.deck.stop()
	return nil
}

func (p *plugin) do(ctx context.Context, level agent.Level, o order) (_ string, err error) {
	if !p.deck.speaker.HasSpeaker() {
		return "", errors.New("there is no speaker to play on: start `peep run` with one")
	}
	switch what := strings.TrimSpace(o.What); o.Action {
	case "play", "resume":
		if what == "" && p.deck.now().title != "" {
			p.deck.resume()
			break
		}
		var items []item
		if items, err = p.library.find(what, level); err == nil {
			err = p.deck.load(ctx, items)
		}
	case "pause":
		p.deck.pause()
	case "next":
		p.deck.next()
	case "stop":
		p.deck.stop()
	case "list":
		return p.deck.now().String() + "\n" + p.library.describe(what), nil
	default:
		err = fmt.Errorf("the player cannot %.20q: say play, pause, resume, next, stop or list", o.Action)
	}
	if err != nil {
		return "", err
	}
	return p.deck.now().String(), nil
}

// can implements [tool.Player]. A song that was paused yesterday must not take "pause the music" from the television.
func (p *plugin) can(action, what string) bool {
	switch now := p.deck.now(); {
	case !p.deck.speaker.HasSpeaker():
		return false
	case action == "play" && (what != "" || now.title == ""):
		return p.library.has(what)
	case action == "play" || action == "resume":
		return now.title != ""
	default:
		return now.playing
	}
}
