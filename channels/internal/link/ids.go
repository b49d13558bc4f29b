package link

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"example.com/peep/agent"
)

const (
	recentIDs     = "ids/" // + peer: the record of its latest requests on the tape
	maxRecent     = 1000
	maxRecentSize = 40 << 10 // bytes, which each request rewrites
	maxLists      = 4        // that are kept decoded
)

// seenIDs is a peer's list as it was last read.
type seenIDs struct {
	stored []byte
	ids    []string
}

// seen reports whether a request is on the tape. It decodes a list only when
// that has changed, or a flood of one id would hold up the whole connection.
func (l *Link) seen(key requestKey) (bool, error) {
	found, err := l.host.Tape().Records(l.opts.Plugin, recentIDs+key.peer)
	if err != nil || len(found) == 0 || found[0].Key != recentIDs+key.peer {
		return false, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.lists, func(s seenIDs) bool { return bytes.Equal(s.stored, found[0].Value) })
	if i < 0 {
		read := seenIDs{stored: found[0].Value}
		if err := json.Unmarshal(read.stored, &read.ids); err != nil {
			return false, err
		}
		i, l.lists = 0, slices.Insert(l.lists[:min(len(l.lists), maxLists-1)], 0, read)
	}
	return slices.Contains(l.lists[i].ids, string(key.id)), nil
}

// LoadState puts the id that a sender chose on the tape, in the same commit as the request.
func (l *Link) LoadState(_ context.Context, t *agent.Turn) error {
	if !l.owns(t) {
		return nil
	}
	l.mu.Lock()
	req := l.pending[requestKey{t.Message.Peer, id(t.Message.ID)}]
	l.mu.Unlock()
	if req == nil || !req.named {
		return nil
	}
	var recent []string
	if err := l.host.Load(recentIDs+req.peer, &recent); err != nil {
		return err
	}
	return l.host.Stage(t, recentIDs+req.peer, latest(append(recent, t.Message.ID)))
}

// latest keeps the ids at the end of a list, up to the limits of their number and size.
func latest(ids []string) []string {
	ids = ids[max(0, len(ids)-maxRecent):]
	size := 0
	for i, id := range slices.Backward(ids) {
		size += len(id) + len(`"",`)
		if size >= maxRecentSize {
			return ids[i:]
		}
	}
	return ids
}
