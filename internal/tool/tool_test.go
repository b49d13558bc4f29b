package tool

import (
	"context"
	"fmt"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestSchemaAndLenientArguments(t *testing.T) {
	type args struct {
		Action string `oneof:"add,show" need:""`
		Items  []string
		Count  int `help:"how many"`
		Loud   bool
	}
	list := New("list", "", agent.Guest, func(_ context.Context, _ agent.Call, a args) (string, error) { return fmt.Sprint(a), nil })
	rig.Equal(t, string(list.Parameters), `{"type":"object","properties":{"action":{"type":"string","enum":["add","show"]},`+
		`"count":{"type":"integer","description":"how many"},"items":{"type":"array","items":{"type":"string"}},"loud":{"type":"boolean"}},"required":["action"]}`)

	for given, want := range map[string]string{
		`{"action":"add","items":["a","b"],"count":2,"loud":true}`:  "{add [a b] 2 true}",
		`{"Action":"ADD","items":"milk","count":"2","loud":"true"}`: "{add [milk] 2 true}",
		`{"action":"show","items":null,"count":"","other":null}`:    "{show [] 0 false}",
		`{}`:                               `"action" is missing`,
		`{"action":"add","ACTION":"show"}`: `"action" is given twice: give it once`,
		`[]`:                               "the arguments must be a JSON object",
		`{"action":"drop"}`:                `"action" must be one of add, show`,
		`{"action":"add","count":"few"}`:   `"count" must be of type integer`,
		`{"action":"add","item":"a"}`:      `there is no argument "item": list takes action, items, count, loud`,
	} {
		got, err := list.Run(t.Context(), agent.Call{Name: "list", Args: given})
		if err != nil {
			got = err.Error()
		}
		rig.Equal(t, got, want)
	}
}
