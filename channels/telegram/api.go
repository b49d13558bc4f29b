package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/remote"
)

const maxAnswer = 4 << 20 // bytes

// api is the Bot API. The token is in every URL, and in none of its errors.
type api struct {
	server remote.Server
	client *http.Client
}

type object = map[string]any

// refusal is Telegram's own no, as against a fault on the way there.
type refusal struct {
	Code        int `json:"error_code"`
	Description string
	Parameters  struct {
		RetryAfter int   `json:"retry_after"` // seconds
		MigrateTo  int64 `json:"migrate_to_chat_id"`
	}
}

func (r refusal) Error() string {
	switch {
	case r.Code == http.StatusUnauthorized || r.Code == http.StatusNotFound:
		return "Telegram does not know the token: check telegram.token against @BotFather, and restart peep"
	case r.Code == http.StatusConflict && strings.Contains(strings.ToLower(r.Description), "webhook"):
		return "the bot has a webhook, so Telegram sends its messages there: call deleteWebhook, or give peep a bot of its own"
	case r.Code == http.StatusConflict:
		return "another program is reading this bot's messages: stop it, or give each peep a bot of its own"
	case r.Code == http.StatusTooManyRequests:
		return "Telegram is limiting requests: peep waits as long as it asks"
	}
	return fmt.Sprintf("Telegram says %q", r.Description)
}

// refusalIn is the zero refusal for any other error.
func refusalIn(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

// final reports whether the same request would always be refused.
func (r refusal) final() bool {
	return r.Code == http.StatusBadRequest || r.Code == http.StatusForbidden
}

// wait is how long Telegram asks to be left alone.
func (r refusal) wait() time.Duration {
	return time.Duration(min(r.Parameters.RetryAfter, 24*60*60)) * time.Second
}

// call runs a method, and reads its result into result unless that is nil.
func (a *api) call(ctx context.Context, method string, args, result any) error {
	body, err := json.Marshal(args)
	if err != nil {
		return err
	}
	body, status, err := a.do(ctx, http.MethodPost, "/bot"+a.server.Key+"/"+method, body, maxAnswer+1)
	if err != nil {
		return err
	} else if len(body) > maxAnswer {
		return fmt.Errorf("the answer from %s is over the limit of %d MiB: check telegram.url", a.server.Host(), maxAnswer>>20)
	}
	answer := struct {
		refusal
		OK     bool
		Result any
	}{Result: result}
	switch err := json.Unmarshal(body, &answer); {
	case err != nil || !answer.OK && answer.Code == 0:
		return fmt.Errorf("%s does not answer as Telegram does (HTTP %d): if this lasts, check the network and telegram.url", a.server.Host(), status)
	case !answer.OK:
		answer.Description = brief.Clip(a.scrub(answer.Description), 200)
		return answer.refusal
	}
	return nil
}

// download gets a file of at most limit bytes.
func (a *api) download(ctx context.Context, id string, limit int) ([]byte, error) {
	var file struct {
		Path string `json:"file_path"`
	}
	if err := a.call(ctx, "getFile", object{"file_id": id}, &file); err != nil {
		return nil, err
	}
	path := url.URL{Path: "/file/bot" + a.server.Key + "/" + file.Path}
	data, status, err := a.do(ctx, http.MethodGet, path.EscapedPath(), nil, limit+1)
	switch {
	case err != nil:
		return nil, err
	case status != http.StatusOK:
		return nil, fmt.Errorf("%s does not give the file (HTTP %d): send it again", a.server.Host(), status)
	case len(data) > limit:
		return nil, errTooLarge
	}
	return data, nil
}

func (a *api) do(ctx context.Context, verb, path string, body []byte, limit int) (_ []byte, status int, _ error) {
	req, err := http.NewRequestWithContext(ctx, verb, a.server.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, 0, a.explain(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := a.client.Do(req)
	if err != nil {
		return nil, 0, a.explain(ctx, err)
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(resp.Body, int64(limit))); err != nil {
		return nil, 0, a.explain(ctx, err)
	}
	return body, resp.StatusCode, nil
}

// explain keeps only the words, since the cause holds the URL.
func (a *api) explain(ctx context.Context, err error) error {
	return errors.New(a.scrub(a.server.Explain(ctx, err).Error()))
}

// scrub looks for the token's second half, since its colon may have been escaped.
func (a *api) scrub(text string) string {
	_, secret, _ := strings.Cut(a.server.Key, ":")
	return strings.ReplaceAll(text, secret, "[token]")
}
