package reflex

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
)

func (a *act) set(ctx context.Context) (string, error) {
	wish, err := home.ParseWish(a.Wish())
	if err != nil {
		return "", agent.ErrPass
	}
	var (
		ids   []string
		hoped []home.Outcome
		risky bool
	)
	for _, d := range a.Devices {
		want, _ := d.Check(wish) // the tool tells of the fault
		ids, hoped = append(ids, d.ID), append(hoped, home.Outcome{Device: d, Want: want, Moving: d.Kind == home.Cover})
		risky = risky || a.house.Risk(d, want) != ""
	}
	if risky {
		tool.Afterwards.Set(a.turn, capital(a.did(hoped)))
	}
	ctx, collected := home.Collect(ctx)
	results, err := tool.Run(ctx, a.turn, home.SetArgs{Devices: ids, To: a.Wish()}.Call())
	switch outcomes := collected(); {
	case err != nil:
		return "", err
	case outcomes != nil:
		return a.report(outcomes), nil
	case tool.Waits.Get(a.turn):
		return "", nil // the question is the reply
	}
	return "", failure(results[0].Text)
}

// report says what was done, and names what was not.
func (a *act) report(outcomes []home.Outcome) (text string) {
	var (
		done            []home.Outcome
		silent, offline []string
		refused         string
	)
	for _, o := range outcomes {
		c := o.Device.Capability(a.Capability())
		switch {
		case o.Err == nil:
			done = append(done, o)
		case errors.Is(o.Err, home.ErrNoAnswer):
			silent = append(silent, o.Device.Name)
		case errors.Is(o.Err, home.ErrOffline), errors.Is(o.Err, home.ErrGone):
			offline = append(offline, o.Device.Name)
		case o.Want == nil && c != nil && c.Min < c.Max && a.Slots["change"] == "":
			refused = a.say("range", "what", o.Device.Name, "least", a.value(c.Min, ""), "most", a.value(c.Max, c.Unit))
		default:
			refused = a.say("failed", "why", o.Device.Name+": "+o.Err.Error())
		}
	}
	if done != nil {
		text = a.did(done)
	}
	if silent != nil {
		text = a.then(text, a.say("no_answer", "what", a.few(silent)))
	}
	if offline != nil {
		text = a.then(text, a.say("offline", "what", a.few(offline)))
	}
	return a.then(text, refused)
}

func (a *act) did(done []home.Outcome) string {
	first, reply, capability := done[0], a.Intent.Name, a.Capability()
	what, value := first.Device.Name, ""
	if len(done) > 1 {
		what = a.say(a.either("many_"+a.Slots["kind"], "many"), "count", strconv.Itoa(len(done)))
	}
	switch level, numeric := first.Want[capability].(float64); {
	case first.Want[home.Activate] == true:
		reply = "activate"
	case reply == "halt":
	case reply == "player":
		reply = "done"
	case first.Sent:
		reply = "sent"
	case first.Want[home.On] == false: // as at a brightness of 0
		reply = "off"
	case a.Slots["change"] != "" && len(done) > 1 && capability != home.ColorTemp:
		reply = a.Slots["change"]
	case numeric && (capability != home.ColorTemp || a.Number("value") > 0 || a.Slots["change"] != ""):
		reply, value = "set", a.value(level, first.Device.Capability(capability).Unit)
	case a.Slots["value"] != "":
		reply, value = "set", a.value(a.Slots["value"], "")
	}
	if slices.ContainsFunc(done, func(o home.Outcome) bool { return o.Moving }) {
		reply = a.either(a.Intent.Name+"_moving", reply)
	}
	return a.say(reply, "what", what, "value", value)
}
