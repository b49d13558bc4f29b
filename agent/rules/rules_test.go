package rules

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

const wish = `{"action":"save","name":"Hall at night","when":[{"device":"the front door","is":"open"}],"if":{"time":"night"},` +
	`"do":"[{\"set\":\"hall light\",\"to\":\"on\",\"room\":null}]"}`

var code = regexp.MustCompile(`/yes \d+`)

func TestAWishIsReadBackAndKeptOnAYes(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		const readBack = `May I keep the rule "Hall at night": when "Front door" opens, if it is between sunset and sunrise, turn on "Hall light"?` + "\nSay yes or no"
		for _, answer := range []string{"no", "/rules", "yes"} {
			f.says(agent.Household, "/rules", "There are no rules.")
			f.willCall(toolName, wish)
			f.says(agent.Household, "when the door opens at night, turn on the hall light", readBack)
			f.says(agent.Household, answer, " ")
		}
		f.says(agent.Household, "/rules show night", "name: Hall at night\nwhen:\n  - {device: the front door, is: open}\nif:\n  - {time: night}\ndo:\n  - {set: hall light, to: on}")
		f.says(agent.Guest, "/rules", "not for the guest level")

		f.restart(11 * time.Hour)
		asked := len(f.asked)
		f.report("door", home.Open, true)
		f.did("hall on")
		rig.Equal(t, len(f.asked), asked)

		f.willCall(toolName, `{"action":"delete","name":"hall"}`)
		f.says(agent.Household, "drop it", `May I delete the rule "Hall at night"?`)
		f.says(agent.Household, "yes", "is deleted")
		left, _ := f.Records(name, "")
		rig.Equal(t, len(left), 0)
	})
}

func TestAModelIsToldWhatIsWrong(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.willCall(toolName, strings.Replace(wish, "the front door", "back door", 1))
		f.says(agent.Owner, "a rule, please", `line 3: there is no device "back door"`)
	})
}

func TestARuleKeepsItsAuthorsLevel(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		f.willCall(toolName, `{"name":"Chat","when":{"button":"Remote"},"do":[{"ask":"Make more rules."},{"set":"Lamp","to":"on"}]}`)
		f.says(agent.Household, "a rule, please", "May I")
		var q struct{ Code string }
		rig.Check(t, f.hostOf("trust").Load("asked/test:household", &q))
		f.says(agent.Owner, "/yes "+q.Code, "is kept")
		f.drain(&f.notices)

		f.willCall(toolName, wish)
		f.report("remote", home.Action, "single")
		f.did("lamp on")
		f.told("household: a rule, a task or any other turn that no person sent cannot change the rules")
		for e, err := range tape.All(f, "") {
			rig.Check(t, err)
			if strings.HasPrefix(e.Name, "rules/") || e.Name == home.SetTool {
				rig.Equal(t, e.Level, "household")
			}
		}

		f.save("Mine", doorOpens, hallOn)
		f.says(agent.Household, "/rules delete mine", "only an owner")
		f.says(agent.Household, "/rules save {name: Mine, when: {at: noon}, do: {say: Hi}}", "only an owner")
		f.says(agent.Owner, "/rules pause mine", "paused")
		f.says(agent.Household, "/rules pause mine", "paused")
		f.says(agent.Household, "/rules resume mine", "only an owner")
		f.report("door", home.Open, true, false)
		f.did("")
		f.says(agent.Owner, "/rules resume mine", "resumed")
		f.report("door", home.Open, true)
		f.did("hall on")
	})
}

func TestARiskyStepNeedsAYesEachTime(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.save("Let in", "{button: Remote}", "{set: Lock, to: unlock}, {wait: 1m}, {set: Lock, to: lock}")
		f.says(agent.Owner, "/rules", `unlock "Lock" (after an owner's yes each time), then wait 1 minute, then lock "Lock".`)
		for range 2 {
			f.report("remote", home.Action, "single")
			yes := code.FindString(f.drain(&f.notices))
			f.says(agent.Household, yes, "not for the household")
			f.did("")
			f.says(agent.Owner, yes, "confirmed")
			f.did("lock unlocked")
			f.pass(time.Minute)
			f.did("lock locked")
		}
		f.report("remote", home.Action, "single")
		f.told(`May I unlock "Lock"?`)
		f.pass(time.Hour)
		f.did("")
		f.says(agent.Owner, "/rules", "got no yes")
	})
}

func TestStepsGoOnWithoutTheModelASpeakerOrADevice(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.save("All", doorOpens, "{ask: Greet me.}, {set: Lamp, to: on}, {say: Hello}, {notify: Home, to: nobody}, {set: all lights, room: Hall, to: {brightness: 40}}")
		f.house.SetOnline("lamp", false, home.Live)
		f.report("door", home.Open, true)
		f.told("owner: Hello; owner: Home")
		f.did("hall brightness 40%")
		f.says(agent.Owner, "/rules", `"Lamp" is offline`)
	})
}

func TestANoticeGoesToItsTarget(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.says(agent.Household, "/rules", "no rules")
		f.save("Tell", doorOpens, "{notify: Someone is home., to: household}")
		f.report("door", home.Open, true)
		f.told("household: Someone is home.")
	})
}

func TestAWaitOutlastsARestart(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.save("Stairs", doorOpens, hallOn+", {wait: 5m}, {set: Hall light, to: off}")
		f.report("door", home.Open, true)
		f.pass(4 * time.Minute)
		f.report("door", home.Open, false, true)
		f.restart(2 * time.Minute)
		f.did("hall on")
		f.pass(3 * time.Minute)
		f.did("hall off")

		f.report("door", home.Open, true)
		f.restart(time.Hour)
		f.did("hall on; hall off")
		f.restart(time.Hour)
		f.did("")

		f.report("door", home.Open, true)
		f.says(agent.Owner, "/rules pause stairs", "paused")
		f.says(agent.Owner, "/rules resume stairs", "resumed")
		f.restart(time.Hour)
		f.did("hall on")
	})
}

func TestAStepThatIsDueAtAStartWaitsForTheBroker(t *testing.T) {
	for step, want := range map[string]string{"{set: Hall light, to: off}": "hall off", "{set: all lights, room: Hall, to: off}": "hall off"} {
		t.Run(step, func(t *testing.T) {
			inFlat(t, func(_ *testing.T, f *flat) {
				for _, brokerIsBack := range []bool{true, false} {
					f.save("Stairs", doorOpens, hallOn+", {wait: 5m}, "+step)
					f.report("door", home.Open, true)
					f.did("hall on")
					f.stop()
					time.Sleep(time.Hour)
					f.start()
					f.house.SetHeard(false, "")
					f.furnish() // as those of the config are, with no broker
					f.pass(settling - 2*time.Second)
					f.did("")
					f.house.SetHeard(brokerIsBack, "")
					f.pass(map[bool]time.Duration{true: time.Second, false: 3 * time.Second}[brokerIsBack])
					f.did(want)
					f.restart(0)
				}
			})
		})
	}
}

func TestRulesThatTriggerEachOtherAreStopped(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.save("Up", "{device: Lamp, is: off}", "{set: Lamp, to: on}")
		f.save("Down", "{device: Lamp, is: on, for: 20s}", "{wait: 1m}, {set: Lamp, to: off}")
		f.save("Bystander", "{device: Lamp, is: on}", hallOn)
		f.report("lamp", home.On, true)
		f.pass(time.Hour)
		f.did("hall on; lamp off; lamp on; lamp off; lamp on")
		f.told(`owner: I paused the rules "Down", "Up", which kept setting each other off.`)
		f.restart(0)
		f.contains(f.health(), "were paused (2)")
		f.says(agent.Owner, "/rules delete down", "deleted")
		f.says(agent.Owner, "/rules resume up", "resumed")
		f.contains(f.health(), "")

		f.save("Flicker", "{device: Hall light}", "{set: Hall light, to: toggle}")
		f.report("hall", home.On, true)
		f.did("hall off; hall on")
		f.told("kept setting itself off")
	})
}

func TestLampsThatFollowEachOtherAreNoLoop(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		for _, to := range []string{"on", "off"} {
			f.save("A "+to, "{device: Lamp, is: "+to+"}", "{set: Hall light, to: "+to+"}")
			f.save("B "+to, "{device: Hall light, is: "+to+"}", "{set: Lamp, to: "+to+"}")
		}
		f.report("lamp", home.On, true, false, true, false, true, false)
		f.told("")
	})
}

func TestWhy(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.says(agent.Household, "/why lamp", "I have not set that lately")
		f.save("Welcome", doorOpens, hallOn)
		f.report("door", home.Open, true)
		f.restart(time.Minute)
		f.willCall(toolName, `{"action":"why","name":"the light"}`)
		f.says(agent.Household, "why did the light come on?", `Fri 14 Jun 12:00:00: I set "Hall light" to on. The rule "Welcome" runs when "Front door" opens.`)

		f.willCall(home.SetTool, `{"kind":"light","room":"study","to":"on"}`)
		f.says(agent.Owner, "my secret lamp", "confirmed")
		f.says(agent.Owner, "/why lamp", `I set "Lamp" to on. Someone in test:owner said "my secret lamp".`)
		f.pass(time.Minute)
		f.report("lamp", home.On, false)
		f.says(agent.Household, "/why lamp", "\"Lamp\" changed to off, and not by me: a switch, an app or another system did it.\n"+
			`Fri 14 Jun 12:01:06: I set "Lamp" to on. An owner asked for that.`)
	})
}

func TestWhyBlamesOnlyTheDeviceThatFailed(t *testing.T) {
	inFlat(t, func(_ *testing.T, f *flat) {
		f.plugin.house.SetOnline("lamp", false, home.Live)
		f.willCall(home.SetTool, `{"devices":["lamp","Hall light"],"to":"on"}`)
		f.says(agent.Owner, "both on", "is offline")
		f.says(agent.Owner, "/why hall light", `I set "Hall light" to on.`)
		f.says(agent.Owner, "/why lamp", `I tried to set "Lamp" to on ("Lamp" is offline).`)
	})
}

func TestARuleThatTheTapeHasLostDoesNotRun(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		f.save("Door", doorOpens, hallOn)
		id := f.plugin.entries()[0].id
		rig.Check(t, f.hostOf(name).Save(ruleKey+id, stored{Text: "name: Door"}))
		f.report("door", home.Open, true)
		f.did("")
		f.contains(f.health(), "cannot be read (1)")
		f.says(agent.Owner, "/rules delete "+id, "deleted")
	})
}

func TestTheToolIsSmall(t *testing.T) {
	p := New().(*plugin)
	agenttest.ToolFits(t, housed{p}, 900)
}

// housed has a device, without which there is no tool.
type housed struct{ *plugin }

func (h housed) Setup(host *agent.Host) error {
	home.Of(host).Put(home.Device{ID: "lamp", Kind: home.Light})
	return h.plugin.Setup(host)
}
