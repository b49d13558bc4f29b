package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"

	"example.com/peep/agent"
	"example.com/peep/agent/skills"
)

const mostDice = 20

//go:embed skills
var bundled embed.FS

// config is the section "dice" of peep.yaml.
type config struct {
	Sides int `range:"2,100"`
}

type dice struct{ config config }

func newDice() *dice { return &dice{config{Sides: 6}} }

func (*dice) Name() string  { return "dice" }
func (d *dice) Config() any { return &d.config }

func (*dice) Setup(host *agent.Host) error {
	folder, err := fs.Sub(bundled, "skills")
	if err == nil {
		skills.Add(host, folder)
	}
	return err
}

func (d *dice) Tools() []agent.Tool {
	return []agent.Tool{{
		Name:        "roll",
		Description: fmt.Sprintf("Roll dice of %d sides.", d.config.Sides),
		Parameters:  json.RawMessage(`{"type":"object","properties":{"count":{"type":"integer"}}}`),
		Level:       agent.Guest,
		Run:         d.roll,
	}}
}

func (d *dice) roll(_ context.Context, call agent.Call) (string, error) {
	args := struct{ Count int }{Count: 1}
	if json.Unmarshal([]byte(call.Args), &args) != nil || args.Count < 1 || args.Count > mostDice {
		return "", fmt.Errorf("count must be a number from 1 to %d", mostDice)
	}
	faces := make([]int, args.Count)
	for i := range faces {
		faces[i] = 1 + rand.IntN(d.config.Sides)
	}
	return fmt.Sprint(faces), nil
}
