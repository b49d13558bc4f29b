package firmware

import (
	"time"

	"example.com/peep/agent"
)

// lull is how long peep must be idle before it tidies.
const lull = 3 * time.Second

// tidy calls free once after the start and once after each bout of work, until
// events ends. Left to itself, Go would hold on to their garbage for minutes.
func tidy(events <-chan agent.Event, free func()) {
	quiet := time.AfterFunc(lull, free)
	defer quiet.Stop()
	for event := range events {
		if phase, ok := event.(agent.Phase); phase == agent.Idle {
			quiet.Reset(lull)
		} else if ok {
			quiet.Stop()
		}
	}
}
