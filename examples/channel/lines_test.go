package main

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
)

func TestLines(t *testing.T) {
	peep := plugintest.Start(t, "", &lines{})
	peep.RunChannels(name)
	conn, err := net.Dial("unix", filepath.Join(peep.Host.Device.Home, "lines.sock"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	out := bufio.NewScanner(conn)
	expect := func(want string) {
		t.Helper()
		if out.Scan(); out.Text() != want {
			t.Errorf("got %q, want %q", out.Text(), want)
		}
	}

	fmt.Fprint(conn, "hello\r\n\n/nothing\n")
	expect("You said: hello")
	expect("error: there is no command /nothing: /help lists them")

	peep.Ask(agent.Owner, "This is for another channel.")
	peep.Host.Deliver(t.Context(), agent.Message{Channel: name, Peer: "local"}, "The tea is ready.")
	expect("The tea is ready.")
}
