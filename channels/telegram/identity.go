package telegram

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/lazy"
)

// identity is the bot, and how people call it.
type identity struct {
	user
	mention *regexp.Regexp
}

func identify(bot user) identity {
	return identity{bot, regexp.MustCompile(`(?i)(^|\W)@` + regexp.QuoteMeta(bot.Username) + `\b[,:]?`)}
}

var commandForm = lazy.Regexp(`^(/\w+)(?:@(\w+))?(\s|$)`)

// read gives a message's words without the bot's name in front, and whether they call on the bot.
func (me identity) read(m *message) (text string, calls bool) {
	text = m.words()
	if m.Forwarded != nil {
		return text, false
	}
	calls = m.ReplyTo != nil && m.ReplyTo.From.ID == me.ID
	if at := me.mention.FindStringIndex(text); at != nil {
		calls = true
		if at[0] == 0 && text[0] == '@' {
			text = cmp.Or(strings.TrimSpace(text[at[1]:]), text)
		}
	}
	match := commandForm().FindStringSubmatch(text)
	if match == nil {
		return text, calls
	}
	command, bot, rest := match[1], match[2], match[3]+text[len(match[0]):]
	if bot != "" && !strings.EqualFold(bot, me.Username) {
		return text, false
	}
	if command == "/start" { // what an app sends when a chat is first opened
		command, rest = "/help", ""
	}
	return command + rest, calls || bot != ""
}

// post keeps what a turn needs of a message.
func (me identity) post(m *message, text string) *post {
	p := &post{To: m.address(), ID: m.ID, Text: text, Album: m.Album != ""}
	var labels []string
	if p.To.group() {
		labels = append(labels, m.author()+":")
	}
	if m.Forwarded != nil { // another's words must not act as the sender's command, or their yes
		labels = append(labels, "[forwarded]")
	}
	if m.attached() {
		labels = append(labels, "[an attachment that you cannot open]")
	}
	if about := m.ReplyTo; about != nil && about.From.ID != me.ID {
		if about.words() != "" {
			labels = append(labels, fmt.Sprintf("[in reply to %q]", brief.Clip(about.words(), 1000)))
		}
		p.Photo = pick(about.Photo)
	}
	if len(m.Photo) > 0 {
		p.Photo = pick(m.Photo)
	}
	if m.Voice != nil {
		p.Voice = m.Voice.ID
	}
	p.Command = m.Forwarded == nil && m.Text != "" && commandForm().MatchString(text)
	if p.Command {
		p.Photo = ""
	} else if m.readable() {
		p.Label = strings.Join(labels, " ")
	}
	return p
}
