package xiaoai

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// action is a MIoT service and one of its actions. The zero value is none.
type action struct{ service, number int }

func parseAction(text string) (action, bool) {
	first, second, _ := strings.Cut(text, "-")
	service, err1 := strconv.Atoi(first)
	number, err2 := strconv.Atoi(second)
	return action{service, number}, errors.Join(err1, err2) == nil && service > 0 && number > 0
}

// model is what a speaker can do by MIoT, for which MiNA has no call or a dead one.
type model struct {
	speak   action
	execute action // takes text as if it had been said
	mute    bool   // it takes MiNA's text_to_speech, and says nothing
}

// modelOf guesses at no hardware: a wrong action could do anything.
func modelOf(hardware string) model {
	switch strings.ToUpper(hardware) {
	case "L06A", "L07A", "LX01", "LX05A", "LX06", "LX5A", "S12", "S12A":
		return model{speak: action{5, 1}, execute: action{5, 5}}
	case "LX04":
		return model{speak: action{5, 1}, execute: action{5, 4}, mute: true}
	case "L05B", "L05C":
		return model{speak: action{5, 3}, execute: action{5, 4}, mute: true}
	case "L15A", "L17A", "X08E", "X6A":
		return model{speak: action{7, 3}, execute: action{7, 4}}
	case "X10A":
		return model{speak: action{7, 3}, execute: action{7, 4}, mute: true}
	}
	return model{}
}

// act runs an action. now is by Xiaomi's clock.
func (c *cloud) act(ctx context.Context, d device, now time.Time, a action, in ...any) error {
	const path = "/miotspec/action"
	data, err := json.Marshal(map[string]any{"params": map[string]any{"did": d.MIoTDID, "siid": a.service, "aiid": a.number, "in": in}})
	if err != nil {
		return err
	}
	var answer struct{ Result struct{ Code int } }
	resp, err := c.call(ctx, miot, func(t ticket) request {
		return request{
			url: c.config.Servers.MIoT + "/app" + path, form: sign(path, string(data), t.Secret, now),
			cookies: map[string]string{"PassportDeviceId": c.clientID()},
			header:  map[string]string{"User-Agent": miotAgent, "x-xiaomi-protocal-flag-cli": "PROTOCAL-HTTP2"}, //nolint:misspell // Xiaomi's spelling
		}
	}, &answer)
	if err == nil && answer.Result.Code < 0 {
		err = refusal{resp.host, answer.Result.Code}
	}
	return err
}

func sign(path, data, secret string, now time.Time) url.Values {
	encode := base64.StdEncoding.EncodeToString
	nonce := binary.BigEndian.AppendUint32([]byte(rand.Text()[:8]), uint32(now.Unix()/60))
	seed, _ := base64.StdEncoding.DecodeString(secret) // a bad one is refused, and so renewed
	key := sha256.Sum256(append(seed, nonce...))
	mac := hmac.New(sha256.New, key[:])
	mac.Write([]byte(strings.Join([]string{path, encode(key[:]), encode(nonce), "data=" + data}, "&")))
	return url.Values{"_nonce": {encode(nonce)}, "data": {data}, "signature": {encode(mac.Sum(nil))}}
}
