package rules

import (
	"context"

	"example.com/peep/agent"
	"example.com/peep/internal/tool"
)

// approval is a call of a rule's that waits for a yes. Whoever gives that makes the call.
type approval struct {
	call agent.Call
	done chan error
}

func (p *plugin) expect(a *approval) (forget func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending[a] = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.pending, a)
	}
}

// AfterTool lets a rule go on from the call that had its yes.
func (p *plugin) AfterTool(ctx context.Context, _ *agent.Turn, call agent.Call, result *agent.Result) error {
	if _, approved := tool.Asker(ctx); !approved {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for a := range p.pending {
		if a.call.Name == call.Name && a.call.Args == call.Args {
			a.done <- failure(*result, nil)
			delete(p.pending, a)
		}
	}
	return nil
}
