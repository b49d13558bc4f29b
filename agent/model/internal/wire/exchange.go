package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"example.com/peep/internal/remote"
)

const (
	maxBody    = 64 << 20 // a stream spends some 200 bytes on each token
	maxChunk   = 1 << 20
	maxRefusal = 64 << 10
)

var errLongPiece = fmt.Errorf("a piece of its answer passed the limit of %d MiB", maxChunk>>20)

// exchange carries one request for go-openai. It adds to the body what that
// has no fields for, keeps what it would lose of a failure, and hands it the
// reply in the one form that it reads well.
type exchange struct {
	body Fields // the dialect's own
	over Fields // laid over all else; a nil value takes a field out

	status int
	header http.Header
	words  string // the body of a failure

	reply   io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer
	done    bool // the server marked the end of its stream
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	req, err := x.amend(req)
	if err != nil {
		return nil, err
	}
	resp, err := remote.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	x.status, x.header = resp.StatusCode, resp.Header
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		words, _ := io.ReadAll(io.LimitReader(resp.Body, maxRefusal)) // the status says enough
		x.words, resp.Body = string(words), io.NopCloser(bytes.NewReader(words))
		return resp, nil
	}
	body := bufio.NewReader(http.MaxBytesReader(nil, resp.Body, maxBody))
	x.reply, x.lines, resp.Body = resp.Body, bufio.NewScanner(body), x
	x.lines.Buffer(nil, maxChunk)
	switch first, _ := body.Peek(1); string(first) {
	case "{": // some servers answer in one piece, whatever was asked
		var whole json.RawMessage
		piece := &io.LimitedReader{R: body, N: maxChunk}
		if err = json.NewDecoder(piece).Decode(&whole); err == nil {
			x.queue(bytes.ReplaceAll(whole, []byte("\n"), nil))
			x.queue([]byte("[DONE]"))
		} else if piece.N == 0 {
			err = errLongPiece
		}
	case "<":
		err = errors.New("it sent a web page, not a model's answer")
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return resp, nil
}

func (x *exchange) amend(req *http.Request) (*http.Request, error) {
	var given map[string]json.RawMessage
	if err := json.NewDecoder(req.Body).Decode(&given); err != nil {
		return nil, err
	}
	fields := Fields{}
	for key, value := range given {
		fields[key] = value
	}
	maps.Copy(fields, x.body)
	maps.Copy(fields, x.over)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	amended, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err == nil {
		amended.Header = req.Header
	}
	return amended, err
}

// Read gives only the data lines, each one whole. go-openai would lose a last
// line that has no newline, and misread an error that follows a comment.
func (x *exchange) Read(p []byte) (int, error) {
	for x.pending.Len() == 0 {
		more := x.lines.Scan()
		switch err := x.lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return 0, errLongPiece
		case errors.As(err, new(*http.MaxBytesError)): // whose words speak of a request
			return 0, fmt.Errorf("its stream passed the limit of %d MiB", maxBody>>20)
		case !more:
			return 0, cmp.Or(err, io.EOF)
		}
		if data, ok := bytes.CutPrefix(x.lines.Bytes(), []byte("data:")); ok {
			x.queue(bytes.TrimSpace(data))
		} else if why, ok := bytes.CutPrefix(x.lines.Bytes(), []byte("error:")); ok { // from older builds of llama.cpp
			x.queue(fmt.Appendf(nil, `{"error":%s}`, why))
		}
	}
	return x.pending.Read(p)
}

func (x *exchange) queue(data []byte) {
	if len(data) == 0 {
		return
	}
	x.done = x.done || string(data) == "[DONE]"
	x.pending.WriteString("data: ")
	if rest, ok := bytes.CutPrefix(data, []byte(`{"error"`)); ok {
		x.pending.WriteString(`{ "error"`) // past go-openai, which drops the shapes that it does not know
		data = rest
	}
	x.pending.Write(data)
	x.pending.WriteByte('\n')
}

func (x *exchange) Close() error { return x.reply.Close() }
