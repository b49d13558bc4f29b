//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/pause"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/slot"
)

func TestATimerRingsDuringAReplyWhileAPhoneWrites(t *testing.T) {
	goOn := make(chan struct{})
	h := newHousehold(t, "", modeltest.Steps(modeltest.Text("There was a robot. It"), modeltest.Until(goOn), modeltest.Say(" lived on a shelf.")))
	out := h.run(h.asking())
	out.Await(t, "peep: There was a robot.")

	rig.Equal(t, h.peep("ask", "set a tea timer for 1 second"), "Tea timer set for 1 second.")
	out.Await(t, "Your tea timer is done.") // on the terminal; the room must wait for the story's end
	h.write("1", "hello")
	rig.Equal(t, h.read(), "1: You said: hello")
	close(goOn)

	h.listen(`(S[^S]*){24}B`) // after three sentences
	h.write("2", "stop the timer")
	rig.Equal(t, h.read(), "2: Stopped.")
	h.listen(`B\.{30,}$`) // a bar is 2 s
	rig.Equal(t, said(out), []string{"There was a robot.", "It lived on a shelf.", "Your tea timer is done."})
	rig.Equal(t, len(h.model.Requests()), 2)
}

func TestARuleSpeaksOverTheRadio(t *testing.T) {
	h := newHousehold(t, "")
	h.broker.Pub("door", "shut", "-r")
	out := h.run("off")
	h.peep("ask", "/rules save {name: Door, when: {device: door, is: open}, do: {say: The door is open.}}")
	rig.Equal(t, h.peep("ask", "play jazz"), "Playing jazz.")
	h.listen(`R{5}`)
	rig.Equal(t, h.peep("ask", "is the door open"), "No.")

	h.broker.Pub("door", "open")
	heard := h.listen(`s.*R{10}`)
	if spoken := strings.Count(heard, "s"); spoken < 8 || spoken > 12 || strings.ContainsAny(heard, "SX") {
		t.Errorf("want a second of speech, over a radio that is turned down; the speaker played %s", heard)
	}
	rig.Equal(t, said(out), []string{"The door is open."})
	rig.Equal(t, len(h.model.Requests()), 0)
}

// installed puts the binary in a slot as v1. It gives the launcher, and the URL of a signed v2.
func (h *household) installed() (launch func(mic string) *exec.Cmd, next string) {
	binary, err := os.ReadFile(h.binary)
	rig.Check(h, err)
	slots, bundles := slot.Dir(h.TempDir()), h.TempDir()
	rig.Check(h, slots.Install(slot.Describe(binary, "v1"), bytes.NewReader(binary)))
	later := filepath.Join(h.TempDir(), "peep")
	rig.Check(h, os.WriteFile(later, append(binary, "another checksum"...), 0o600))
	h.peep("update", "key")
	h.peep("update", "bundle", "--version", "v2", "--out", bundles, later)
	h.model.Mux.Handle("GET /v1/bundles/", http.StripPrefix("/v1/bundles", http.FileServer(http.Dir(bundles))))
	return func(mic string) *exec.Cmd {
		c := exec.Command("sh", "-c", slot.Launcher, "launch", "--start", "run", "--mic", mic)
		c.Env = append(os.Environ(), "PEEP_HOME="+h.home, "PEEP_SLOTS="+string(slots))
		return c
	}, h.model.URL + "/bundles/"
}

func TestAnUpdateArrivesInMidTurn(t *testing.T) {
	for wait, want := range map[string]struct{ phone, room string }{
		"2m": {phone: "1: The end.", room: "The end."},
		"0s": {phone: "1: peep is stopping: ask again when it is back", room: "Sorry, I had to restart before I could finish."},
	} {
		t.Run("and may wait "+wait, func(t *testing.T) {
			roomAsked, phoneAsked, goOn := make(chan struct{}), make(chan struct{}), make(chan struct{})
			slow := func(asked chan struct{}) modeltest.Reply {
				return modeltest.Steps(modeltest.Signal(asked), modeltest.Until(goOn), func(_ http.ResponseWriter, r *http.Request) {
					pause.For(r.Context(), 5*time.Second) // longer than an idle peep would wait
				}, modeltest.Say("The end."))
			}
			h := newHousehold(t, "update: {trial: 1s, wait: "+wait+"}\n", slow(roomAsked), slow(phoneAsked))
			launch, next := h.installed()
			status := h.broker.Subscribe("peep/den/status")
			v1, stop := h.start(launch(h.asking()))
			<-roomAsked
			h.write("1", "tell me one too")
			<-phoneAsked

			h.phone.Publish("peep/den/call/ada", fmt.Sprintf(`{"command":"update","args":{"url":%q}}`, next))
			if wait != "0s" {
				v1.Await(t, "restarting to try v2")
				close(goOn)
			}
			rig.Equal(t, h.read(), want.phone)
			status.Until("offline")
			rig.Check(t, stop())

			v2, _ := h.start(launch("off")) // as systemd would
			rig.Equal(t, h.read(), ": den now runs v2.")
			h.write("1", "tell me one too") // a phone that is unsure sends again
			h.write("2", "hello")
			rig.Equal(t, h.read(), "2: You said: hello")
			if wait == "0s" {
				h.listen(`S`)
			}
			rig.Equal(t, append(said(v1), said(v2)...), []string{want.room})
			rig.Equal(t, len(h.model.Requests()), 3)
			h.peep("tape", "check")
		})
	}
}
