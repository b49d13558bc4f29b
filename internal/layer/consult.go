package layer

import (
	"context"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/tags"
)

// Consult makes a request whose answer is for the plugin, and gives its plain text.
func Consult(ctx context.Context, t *agent.Turn, req agent.Request) (string, error) {
	var answer strings.Builder
	_, err := t.Complete(ctx, req, func(delta string) { answer.WriteString(delta) })
	return tags.Strip(answer.String()), err
}
