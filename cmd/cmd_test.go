package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/peep/agent/skills"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop"))
}

func scripted(t *testing.T, script ...modeltest.Reply) (*peeptest.Peep, *modeltest.Server) {
	server := modeltest.New(t, script...)
	return peeptest.New(t, server.Config()), server
}

func TestAskRemembersBySession(t *testing.T) {
	peep, server := scripted(t, modeltest.Say("Nice \x1b[2Jto", " meet you."))
	rig.Equal(t, peep.Do("ask", "I", "am", "Ada"), "Nice [2Jto meet you.\n")
	peep.Do("ask", "--session", "other", "Who am I?")
	peep.Do("ask", "Who am I?")
	peep.Do("tape", "anchor", "The user is Ada.")
	peep.Do("ask", "And now?")

	requests := server.Requests()
	rig.Equal(t, requests[1].Transcript(), []string{"user: Who am I?"})
	rig.Equal(t, requests[2].Transcript(), []string{"user: I am Ada", "assistant: Nice \x1b[2Jto meet you.", "user: Who am I?"})
	rig.Equal(t, requests[2].Messages[0], requests[0].Messages[0])
	rig.Equal(t, requests[3].Transcript(), []string{"user: And now?"})
	rig.Equal(t, strings.HasSuffix(requests[3].Messages[0].Content, "The user is Ada."), true)
}

func TestEnvironmentAloneIsEnough(t *testing.T) {
	peep := peeptest.New(t, "")
	_, err := peep.Try("", "ask", "hello")
	rig.WantError(t, err, "no model is set", "peep init")

	t.Setenv("OPENAI_BASE_URL", modeltest.New(t, modeltest.Say("Hi.")).URL)
	rig.Equal(t, peep.Do("ask", "hello"), "Hi.\n")
}

func TestClockTellsTheUsersTime(t *testing.T) {
	peep, server := scripted(t, modeltest.Call("clock", ""))
	peep.Configure(server.Config() + "timezone: Asia/Kolkata\nroom: Kitchen\n")
	if reply := peep.Do("ask", "time?"); !strings.HasSuffix(reply, "(UTC+05:30)\n") {
		t.Errorf("the reply is %q", reply)
	}
	rig.Equal(t, strings.Contains(server.Requests()[0].Messages[0].Content, "Kitchen"), true)
}

func TestChatGoesOnAfterAFailure(t *testing.T) {
	peep, _ := scripted(t, modeltest.Say("One."), modeltest.Fail(400, "oops"), modeltest.Say("Three."))
	out, err := peep.Try("\ufefffirst\r\n\r\nsecond\n"+strings.Repeat("x", 200<<10)+"\nthird", "chat")
	rig.Equal(t, out, "One.\nThree.\n")
	rig.WantError(t, err, "2 of the messages got no reply")
	rig.Equal(t, strings.Contains(peep.Do("tape", "log"), "term:local  user: first\n"), true)
}

func TestCommandsShareTheTapeWithNoDeviceRunning(t *testing.T) {
	peep, _ := scripted(t)
	var asking sync.WaitGroup
	for i := range 12 {
		asking.Go(func() {
			if out, err := peep.Try("", "ask", fmt.Sprint(i)); err != nil || out != fmt.Sprintln("You said:", i) {
				t.Errorf("ask %d: %q, %v", i, out, err)
			}
		})
	}
	asking.Wait()
	rig.Equal(t, strings.HasPrefix(peep.Do("tape", "check"), "ok: 24 entries in 1 sessions"), true)
}

func TestCommandsBesideARunningPeep(t *testing.T) {
	peep, server := scripted(t)
	peep.Home = filepath.Join(peep.Home, strings.Repeat("deep/", 30)) // past the limit on a socket's address
	rig.Check(t, os.MkdirAll(peep.Home, 0o700))
	peep.Configure(server.Config() + "name: kitchen\nweb: {listen: off}\n")
	_, err := peep.Try("", "status")
	rig.WantError(t, err, "not running", "peep run")

	run := peep.Start()
	fmt.Fprintln(run.Stdin, "typed")
	run.Out.Await(t, "You said: typed\n")
	rig.Equal(t, peep.Do("ask", "asked"), "You said: asked\n")
	rig.Equal(t, strings.Count(peep.Do("tape", "export"), "\n"), 4)

	var status struct {
		Name, Phase string
		Health      []struct{ Part, Condition string }
	}
	rig.Check(t, json.Unmarshal([]byte(peep.Do("status", "--json")), &status))
	rig.Equal(t, fmt.Sprint(status), "{kitchen idle [{model ok} {web off} {term ok}]}")
	_, err = peep.Try("", "run")
	rig.WantError(t, err, "already running")

	socket, err := os.Stat(filepath.Join(peep.Home, "peep.sock"))
	rig.Check(t, err)
	rig.Equal(t, socket.Mode().Perm(), 0o600)
	rig.Check(t, run.Stop())
	_, err = os.Stat(filepath.Join(peep.Home, "peep.sock"))
	rig.Equal(t, os.IsNotExist(err), true)
}

func TestStopInMidTurnLosesNothing(t *testing.T) {
	reached := make(chan struct{})
	peep, _ := scripted(t, modeltest.Steps(modeltest.Signal(reached), modeltest.Until(nil)))
	run := peep.Start()
	var asking sync.WaitGroup
	var err error
	asking.Go(func() { _, err = peep.Try("", "ask", "slow") })
	<-reached
	rig.Check(t, run.Stop())
	asking.Wait()
	rig.WantError(t, err, "peep is stopping")
	log := peep.Do("tape", "log")
	rig.Equal(t, strings.Contains(log, "user: slow") && strings.Contains(log, "event error: peep is stopping"), true)
}

func TestBadConfigStopsAllButTheTapeCommands(t *testing.T) {
	peep, _ := scripted(t)
	peep.Do("ask", "hello")
	for config, want := range map[string]string{
		"model:\n  key: ${TEST_UNSET}": "line 2: model.key: ${TEST_UNSET} is not set",
		"timezon: UTC":                 `line 1: unknown key "timezon": the nearest known key is "timezone"`,
		"timezone: Paris":              "such as Europe/Paris",
		"name: a/b":                    "without / + or #",
		"location: [100, 2]":           "a latitude and a longitude",
	} {
		peep.Configure(config)
		for _, args := range [][]string{{"run"}, {"ask", "hello"}, {"chat"}, {"status"}} {
			_, err := peep.Try("", args...)
			rig.WantError(t, err, "peep.yaml", want)
		}
		rig.Equal(t, strings.Count(peep.Do("tape", "export"), "\n"), 2)
	}
}

func TestAMisnamedFileIsNotPassedOver(t *testing.T) {
	peep := peeptest.New(t, "name: hall\n", skills.New)
	rig.Check(t, os.Mkdir(filepath.Join(peep.Home, "Skills"), 0o700))
	if _, err := os.Stat(filepath.Join(peep.Home, "skills")); err != nil { // a Mac finds it
		rig.Equal(t, strings.Contains(peep.Do("ask", "/skills"), "Skills is not read: rename it to skills"), true)
	}
	rig.Check(t, os.Rename(filepath.Join(peep.Home, "peep.yaml"), filepath.Join(peep.Home, "Peep.yml")))
	_, err := peep.Try("", "status")
	rig.WantError(t, err, "Peep.yml is not read: rename it to peep.yaml")
}

func TestExportThenImport(t *testing.T) {
	from, _ := scripted(t, modeltest.Call("clock", "{}"))
	from.Do("ask", "time?")
	export, to := from.Do("tape", "export"), peeptest.New(t, "")
	to.Start()
	out, err := to.Try(export, "tape", "import", "-")
	rig.Check(t, err)
	rig.Equal(t, out, "added 4 entries, skipped 0 that were already there\n")
	rig.Equal(t, to.Do("tape", "export"), export)
	rig.Equal(t, strings.Count(to.Do("tape", "log", "-n", "3"), "\n"), 3)
}

func TestMistypedCommandsFail(t *testing.T) {
	for args, want := range map[string]string{
		"tape lgo": "see `peep tape --help`", "stauts": `unknown command "stauts" for "peep": did you mean status?`,
		"ask": "nothing to ask", "run --mike": "peep run --help",
	} {
		_, err := peeptest.New(t, "").Try("", strings.Fields(args)...)
		rig.WantError(t, err, want)
	}
}
