package mqtt

import (
	"context"

	"example.com/peep/agent/cli"
)

// Checks implements [cli.Checker].
func (p *plugin) Checks() []cli.Check { return []cli.Check{{Part: name, Run: p.check}} }

func (p *plugin) check(ctx context.Context, e *cli.Exam) {
	if p.broker == nil {
		e.Off(name, "no broker: set mqtt.url in peep.yaml to use the house's")
		return
	}
	for _, h := range p.host.Status().Health {
		if h.Part == name { // the running link knows best
			e.Found(name, h.Condition, h.Detail)
			return
		}
	}
	if err := p.Visit(ctx); err != nil {
		e.Fail(name, "%s", p.broker.explain(err))
		return
	}
	e.OK(name, "broker %s takes the login and the subscriptions", p.broker.url.Host)
}
