package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/agent"
	"example.com/peep/internal/remote"
)

// longestRequest ends an answer that never falls silent and never stops.
const longestRequest = 10 * time.Minute

// server is one model on one server.
type server struct {
	remote.Server
	timeout time.Duration
	name    atomic.Value // string
	guessed bool         // nobody named the model
}

func newServer(a address, section string, timeout time.Duration) (*server, error) {
	provider, _ := remote.ProviderOf(a.URL)
	s := &server{
		Server:  remote.Server{URL: a.URL, Key: strings.TrimSpace(a.Key), Section: section},
		timeout: timeout,
		guessed: a.Name == "" && provider.Model == "",
	}
	s.name.Store(cmp.Or(a.Name, provider.Model, remote.Providers()[0].Model))
	return s, s.Validate()
}

func (s *server) complete(ctx context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	resp, err := s.stream(ctx, req, say)
	// A server with one model takes any name. One that minds is asked what it has.
	if refusal, ok := errors.AsType[*remote.Error](err); ok && s.guessed && refusal.Status == http.StatusNotFound {
		if name := s.firstModel(ctx); name != "" && s.name.Swap(name) != name {
			return s.stream(ctx, req, say)
		}
	}
	return resp, err
}

// firstModel is the first chat model that the server lists, if it lists any.
func (s *server) firstModel(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	list, _ := s.OpenAI(&exchange{}).ListModels(ctx)
	if i := slices.IndexFunc(list.Models, func(m openai.Model) bool { return !strings.Contains(m.ID, "embed") }); i >= 0 {
		return list.Models[i].ID
	}
	return ""
}

// stream makes one request. After a failure, the response holds what was said.
func (s *server) stream(ctx context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	limit := max(longestRequest, 2*s.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s server %s was still answering after %s: ask for less", s.Section, s.Host(), limit))
	defer cancel()
	ctx, alive, stop := remote.Watch(ctx, s.timeout)
	defer stop()

	x, answer := &exchange{}, &answer{model: s.name.Load().(string), say: say, byIndex: map[int]int{}}
	chunks, err := s.OpenAI(x).CreateChatCompletionStream(ctx, chatRequest(answer.model, req))
	if err != nil {
		return agent.Response{}, s.Explain(ctx, err)
	}
	defer chunks.Close()
	for err == nil {
		var chunk []byte
		if chunk, err = chunks.RecvRaw(); err == nil {
			alive()
			err = answer.add(chunk)
		}
	}
	// go-openai gives io.EOF for a stream that was cut, too.
	if !errors.Is(err, io.EOF) || !x.done && !answer.finished {
		return agent.Response{Text: answer.text.String()}, s.Explain(ctx, err)
	}
	return answer.response(), nil
}
