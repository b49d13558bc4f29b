package web_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/agent/schedule"
	"example.com/peep/agent/steer"
	"example.com/peep/agent/tools"
	"example.com/peep/agent/trust"
	"example.com/peep/channels/broker"
	"example.com/peep/channels/eyes"
	"example.com/peep/channels/voice"
	"example.com/peep/channels/web"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/browser"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
	"example.com/peep/internal/rig/speechtest"
)

// The tests share one Chromium, which is slow to start. Each has a peep of its own.
func TestPage(t *testing.T) {
	rig.Isolate()
	chromium := browser.New(t)
	for name, test := range map[string]func(*testing.T, *kitchen){
		"chat": testChat, "stop": testStop, "paging": testPaging, "photo": testPhoto, "approval": testApproval, "talk": testTalk,
		"timers": testTimers, "files": testFiles, "device": testDevice, "small build": testSmallBuild,
		"pairing": testPairing, "restart": testRestart, "dead link": testDeadLink, "hidden": testHidden,
		"frames": testFrames, "https": testHTTPS, "other site": testOtherSite,
		"stale": testStale, "tabs": testTabs, "denied": testDenied, "child": testChild, "open turn": testOpenTurn,
		"demo house": testDemoHouse, "rules": testRules, "large house": testLargeHouse, "no house": testNoHouse,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newKitchen(t, chromium))
		})
	}
}

const spoken = "What goes well with pasta?"

// kitchen is a running peep, with scripted servers.
type kitchen struct {
	t        *testing.T
	chromium *browser.Browser
	model    *modeltest.Server
	stt, tts *speechtest.Server
	peep     *peeptest.Peep
	run      *peeptest.Running
	addr     string // the page's, which a restart keeps
}

func newKitchen(t *testing.T, chromium *browser.Browser) *kitchen {
	k := &kitchen{
		t: t, chromium: chromium, model: modeltest.New(t), addr: "127.0.0.1:" + rig.FreePort(t),
		stt: speechtest.Recogniser(t, speechtest.Wyoming, speechtest.Reply{Text: spoken}), tts: speechtest.Synthesiser(t, speechtest.Wyoming),
	}
	k.configure("")
	k.start()
	return k
}

func (k *kitchen) configure(more string) {
	config := fmt.Sprintf("name: kitchen\nweb: %q\nbroker: 127.0.0.1:0\nshell: {enabled: true}\n"+
		"voice: {mic: off, speaker: off, stt: {url: %q}, tts: {url: %q}}\n", k.addr, k.stt.URL, k.tts.URL)
	k.peep = peeptest.New(k.t, config+more+k.model.Config(),
		[]func() agent.Plugin{steer.New, child.New, trust.New, schedule.New, tools.Shell, voice.New, eyes.New, broker.New, web.New}...)
}

func (k *kitchen) start(flags ...string) {
	k.run = k.peep.Start(flags...)
	k.run.Log.Expect(k.t, "broker ok", "web ok")
}

type pairing struct{ Username, Password, Link string }

func (k *kitchen) pair() (p pairing) {
	rig.Check(k.t, json.Unmarshal([]byte(k.peep.Do("pair", "--json", "ada")), &p))
	return p
}

// keepNotes keeps toasts and what a screen reader is told, so that a slow test cannot miss them.
const keepNotes = `{
	const remove = Element.prototype.remove;
	Element.prototype.remove = function () { this.matches("#toast p, #spoken p") || remove.call(this) };
}`

// phone has followed a pairing link.
func (k *kitchen) phone() phone { return k.phoneAt(k.addr) }

func (k *kitchen) phoneAt(addr string) phone {
	p := phone{k.chromium.Phone(k.t, "about:blank")}
	p.Before(keepNotes)
	p.Open(strings.Replace(k.pair().Link, k.addr, addr, 1))
	p.ready()
	return p
}

type phone struct{ *browser.Page }

func (p phone) ready() { p.Until(`document.querySelector("[data-link=up] #log .loaded")`) }

func (p phone) say(text string) {
	p.Type("#text", text)
	p.Press("#text", kb.Enter)
}

func (p phone) view(name string) { p.Tap("nav button", name) }

func (p phone) value(selector string) string {
	return browser.Eval[string](p.Page, fmt.Sprintf("document.querySelector(%q).value", selector))
}

func (p phone) stored() []string { return browser.Eval[[]string](p.Page, "Object.keys(localStorage)") }

// chat is the conversation as a screen reader has it.
func (p phone) chat() []string { return p.Texts("#log .bubble") }
