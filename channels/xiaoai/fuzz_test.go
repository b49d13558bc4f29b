package xiaoai

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// parrot gives one answer to every request.
type parrot string

func (p parrot) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(p)))}, nil
}

// FuzzAnswer holds that no error quotes what a server said, and that a question is the end of what was heard.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"code":0,"data":"{\"records\":[{\"query\":\"Ask, peep: 几点\",\"time\":1}]}"}`)
	f.Add(`&&&START&&&{"code":0,"data":{"code":0,"info":"{\"status\":1}"}}`)
	f.Add(`{"code":3,"message":"auth s3cret"}`)
	f.Fuzz(func(t *testing.T, answer string) {
		rig.Frugal(t, len(answer))
		c := cloud{client: &http.Client{Transport: parrot(answer)}, tokens: &tokens{Tickets: map[service]ticket{mina: {Token: "s3cret"}}}}
		c.playing(t.Context(), device{})
		records, _, err := c.history(t.Context(), device{})
		if err != nil {
			rig.WantError(t, err, ": ")
			wantNoSecret(t, err.Error())
		}
		for _, r := range records {
			if question, _ := triggered(r.Query, []string{"ask peep", "请问"}); !strings.HasSuffix(r.Query, question) {
				t.Errorf("%q asks %q", r.Query, question)
			}
		}
	})
}
