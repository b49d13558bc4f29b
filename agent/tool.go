package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/internal/contain"
)

const maxResult = 64 << 10 // bytes of a tool's result that are kept

// Tool is something that a model can do.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema of type object; nil for none
	Level       Level           // the least that may use it; default Owner
	// Risk, if set, says what a call would do that needs a yes, or "" if nothing.
	Risk func(Call) string
	// Run has a minute. Its text, or its error, goes to the model.
	Run func(context.Context, Call) (string, error)
}

// Call is a model's wish to use a tool.
type Call struct {
	ID   string
	Name string
	Args string  // valid JSON by the time that a guard or a tool sees it
	From Message // what the turn answers; set by [Turn.Call]
	Risk string  // the tool's word on it; the call runs only if a guard clears this
}

// Result is how a call ended.
type Result struct {
	Text   string
	Failed bool
}

// tools gives all that can be had, and the faults of the plugins that are to blame for the rest.
func (k *Kernel) tools() (tools []Tool, faults error) {
	for _, p := range k.opts.Plugins {
		if h, ok := p.(ToolProvider); ok {
			more, err := contain.Offer(&k.ward, &k.tooling, contain.Site{Plugin: p.Name(), Hook: "ToolProvider"}, h.Tools, func(t Tool) (string, []byte) { return t.Name, t.Parameters })
			tools, faults = append(tools, more...), errors.Join(faults, err)
		}
	}
	return tools, faults
}

// Tools are those that the message's level allows.
func (t *Turn) Tools() (tools []Tool, err error) {
	err = t.watch.Pause(func() { tools, _ = t.kernel.tools() }) // the health list has the faults
	return slices.DeleteFunc(tools, func(tool Tool) bool { return cmp.Or(tool.Level, Owner) > t.Message.Level }), err
}

// Call runs a tool, once the turn is confirmed and the guards agree. Whatever
// goes wrong, there is a result that says so.
func (t *Turn) Call(ctx context.Context, call Call) Result {
	if !t.gate.wait(ctx) || ctx.Err() != nil {
		return Result{"not run: the turn was cancelled", true}
	}
	call.From = t.Message
	t.emit(ToolUse{Turn: t.ID, Name: call.Name})
	var result Result
	var err error
	if result.Text, err = t.use(ctx, &call); err != nil {
		result = Result{err.Error(), true}
	}
	if err := chain(t, func(h ToolFilter, t *Turn) error { return h.AfterTool(ctx, t, call, &result) }); err != nil {
		result = Result{"the result was withheld: " + err.Error(), true}
	}
	if len(result.Text) > maxResult {
		result.Text = strings.ToValidUTF8(result.Text[:maxResult], "") + fmt.Sprintf("\n[cut at %d bytes]", maxResult)
	}
	t.emit(ToolUse{t.ID, call.Name, true, result.Failed})
	return result
}

func (t *Turn) use(ctx context.Context, call *Call) (text string, _ error) {
	tools, err := t.Tools()
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return "", fmt.Errorf("there is no tool named %q", call.Name)
	}
	if !json.Valid([]byte(call.Args)) {
		return "", fmt.Errorf("the arguments are not valid JSON: call %s again with an object", call.Name)
	}
	tool, owner := tools[i], t.kernel.tooling.Owner(call.Name)
	if tool.Risk != nil {
		err = t.watch.Call(contain.Site{Plugin: owner, Hook: "the Risk of " + tool.Name}, contain.Short, func() error { call.Risk = tool.Risk(*call); return nil })
	}
	if err == nil {
		err = chain(t, func(h ToolGuard, t *Turn) error { return h.BeforeTool(ctx, t, call) })
	}
	if err == nil && call.Risk != "" {
		err = fmt.Errorf("it needs a yes to %s, and this build cannot ask for one", call.Risk)
	}
	if err != nil {
		return "", fmt.Errorf("not run: %w", err)
	}
	allowed := *call
	run := func(ctx context.Context) (string, error) { return tool.Run(ctx, allowed) }
	lost := t.watch.Pause(func() {
		text, err = t.kernel.ward.Within(ctx, contain.Site{Plugin: owner, Hook: tool.Name}, contain.Short, run)
	})
	return text, cmp.Or(lost, err)
}
