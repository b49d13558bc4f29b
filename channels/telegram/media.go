package telegram

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/channels"
	"example.com/peep/internal/oggopus"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/phrase"
)

const (
	maxPhotos = 4          // in one turn
	maxSide   = 1280       // pixels: a model scales down anything larger
	maxPhoto  = 1280 << 10 // bytes, so that four make the 5 MiB of a message

	maxVoice     = 2 << 20 // bytes
	longestVoice = 2 * time.Minute

	downloadTries = 4
)

var (
	errTooLarge = errors.New("the file is too large")

	unreadable = phrase.Phrase{EN: "I can take text, photos and voice notes, but not that.", ZH: "我能看文字、照片和语音消息，但看不了这个。"}
	unheard    = phrase.Phrase{EN: "I heard no words in that voice note.", ZH: "这条语音里我没有听到说话。"}
	deaf       = phrase.Phrase{EN: "I was built without voice: please type it.", ZH: "我没有语音功能，请打字。"}
	longVoice  = phrase.Phrase{EN: "A voice note may be 2 minutes and 2 MiB: send it in parts.", ZH: "语音消息最长 2 分钟、2 MiB，请分段发送。"}
	bigPhoto   = phrase.Phrase{EN: "That photo is over 1.25 MiB: send a smaller one.", ZH: "照片超过 1.25 MiB，请发小一点的。"}
)

// plain is a fault that anyone may be told of.
type plain string

func (p plain) Error() string { return string(p) }

func (p *plugin) plain(text phrase.Phrase) error { return plain(text.In(p.host.Device.Language)) }

// pick gives the id of the largest size of a photo that is worth sending to a model.
func pick(sizes []file) (id string) {
	for _, size := range sizes {
		if id == "" || max(size.Width, size.Height) <= maxSide && size.Size <= maxPhoto {
			id = size.ID
		}
	}
	return id
}

// compose gives msg a line for each post, and their photos. It fails only if
// no post is left: of any other that is lost, the chat is told here.
func (r *run) compose(ctx context.Context, burst []*post, msg *agent.Message) error {
	typing, stopTyping := context.WithCancel(ctx)
	defer stopTyping()
	r.showTyping(typing, burst[0].To)

	var lines []string
	for i, p := range burst {
		line, err := r.unpack(ctx, p, msg)
		switch {
		case err == nil:
			lines = append(lines, line)
		case ctx.Err() != nil, i == len(burst)-1 && len(lines) == 0:
			return err
		default:
			r.outbox.add(letters(p.To, p.ID, r.excuse(p.To, err)))
		}
	}
	msg.Text = strings.Join(lines, "\n")
	return nil
}

// unpack puts a post into words, and adds its photo to msg.
func (r *run) unpack(ctx context.Context, p *post, msg *agent.Message) (line string, err error) {
	var heard string
	switch {
	case p.Voice != "":
		if heard, err = r.hear(ctx, p.Voice); err != nil {
			return "", err
		}
	case p.Text == "" && p.Photo == "":
		return "", r.plain(unreadable)
	}
	var shown string
	if p.Photo != "" {
		photo, err := r.fetch(ctx, p.Photo, maxPhoto, bigPhoto)
		if err != nil {
			return "", err
		}
		shown, msg.Images = "[photo]", append(msg.Images, photo)
	}
	parts := slices.DeleteFunc([]string{p.Label, shown, p.Text, heard}, func(part string) bool { return part == "" })
	return strings.Join(parts, " "), nil
}

func (r *run) hear(ctx context.Context, id string) (string, error) {
	speech, ok := agent.Lookup[channels.Speech](r.host)
	if !ok {
		return "", r.plain(deaf)
	}
	note, err := r.fetch(ctx, id, maxVoice, longVoice)
	if err != nil {
		return "", err
	}
	r.decoding.Lock()
	defer r.decoding.Unlock()
	defer debug.FreeOSMemory() // an idle peep would not collect for minutes
	samples, err := oggopus.Decode(note, longestVoice)
	if err != nil {
		return "", plain(err.Error())
	}
	text, err := speech.Transcribe(ctx, audio.EncodeWAV(samples, audio.SpeechRate))
	if text = strings.TrimSpace(text); text == "" && err == nil {
		err = r.plain(unheard)
	}
	return text, err
}

// fetch rides out a short fault in the network.
func (r *run) fetch(ctx context.Context, id string, limit int, tooLarge phrase.Phrase) ([]byte, error) {
	for try := 1; ; try++ {
		data, err := r.api.download(ctx, id, limit)
		no := refusalIn(err)
		switch {
		case err == nil:
			return data, nil
		case errors.Is(err, errTooLarge), strings.Contains(no.Description, "too big"):
			return nil, r.plain(tooLarge)
		}
		hopeless := no.final() || try == downloadTries || no.wait() > longestPause
		if hopeless || !pause.For(ctx, max(r.firstPause<<(try-1), no.wait())) {
			return nil, fmt.Errorf("the file did not arrive, so send it again: %w", err)
		}
	}
}
