// Package ledger keeps count, outside peep, of what peep was asked and what it did.
//
// Peers send numbered jobs over MQTT. For each, the model calls web_fetch on a
// site that counts its visits, which no crash can undo. [Ledger.Audit] then holds
// the tape, the replies and the visits against each other.
package ledger

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"
	"time"

	"example.com/peep/internal/rig/modeltest"
)

const (
	done     = "Done."
	patience = 5 * time.Minute
)

var jobName = regexp.MustCompile(`job/\w+/\d+`)

// A job is what the world knows of one request.
type job struct {
	accepted bool
	visits   int
	replies  map[string]string // by id, since one may come twice
}

// Tally counts jobs, and as steps the requests to the model and the site.
type Tally struct{ Sent, Accepted, Answered, Done, Steps int }

// Ledger is the model, the site and the books.
type Ledger struct {
	URL string       // of the model and the site, on loopback
	Web http.Handler // the same, to serve elsewhere

	t       testing.TB
	mu      sync.Mutex
	jobs    map[string]*job
	tally   Tally
	closed  bool          // to new jobs
	changed chan struct{} // closed at the next change
}

// New starts the model and the site, each of which takes so long over a request.
func New(t testing.TB, delay time.Duration) *Ledger {
	l, mux := &Ledger{t: t, jobs: map[string]*job{}, changed: make(chan struct{})}, http.NewServeMux()
	mux.HandleFunc("GET /job/", func(w http.ResponseWriter, r *http.Request) {
		l.note(r.URL.Path[1:], func(j *job) { j.visits++ })
		l.step()
		time.Sleep(delay)
		fmt.Fprint(w, "visited")
	})
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		modeltest.Answering(t, func(req modeltest.Request) modeltest.Reply {
			l.step()
			time.Sleep(delay)
			return answer(req, "http://"+r.Host)
		})(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	l.URL, l.Web = server.URL, mux
	return l
}

func answer(req modeltest.Request, site string) modeltest.Reply {
	asked := jobName.FindAllString(req.Last(), -1) // a request whose turn failed is joined to the next
	if req.Messages[len(req.Messages)-1].Role != "user" || len(req.Tools) == 0 || asked == nil {
		return modeltest.Say(done)
	}
	return modeltest.Call("web_fetch", fmt.Sprintf(`{"url":"%s/%s"}`, site, asked[len(asked)-1]))
}

// Config is a peep.yaml for a board that takes the jobs, less its mqtt section.
func (l *Ledger) Config() string {
	return fmt.Sprintf("name: hall\nbroker: off\nweb: off\nfetch: {allow: [127.0.0.1]}\nmodel: {url: %q, name: x}\n", l.URL+"/v1")
}

func (l *Ledger) note(name string, change func(*job)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if j := l.jobs[name]; j != nil {
		change(j)
	} else {
		l.t.Errorf("nobody asked for %q", name)
	}
	l.tell()
}

func (l *Ledger) step() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally.Steps++
	l.tell()
}

func (l *Ledger) tell() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// Tally is the count so far.
func (l *Ledger) Tally() Tally {
	tally, _ := l.look()
	return tally
}

func (l *Ledger) look() (Tally, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tally, l.changed
}

// Await returns once the count is good enough.
func (l *Ledger) Await(enough func(Tally) bool) {
	l.t.Helper()
	for late := time.After(patience); ; {
		tally, changed := l.look()
		if enough(tally) {
			return
		}
		select {
		case <-changed:
		case <-late:
			l.t.Fatalf("after %v there are only %+v", patience, tally)
		}
	}
}

// AwaitDone returns once n more jobs have been done and answered.
func (l *Ledger) AwaitDone(n int) {
	l.t.Helper()
	want := l.Tally().Done + n
	l.Await(func(now Tally) bool { return now.Done >= want })
}

// Settle has the peers start no more jobs, and waits for the answers to the rest.
func (l *Ledger) Settle() {
	l.t.Helper()
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.Await(func(now Tally) bool { return now.Answered == now.Sent })
}
