package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/peep/internal/pause"
	"example.com/peep/tape"
)

const (
	pollTime   = 50 * time.Second
	maxUpdates = 20 // in one answer, which then fits in maxAnswer

	offsetKey = "offset/" // + bot: the first update that is not dealt with
)

// poll brings updates in until ctx ends. It outlasts any fault but the tape's.
func (r *run) poll(ctx context.Context) error {
	var bot user
	if !r.insist(ctx, func(error) error { return r.api.call(ctx, "getMe", object{}, &bot) }) {
		return nil
	}
	r.me = identify(bot)
	r.health.meet(bot, len(r.config.Allow) == 0)

	key := fmt.Sprint(offsetKey, bot.ID)
	var offset int64
	if err := errors.Join(r.host.Load(key, &offset), r.resume(ctx)); err != nil {
		return err
	}
	for {
		var updates []update
		if !r.insist(ctx, func(last error) (err error) {
			updates, err = r.getUpdates(ctx, offset, last)
			return err
		}) {
			return nil
		}
		var posts []*post
		for _, u := range updates {
			offset = u.ID + 1 // not the highest: after a quiet week the numbers start anywhere
			p, err := r.sort(u)
			if err != nil {
				return err
			} else if p != nil {
				posts = append(posts, p)
			}
		}
		if err := r.take(ctx, posts, tape.Record{Space: name, Key: key, Value: fmt.Append(nil, offset)}); err != nil {
			return err
		}
	}
}

// insist tries until it works, and reports whether that was before ctx ended.
func (r *run) insist(ctx context.Context, try func(last error) error) bool {
	var err error
	for wait := r.firstPause; ; wait = min(2*wait, longestPause) {
		if err = try(err); ctx.Err() != nil {
			return false
		}
		r.health.set(receiving, err)
		if err == nil {
			return true
		}
		if !pause.For(ctx, max(wait, refusalIn(err).wait())) {
			return false
		}
	}
}

// getUpdates also has Telegram forget those before offset. It ignores an offset that is far from its own numbers.
func (r *run) getUpdates(ctx context.Context, offset int64, last error) ([]update, error) {
	wait, began := pollTime, time.Now()
	if last != nil && refusalIn(last).Code != http.StatusConflict { // a conflict shows only while both wait
		wait = 0 // so that health is soon right again
	}
	var raw []json.RawMessage
	if err := r.api.call(ctx, "getUpdates", object{
		"offset": offset, "limit": maxUpdates, "timeout": int(wait.Seconds()), "allowed_updates": []string{"message", "my_chat_member"},
	}, &raw); err != nil {
		return nil, err
	}
	if len(raw) == 0 && wait > 0 {
		pause.For(ctx, r.firstPause-time.Since(began)) // a proxy that will not wait must not make this spin
	}
	updates := make([]update, len(raw))
	for i := range raw {
		if err := json.Unmarshal(raw[i], &updates[i]); err != nil { // it must not block those behind it
			r.host.Log.Warn("an update cannot be read, and is passed over", "err", err)
			updates[i] = update{ID: updates[i].ID}
		}
	}
	return updates, nil
}
