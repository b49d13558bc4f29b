package telegram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// address is a chat, or one topic of it. Its text is a message's Peer.
type address struct {
	Chat  int64 `json:"chat"`
	Topic int64 `json:"topic,omitempty"`
}

func (a address) group() bool { return a.Chat < 0 }

func (a address) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%d/%d", a.Chat, a.Topic), "/0")
}

func parseAddress(peer string) (a address, err error) {
	chat, topic, _ := strings.Cut(peer, "/")
	if a.Chat, err = strconv.ParseInt(chat, 10, 64); err == nil {
		a.Topic, err = strconv.ParseInt(cmp.Or(topic, "0"), 10, 64)
	}
	if err != nil {
		return a, fmt.Errorf("%.40q is not a Telegram chat: use its numeric id", peer)
	}
	return a, nil
}

// args starts the arguments of a method that sends to a.
func (a address) args() object {
	args := object{"chat_id": a.Chat}
	if a.Topic != 0 {
		args["message_thread_id"] = a.Topic
	}
	return args
}
