package xiaoai

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"time"
)

// device is a speaker, as the account lists it.
type device struct {
	DeviceID, MIoTDID  string
	Name, Alias        string
	Hardware, Presence string
}

func (d device) String() string { return fmt.Sprintf("%.40q (%.10s)", d.Name, d.Hardware) }

// record is something that was said to a speaker.
type record struct {
	Query string
	Time  int64 // in ms, by Xiaomi's clock
}

func requestID() string { return "app_ios_" + (rand.Text() + rand.Text())[:30] }

func (c *cloud) devices(ctx context.Context) ([]device, error) {
	var answer struct{ Data []device }
	_, err := c.call(ctx, mina, func(ticket) request {
		return request{url: c.config.Servers.MiNA + "/admin/v2/device_list?master=0&requestId=" + requestID()}
	}, &answer)
	return answer.Data, err
}

// history gives the latest records, and the time by Xiaomi's clock. It sends no
// timestamp to read back from, since the board's could hide what is new.
func (c *cloud) history(ctx context.Context, d device) ([]record, time.Time, error) {
	var answer struct{ Data string } // JSON again
	resp, err := c.call(ctx, mina, func(ticket) request {
		query := url.Values{"source": {"dialogu"}, "hardware": {d.Hardware}, "limit": {"2"}, "requestId": {requestID()}}
		return request{url: c.config.Servers.History + "/device_profile/v2/conversation?" + query.Encode(), cookies: map[string]string{"deviceId": d.DeviceID}}
	}, &answer)
	var page struct{ Records []record }
	if err == nil && answer.Data != "" && json.Unmarshal([]byte(answer.Data), &page) != nil {
		err = resp.unreadable()
	}
	return page.Records, resp.date, err
}

// ubus calls a method on the speaker itself.
func (c *cloud) ubus(ctx context.Context, d device, path, method string, args map[string]string) (info string, _ error) {
	message, _ := json.Marshal(args) // strings cannot fail
	var answer struct {
		Data struct {
			Code int
			Info any // for some methods, JSON in a string
		}
	}
	resp, err := c.call(ctx, mina, func(ticket) request {
		return request{url: c.config.Servers.MiNA + "/remote/ubus", form: url.Values{
			"deviceId": {d.DeviceID}, "path": {path}, "method": {method}, "message": {string(message)}, "requestId": {requestID()},
		}}
	}, &answer)
	if err == nil && answer.Data.Code != 0 {
		err = refusal{resp.host, answer.Data.Code}
	}
	info, _ = answer.Data.Info.(string)
	return info, err
}

func (c *cloud) speak(ctx context.Context, d device, text string) error {
	_, err := c.ubus(ctx, d, "mibrain", "text_to_speech", map[string]string{"text": text})
	return err
}

// playing is false if the speaker does not say.
func (c *cloud) playing(ctx context.Context, d device) bool {
	info, err := c.ubus(ctx, d, "mediaplayer", "player_get_play_status", map[string]string{"media": "app_ios"})
	var player struct{ Status int }
	return err == nil && json.Unmarshal([]byte(info), &player) == nil && player.Status == 1
}

func (c *cloud) pause(ctx context.Context, d device) error {
	_, err := c.ubus(ctx, d, "mediaplayer", "player_play_operation", map[string]string{"action": "pause", "media": "app_ios"})
	return err
}
