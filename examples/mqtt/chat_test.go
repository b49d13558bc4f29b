package mqtt_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"testing"

	"example.com/peep/channels/mqtt"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

func TestChat(t *testing.T) {
	rig.Isolate()
	rig.Program(t, "jq", "jq")
	broker, model := mqtttest.Start(t), modeltest.New(t)
	peeptest.New(t, "name: kitchen\n"+model.Config()+broker.Config(), mqtt.New).Start()
	broker.Sub("peep/kitchen/status").Await(t, "online")
	chat := func() (in io.WriteCloser, out *rig.Output) {
		host, port, _ := net.SplitHostPort(broker.Addr)
		script := exec.Command("./chat.sh", "kitchen", "ada", "-h", host, "-p", port)
		script.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir()) // away from the user's own default options
		in, err := script.StdinPipe()
		rig.Check(t, err)
		out, _ = rig.Start(t, script)
		t.Cleanup(func() { in.Close() })
		return in, out
	}

	in, out := chat()
	const odd = `{"text": "$(date)"} \n 你好`
	_, err := io.WriteString(in, "hello\n\n"+odd+"\n")
	rig.Check(t, err)
	out.Await(t, "You said: hello\nYou said: "+odd+"\n")
}
