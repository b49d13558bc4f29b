// Package bench runs peep beside other agents, against one instant server, and
// holds it to its budgets. `make compare` runs it; docs/performance.md has the method.
package bench
