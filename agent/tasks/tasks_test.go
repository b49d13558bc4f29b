package tasks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestResultReachesTheConversation(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.ask(`call task {"action":"start","text":"the sums"}`)
		rig.Equal(t, h.heard(), []string{"ada: Task 1 is done. Did the sums."})
		h.ask("and?")
		for _, req := range h.requests {
			if req.Entries[0].Session == "task:1" {
				rig.Equal(t, []any{len(req.Entries), req.System}, []any{1, instructions})
			}
		}
		rig.Equal(t, len(h.requests), 4) // none for the report
		history := h.requests[3].Entries
		rig.Equal(t, history[len(history)-2].Text, "Task 1 is done. Did the sums.")
		h.boot(true)
		rig.Equal(t, h.heard(), nil)
	})
}

func TestQueuePhasesAndCancelling(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		for _, goal := range []string{"think", "call slow {}", "think too", "think more"} {
			h.start(goal)
		}
		rig.Equal(t, h.start("fifth"), "error: not started: the limit is 4 tasks at once: wait for one to end, or cancel one")
		rig.Equal(t, h.ask("/tasks"), "1 (thinking) think\n2 (using a tool: slow) call slow {}\n3 (queued) think too\n4 (queued) think more")

		reminder := agenttest.From("bob", agent.Owner, "remind")
		reminder.Background = true
		agenttest.Ask(t, h.host, reminder)
		rig.Equal(t, h.heard(), []string{"bob: Did remind."})

		h.ask("/tasks cancel 4")
		h.ask("/task action=cancel number=2")
		rig.Equal(t, h.heard(), []string{"ada: Task 4 (think more) was cancelled.", "ada: Task 2 (call slow {}) was cancelled."})
		rig.Equal(t, h.ask("/task list"), "1 (thinking) think\n2 (cancelled) call slow {}\n3 (thinking) think too\n4 (cancelled) think more")
		rig.Equal(t, h.ask("/tasks cancel 2"), "error: task 2 has already ended (cancelled)")
		rig.Equal(t, h.ask("/tasks drop"), `error: cannot read "drop": write /tasks, or /tasks cancel NUMBER`)
		close(h.release)
		rig.Equal(t, len(h.heard()), 2)
		for range 10 {
			h.start("more")
		}
		rig.Equal(t, strings.Count(h.ask("/tasks"), "(done) more"), maxListed)
	})
}

func TestFailuresAreReported(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.start("fail")
		h.start(`call task {"action":"start","text":"x"}`)
		h.start("think")
		time.Sleep(15 * time.Minute)
		rig.Equal(t, h.heard(), []string{
			"ada: Task 1 (fail) failed: the model is down",
			"ada: Task 2 is done. a task cannot start or manage tasks: do the job yourself",
			"ada: Task 3 (think) failed: it took more than 15m0s: ask for less, or raise tasks.timeout",
		})
	})
}

func TestLevels(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.start("think")
		rig.Equal(t, h.askAs(agent.Household, "/tasks"), "There are no tasks.")
		rig.Equal(t, h.askAs(agent.Household, "/tasks cancel 1"), "error: there is no task 1: list the tasks for their numbers")
		h.askAs(agent.Household, "/task action=start text='call unlock {}'")
		rig.Equal(t, h.heard(), []string{`ada: Task 2 is done. there is no tool named "unlock"`})

		h.start("call unlock {}")
		asked := regexp.MustCompile(`(?s)^ada: Task 3 .* needs a yes.*unlock the door.*(/yes \d+)`).FindStringSubmatch(h.heard()[0])
		rig.Equal(t, h.ask(asked[1]), "unlock {}")
	})
}

func TestRestartIsReportedOnceAndRunsNothingAgain(t *testing.T) {
	for _, powerCut := range []bool{false, true} {
		inHouse(t, func(t *testing.T, h *house) {
			var want []string
			for i, goal := range []string{"call slow {}", "think", "queued"} {
				h.start(goal)
				want = append(want, fmt.Sprintf("ada: Task %d (%s) was cut off by a restart, and may be partly done. Ask again if you still want it.", i+1, goal))
			}
			h.power(!powerCut)
			h.boot(false)
			rig.Equal(t, h.start("x"), "error: not started: a task needs `peep run`, and would end with this command: do the job now instead")
			h.boot(true)
			h.boot(true)
			rig.Equal(t, h.heard(), want)
			rig.Equal(t, len(h.requests), 2)
			rig.Equal(t, h.start("x"), "Task 4 has begun. Its result will be reported here.")
		})
	}
}

func TestResultOutlivesARestart(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.start("think")
		_, err := h.host.Submit(t.Context(), agenttest.From("ada", agent.Owner, "think long")) // the report waits behind it
		rig.Check(t, err)
		synctest.Wait()
		h.release <- struct{}{}
		rig.Equal(t, h.heard(), nil)
		h.power(false)
		close(h.release)
		synctest.Wait()
		h.boot(true)
		notices := slices.Sorted(slices.Values(h.heard())) // the first is the apology for "think long"
		rig.Equal(t, notices[1:], []string{"ada: Task 1 is done. Thought."})
	})
}

func TestToolIsSmall(t *testing.T) { agenttest.ToolFits(t, New(), 380) }
