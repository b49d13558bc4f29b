package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"example.com/peep/internal/remote"
)

const (
	maxBody  = 64 << 20 // a stream spends some 200 bytes on each token
	maxChunk = 1 << 20
)

// exchange carries one request for go-openai, and hands it the reply in the one
// form that it reads well.
type exchange struct {
	body    io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer
	done    bool // the server marked the end of its stream
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	resp, err := remote.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK || req.Method != http.MethodPost {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxChunk)
		return resp, nil
	}
	body := bufio.NewReader(http.MaxBytesReader(nil, resp.Body, maxBody))
	x.body, x.lines, resp.Body = resp.Body, bufio.NewScanner(body), x
	x.lines.Buffer(nil, maxChunk)
	switch first, _ := body.Peek(1); string(first) {
	case "{": // some servers answer in one piece, whatever was asked
		var whole json.RawMessage
		if err = json.NewDecoder(io.LimitReader(body, maxChunk)).Decode(&whole); err == nil {
			x.queue(bytes.ReplaceAll(whole, []byte("\n"), nil))
			x.queue([]byte("[DONE]"))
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

// Read gives only the data lines, each one whole. go-openai would lose a last
// line that has no newline, and misread an error that follows a comment.
func (x *exchange) Read(p []byte) (int, error) {
	for x.pending.Len() == 0 {
		if !x.lines.Scan() {
			return 0, cmp.Or(x.lines.Err(), io.EOF)
		}
		if data, ok := bytes.CutPrefix(x.lines.Bytes(), []byte("data:")); ok {
			x.queue(bytes.TrimSpace(data))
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

func (x *exchange) Close() error { return x.body.Close() }
