// Package speechapi turns sound into text and text into sound, on servers that
// speak Wyoming or OpenAI's audio API.
//
// A [Server] describes one; a [Recogniser] or a [Synthesiser] is its client, safe
// for concurrent use, and keeps no buffer that it is passed. Their errors are one
// line that names the cause and the fix.
package speechapi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net"
	"net/url"
	"strings"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/remote"
)

const (
	defaultTimeout = 30 * time.Second
	maxTranscript  = 1 << 20  // bytes in a recogniser's answer, or in an HTTP error
	maxSpeech      = 64 << 20 // bytes in a synthesiser's answer: over 20 minutes at 24 kHz
)

// Server says where a speech server is and what to ask of it.
type Server struct {
	URL      string        // wyoming://host:port (or tcp://), or an OpenAI-style base URL
	Key      string        // OpenAI only
	Name     string        // the model; with OpenAI the default is whisper-1 or tts-1
	Voice    string        // with OpenAI the default is alloy
	Language string        // of recognition, such as "en" or "zh-CN"; by default the server decides
	Speed    float64       // of speech, 0.25 to 4; OpenAI only
	Timeout  time.Duration // the longest that the server may stay silent; the default is 30 s
	Setting  string        // where the user configured it, such as "voice.stt", for errors
}

// Recogniser turns speech into text.
type Recogniser interface {
	// Transcribe returns the words in 16 kHz mono samples, or "" if there were none.
	Transcribe(ctx context.Context, samples []int16) (string, error)
}

// Streamer is a [Recogniser] that takes speech as it is spoken. Those of
// [NewRecogniser] are.
type Streamer interface {
	// Stream connects at once. It passes each piece on as it comes if the protocol
	// allows, and else all at the end. The wait for a piece does not count against
	// the server. If ctx has ended when the pieces do, nothing is recognised.
	Stream(ctx context.Context, pieces iter.Seq[[]int16]) (string, error)
}

// Dialer is a [Synthesiser] that can connect ahead of need. Those of
// [NewSynthesiser] are.
type Dialer interface {
	// Dial opens a Wyoming connection for the next Speak, and keeps it until ctx
	// ends. It does not block. HTTP has a pool instead.
	Dial(ctx context.Context)
}

// Synthesiser turns text into speech.
type Synthesiser interface {
	// Speak returns once the format is known; the source streams the rest until
	// it is closed or ctx ends. Time in which nobody reads does not count
	// against the server. The caller must close the source.
	Speak(ctx context.Context, text string) (audio.Source, error)
}

// NewRecogniser checks the settings. It does not contact the server.
func NewRecogniser(s Server) (Recogniser, error) { return newClient(s, "10300") }

// NewSynthesiser checks the settings. It does not contact the server.
func NewSynthesiser(s Server) (Synthesiser, error) { return newClient(s, "10200") }

// A protocol only makes requests: deadlines and the wording of errors are the client's.
type protocol interface {
	transcribe(ctx context.Context, pieces iter.Seq[[]int16], alive func()) (string, error)
	speak(ctx context.Context, text string) (audio.Source, error)
}

type client struct {
	protocol protocol
	server   remote.Server
	timeout  time.Duration
}

func newClient(s Server, wyomingPort string) (interface {
	Recogniser
	Synthesiser
}, error) {
	s.Setting = cmp.Or(s.Setting, "speech")
	if s.Timeout < 0 {
		return nil, fmt.Errorf("%s.timeout is negative: set it to a time such as 30s", s.Setting)
	}
	if s.Speed != 0 && !(s.Speed >= 0.25 && s.Speed <= 4) {
		return nil, fmt.Errorf("%s.speed is %g: set it between 0.25 and 4", s.Setting, s.Speed)
	}
	// Whisper knows languages, not regions.
	s.Language, _, _ = strings.Cut(strings.ToLower(strings.ReplaceAll(s.Language, "_", "-")), "-")

	// The URL stays out of the error, as it may hold a secret.
	badURL := fmt.Errorf("%s.url is not a server's address: write wyoming://HOST:%s, or a base URL such as http://HOST:8000/v1", s.Setting, wyomingPort)
	u, err := url.Parse(strings.TrimSpace(s.URL))
	if err != nil || u.Hostname() == "" {
		return nil, badURL
	}
	c := &client{
		server:  remote.Server{URL: u.String(), Key: s.Key, Section: s.Setting},
		timeout: cmp.Or(s.Timeout, defaultTimeout),
	}
	switch u.Scheme {
	case "http", "https":
		c.protocol = openAI{s, c.server}
	case "wyoming", "tcp":
		address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), wyomingPort))
		c.server.URL = "wyoming://" + address
		c.protocol = wyomingClient{s, address, make(chan *call)}
	default:
		return nil, badURL
	}
	return c, nil
}

// capped fails once more than limit bytes have come, where [io.LimitReader]
// would feign a clean end.
type capped struct {
	io.ReadCloser
	limit, read int
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.read += n; c.read > c.limit {
		return 0, fmt.Errorf("its answer is over the limit of %d MiB", c.limit>>20)
	}
	return n, err
}
