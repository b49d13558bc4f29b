package xiaoai

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Every secret has "s3cret" in it, so that a leak is easy to find.
const (
	user      = "mum@example.com"
	password  = "s3cret 密码"
	userID    = "2345678901"
	passToken = "V1:s3cret+pass/=="
	ssecurity = "s3cretAAAAAAAAAAAAAAAA=="
	nonce     = 8911223344556677889 // too large for a float
)

type object = map[string]any

// xiaomi is a scripted Xiaomi, with a port for each of its hosts. A request
// that the known clients would not make fails the test, as does a secret at the wrong host.
type xiaomi struct {
	servers
	t      *testing.T
	events chan string // what the speakers did, as "DEVICE what"

	mu      sync.Mutex
	changed *sync.Cond
	now     time.Time // years from the board's clock
	devices []object
	records map[string][]object // by device, newest first
	playing map[string]int      // for how many more status requests
	polls   int
	logins  []string // "SERVICE by password" or "SERVICE by token"
	epoch   int      // each voids the service tokens before it

	// Faults.
	passVoid, verify, refuseSpeech bool
	location                       string
	history                        http.HandlerFunc
}

func newXiaomi(t *testing.T) *xiaomi {
	x := &xiaomi{
		t: t, events: make(chan string, 256), now: time.Date(2019, time.March, 1, 8, 0, 0, 0, time.UTC),
		records: map[string][]object{}, playing: map[string]int{},
	}
	x.changed = sync.NewCond(&x.mu)
	x.add("kitchen", "Kitchen", "LX06")
	x.Account = x.host(map[string]http.HandlerFunc{"GET /pass/serviceLogin": x.serviceLogin, "POST /pass/serviceLoginAuth2": x.auth})
	x.MiNA = x.host(map[string]http.HandlerFunc{
		"GET /sts": x.sts("micoapi"), "GET /admin/v2/device_list": x.guard("micoapi", x.list), "POST /remote/ubus": x.guard("micoapi", x.ubus),
	})
	x.History = x.host(map[string]http.HandlerFunc{"GET /device_profile/v2/conversation": x.guard("micoapi", x.conversation)})
	x.MIoT = x.host(map[string]http.HandlerFunc{"GET /sts": x.sts("xiaomiio"), "POST /app/miotspec/action": x.guard("xiaomiio", x.action)})
	return x
}

func (x *xiaomi) add(id, name, hardware string) {
	x.devices = append(x.devices, object{
		"deviceID": id, "miotDID": strconv.Itoa(100 + len(x.devices)), "name": name, "alias": name, "hardware": hardware,
		"presence": "online", "capabilities": object{"yunduantts": 1},
	})
}

func (x *xiaomi) host(routes map[string]http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() != nil {
			return // the client has hung up
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		defer x.changed.Broadcast()
		w.Header().Set("Date", x.now.Format(http.TimeFormat))
		route := routes[r.Method+" "+r.URL.Path]
		x.require(r, route != nil, "there is no such route")
		x.require(r, strings.HasPrefix(r.URL.Path, "/pass/") || cookie(r, "passToken") == "", "the pass token is for the account server")
		x.require(r, !strings.HasPrefix(r.UserAgent(), "Go-"), "it is no app")
		if route != nil {
			route(w, r)
		}
	}))
	x.t.Cleanup(server.Close)
	return server.URL
}

func (x *xiaomi) require(r *http.Request, ok bool, fault string) {
	if !ok {
		x.t.Errorf("%s %s %v: %s", r.Method, r.URL, r.PostForm, fault)
	}
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func quoted(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func (x *xiaomi) token(sid string) string { return fmt.Sprintf("s3cret/%s+%d==", sid, x.epoch) }

func (x *xiaomi) callback(sid string) string {
	return map[string]string{"micoapi": x.MiNA, "xiaomiio": x.MIoT}[sid] + "/sts"
}

func (x *xiaomi) admit(w http.ResponseWriter, sid string) {
	location := x.callback(sid)
	if x.location != "" {
		location = x.location
	}
	id, _ := strconv.Atoi(userID)
	fmt.Fprint(w, "&&&START&&&", quoted(object{
		"code": 0, "userId": id, "passToken": passToken, "ssecurity": ssecurity, "nonce": int64(nonce), "location": location + "?auth=s3cret", "captchaUrl": nil,
	}))
}

func (x *xiaomi) serviceLogin(w http.ResponseWriter, r *http.Request) {
	sid := r.FormValue("sid")
	x.require(r, (sid == "micoapi" || sid == "xiaomiio") && r.FormValue("_json") == "true", "bad query")
	x.require(r, cookie(r, "deviceId") != "", "no client id")
	if cookie(r, "passToken") == passToken && cookie(r, "userId") == userID && !x.passVoid {
		x.logins = append(x.logins, sid+" by token")
		x.admit(w, sid)
		return
	}
	fmt.Fprint(w, "&&&START&&&", quoted(object{
		"code": 70016, "qs": "%3Fsid%3D" + sid, "sid": sid, "_sign": "a+b/" + cookie(r, "deviceId"), "callback": x.callback(sid), "location": x.Account + "/fe/login",
	}))
}

func (x *xiaomi) auth(w http.ResponseWriter, r *http.Request) {
	form, sum := r.PostForm.Get, md5.Sum([]byte(password))
	sid := form("sid")
	x.require(r, form("_json") == "true" && form("qs") == "%3Fsid%3D"+sid && form("_sign") == "a+b/"+cookie(r, "deviceId") && form("callback") == x.callback(sid),
		"the first step's values did not come back")
	x.logins = append(x.logins, sid+" by password")
	switch {
	case form("user") != user || form("hash") != strings.ToUpper(hex.EncodeToString(sum[:])):
		fmt.Fprint(w, `&&&START&&&{"code":70016,"desc":"s3cret is wrong","location":""}`)
	case x.verify:
		fmt.Fprint(w, "&&&START&&&", quoted(object{"code": 0, "notificationUrl": x.Account + "/identity/authStart?context=s3cret", "location": ""}))
	default:
		x.passVoid = false
		x.admit(w, sid)
	}
}

func (x *xiaomi) sts(sid string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sum := sha1.Sum(fmt.Appendf(nil, "nonce=%d&%s", int64(nonce), ssecurity))
		x.require(r, r.FormValue("auth") == "s3cret" && r.FormValue("clientSign") == base64.StdEncoding.EncodeToString(sum[:]), "bad clientSign")
		http.SetCookie(w, &http.Cookie{Name: "userId", Value: userID})
		http.SetCookie(w, &http.Cookie{Name: "serviceToken", Value: x.token(sid)})
	}
}

func (x *xiaomi) guard(sid string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := cookie(r, "serviceToken")
		x.require(r, cookie(r, "userId") == userID && strings.Contains(token, sid), "it lacks this service's cookies")
		switch {
		case token == x.token(sid):
			next(w, r)
		case sid == "xiaomiio":
			fmt.Fprint(w, `{"code":3,"message":"auth err"}`)
		default:
			http.Error(w, "<html>"+token, http.StatusUnauthorized)
		}
	}
}

func (x *xiaomi) wantRequestID(r *http.Request) {
	id, ok := strings.CutPrefix(r.FormValue("requestId"), "app_ios_")
	x.require(r, ok && len(id) == 30, "bad requestId")
}

func (x *xiaomi) device(r *http.Request, key string, value any) object {
	i := slices.IndexFunc(x.devices, func(d object) bool { return d[key] == value })
	x.require(r, i >= 0, "there is no such device")
	return x.devices[max(i, 0)]
}

func (x *xiaomi) list(w http.ResponseWriter, r *http.Request) {
	x.wantRequestID(r)
	x.require(r, r.FormValue("master") == "0", "bad query")
	fmt.Fprint(w, quoted(object{"code": 0, "message": "Success", "data": x.devices}))
}

func (x *xiaomi) conversation(w http.ResponseWriter, r *http.Request) {
	if x.polls++; x.history != nil {
		x.history(w, r)
		return
	}
	id := cookie(r, "deviceId")
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	x.require(r, r.FormValue("hardware") == x.device(r, "deviceID", id)["hardware"] && r.FormValue("source") == "dialogu" && limit > 0, "bad query")
	records := slices.Clone(x.records[id])
	if until, err := strconv.ParseInt(r.FormValue("timestamp"), 10, 64); err == nil {
		records = slices.DeleteFunc(records, func(record object) bool { return record["time"].(int64) > until })
	}
	fmt.Fprint(w, quoted(object{"code": 0, "message": "Success", "data": quoted(object{"records": records[:min(limit, len(records))], "nextEndTime": 0})}))
}

func (x *xiaomi) ubus(w http.ResponseWriter, r *http.Request) {
	x.wantRequestID(r)
	var args map[string]string
	x.require(r, json.Unmarshal([]byte(r.PostForm.Get("message")), &args) == nil, "the message is not JSON")
	id, data := x.device(r, "deviceID", r.PostForm.Get("deviceId"))["deviceID"].(string), object{"code": 0}
	switch call := r.PostForm.Get("path") + "." + r.PostForm.Get("method"); {
	case call == "mibrain.text_to_speech" && x.refuseSpeech:
		x.events <- id + " refuses"
		data["code"] = 101
	case call == "mibrain.text_to_speech":
		x.speak(r, id, "says "+args["text"])
	case call == "mediaplayer.player_get_play_status" && args["media"] == "app_ios":
		data["info"] = quoted(object{"status": min(x.playing[id], 1), "volume": 40})
		x.playing[id] = max(0, x.playing[id]-1)
	case call == "mediaplayer.player_play_operation" && args["action"] == "pause" && args["media"] == "app_ios":
		x.playing[id] = 0
		x.events <- id + " pauses"
	default:
		x.require(r, false, "there is no such call")
	}
	fmt.Fprint(w, quoted(object{"code": 0, "message": "Msg has been successfully proxy to the device", "data": data}))
}

func (x *xiaomi) speak(r *http.Request, id, event string) {
	x.require(r, x.playing[id] == 0, "it cuts off what is being said")
	x.playing[id] = 2
	x.events <- id + " " + event
}

func (x *xiaomi) action(w http.ResponseWriter, r *http.Request) {
	form, std := r.PostForm.Get, base64.StdEncoding
	secret, _ := std.DecodeString(ssecurity)
	once, _ := std.DecodeString(form("_nonce"))
	key := sha256.Sum256(slices.Concat(secret, once))
	mac := hmac.New(sha256.New, key[:])
	fmt.Fprintf(mac, "/miotspec/action&%s&%s&data=%s", std.EncodeToString(key[:]), form("_nonce"), form("data"))
	x.require(r, len(once) == 12 && form("signature") == std.EncodeToString(mac.Sum(nil)), "bad signature")
	x.require(r, cookie(r, "PassportDeviceId") != "" && r.Header.Get("x-xiaomi-protocal-flag-cli") == "PROTOCAL-HTTP2", "bad headers") //nolint:misspell // Xiaomi's spelling
	var data struct {
		Params struct {
			DID        string
			SIID, AIID int
			In         []any
		}
	}
	x.require(r, json.Unmarshal([]byte(form("data")), &data) == nil, "bad data")
	p := data.Params
	id := x.device(r, "miotDID", p.DID)["deviceID"].(string)
	if x.speak(r, id, fmt.Sprintf("does %d-%d %v", p.SIID, p.AIID, p.In)); len(p.In) == 2 { // a directive is silent, and joins the history
		x.playing[id] = 0
		x.record(id, p.In[0].(string))
	}
	fmt.Fprint(w, `{"code":0,"message":"ok","result":{"code":0}}`)
}

func (x *xiaomi) record(id, query string) {
	x.now = x.now.Add(time.Second)
	x.records[id] = slices.Insert(x.records[id], 0, object{"query": query, "time": x.now.UnixMilli(), "answers": []object{{"type": "TTS"}}})
}

func (x *xiaomi) with(change func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change()
}

// hears has a speaker hear something, and start on its stock answer.
func (x *xiaomi) hears(id, query string) {
	x.with(func() { x.record(id, query); x.playing[id] = 100 })
}

// polled waits for that many more polls. With two, the first has been dealt with.
func (x *xiaomi) polled(more int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for goal := x.polls + more; x.polls < goal; {
		x.changed.Wait()
	}
}

// want waits for the next events.
func (x *xiaomi) want(events ...string) {
	x.t.Helper()
	for _, want := range events {
		select {
		case got := <-x.events:
			if got != want {
				x.t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			x.t.Fatalf("nothing came, want %q", want)
		}
	}
}
