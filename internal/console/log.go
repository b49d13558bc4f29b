package console

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"example.com/peep/internal/brief"
)

// Log writes for a person if out is a terminal, and else as key=value, for a program.
func Log(out io.Writer, level slog.Level) *slog.Logger {
	h := slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})
	if IsTerminal(out) {
		return slog.New(plainLog{Handler: h, out: out})
	}
	return slog.New(h)
}

// plainLog prints "07:30:00 mic ok: USB Audio". It leaves out the name that WithGroup gives.
type plainLog struct {
	slog.Handler // for the level
	out          io.Writer
	attrs        []slog.Attr
}

func (l plainLog) WithGroup(string) slog.Handler { return l }

func (l plainLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.attrs = slices.Concat(l.attrs, attrs)
	return l
}

func (l plainLog) Handle(_ context.Context, r slog.Record) error {
	line, rest := r.Message, ""
	if r.Level > slog.LevelInfo {
		line = r.Level.String() + " " + line
	}
	var add func(group string, a slog.Attr)
	add = func(group string, a slog.Attr) {
		key, value := group+a.Key, a.Value.Resolve() // a plugin's secret may hide behind LogValue
		switch {
		case value.Kind() == slog.KindGroup:
			for _, member := range value.Group() {
				add(key+".", member)
			}
		case key != "detail" && key != "err":
			rest += " " + key + "=" + value.String()
		case value.String() != "":
			line += ": " + value.String()
		}
	}
	r = r.Clone()
	r.AddAttrs(l.attrs...)
	for a := range r.Attrs {
		add("", a)
	}
	if rest != "" {
		line += " (" + rest[1:] + ")"
	}
	_, err := fmt.Fprintln(l.out, r.Time.Format(time.TimeOnly), Printable(brief.Line(line)))
	return err
}
