package console

import (
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestALogForAPerson(t *testing.T) {
	var out strings.Builder
	log := slog.New(plainLog{Handler: slog.NewTextHandler(nil, nil), out: &out})
	log.Debug("no news")
	log.Info("mic ok", "detail", "USB Audio")
	log.Info("tts ok", "detail", "")
	log.With("plugin", "voice").Warn("no answer", "peer", "ada", "err", errors.New("two\nlines\x1b[2J"))
	rig.Equal(t, regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d `).ReplaceAllString(out.String(), ""),
		"mic ok: USB Audio\ntts ok\nWARN no answer: two lines[2J (peer=ada plugin=voice)\n")
}

type secret string

func (secret) LogValue() slog.Value { return slog.StringValue("hidden") }

func TestALogForAPersonHidesWhatHidesItself(t *testing.T) {
	var out strings.Builder
	log := slog.New(plainLog{Handler: slog.NewTextHandler(nil, nil), out: &out})
	log.With("key", secret("a")).Info("login", "detail", secret("b"), slog.Group("user", "password", secret("c")))
	_, line, _ := strings.Cut(out.String(), " ")
	rig.Equal(t, line, "login: hidden (user.password=hidden key=hidden)\n")
}

func TestALogForAProgram(t *testing.T) {
	var out strings.Builder
	Log(&out, slog.LevelInfo).Info("mic ok", "detail", "USB Audio")
	rig.Equal(t, strings.HasSuffix(out.String(), ` level=INFO msg="mic ok" detail="USB Audio"`+"\n"), true)
}
