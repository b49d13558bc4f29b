package telegram

import (
	"cmp"
	"strings"

	"example.com/peep/internal/brief"
)

// The Bot API's objects, as far as peep reads them.
type (
	update struct {
		ID         int64 `json:"update_id"`
		Message    *message
		Membership *membership `json:"my_chat_member"`
	}
	membership struct { // of the bot itself
		Chat chat
		From user
		Now  struct{ Status string } `json:"new_chat_member"`
	}
	message struct {
		ID      int64 `json:"message_id"`
		Date    int64
		Chat    chat
		From    user
		AsChat  *chat    `json:"sender_chat"` // in place of From, for an anonymous admin or a channel
		Thread  int64    `json:"message_thread_id"`
		InTopic bool     `json:"is_topic_message"`
		ReplyTo *message `json:"reply_to_message"`

		Text, Caption string
		Photo         []file // in rising sizes
		Voice         *file
		Album         string    `json:"media_group_id"`
		Forwarded     *struct{} `json:"forward_origin"`

		Document, Audio, Video, Sticker, Location, Contact, Poll *struct{}
		VideoNote                                                *struct{} `json:"video_note"`

		Left        user  `json:"left_chat_member"`
		MigrateTo   int64 `json:"migrate_to_chat_id"`
		MigrateFrom int64 `json:"migrate_from_chat_id"`
	}
	chat struct {
		ID    int64
		Title string
	}
	user struct {
		ID       int64
		Bot      bool   `json:"is_bot"`
		Name     string `json:"first_name"`
		Username string
	}
	file struct {
		ID            string `json:"file_id"`
		Size          int64  `json:"file_size"`
		Width, Height int
	}
)

func (m *message) address() address {
	if m.InTopic { // outside forums, a thread is only a chain of replies
		return address{m.Chat.ID, m.Thread}
	}
	return address{Chat: m.Chat.ID}
}

func (m *message) words() string { return strings.TrimSpace(cmp.Or(m.Text, m.Caption)) }

func (m *message) readable() bool { return m.words() != "" || len(m.Photo) > 0 || m.Voice != nil }

// attached reports whether a person sent something that peep cannot take in.
func (m *message) attached() bool {
	return cmp.Or(m.Document, m.Audio, m.Video, m.Sticker, m.Location, m.Contact, m.Poll, m.VideoNote) != nil
}

func (m *message) author() string {
	if m.AsChat != nil {
		return brief.Line(m.AsChat.Title)
	}
	return brief.Line(m.From.Name)
}
