package speech

import (
	"context"
	"regexp"
	"strings"

	"example.com/peep/internal/remote"
)

func (c *client) Transcribe(ctx context.Context, samples []int16) (string, error) {
	ctx, alive, stop := remote.Watch(ctx, c.timeout)
	defer stop()
	text, err := c.protocol.transcribe(ctx, samples, alive)
	if err != nil {
		return "", c.server.Explain(ctx, err)
	}
	return words(text), nil
}

// Whisper learnt from subtitles, and describes noise as they do. Square brackets
// never hold speech; the other marks may, beside more of it.
var (
	caption = regexp.MustCompile(`\[[^\]]*\]|【[^】]*】`)
	aside   = regexp.MustCompile(`\([^)]*\)|（[^）]*）|\*[^*]*\*|♪[^♪]*♪`)
)

// words is a transcript on one line without its captions, or "" if it had nothing else.
func words(transcript string) string {
	text := caption.ReplaceAllString(transcript, " ")
	if !strings.ContainsFunc(aside.ReplaceAllString(text, ""), isWord) {
		return ""
	}
	return strings.Join(strings.Fields(text), " ")
}
