package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/tools/internal/workspace"
	"example.com/peep/internal/tool"
)

// Shell returns the plugin that runs commands, once its section enables it.
func Shell() agent.Plugin { return &shell{config: shellConfig{Timeout: 30 * time.Second}} }

type shellConfig struct {
	Enabled bool
	Timeout time.Duration `range:"100ms,55s"` // the kernel gives a tool a minute
	Env     []string      // names of more variables to pass on, such as a skill's key
}

type shell struct {
	kit
	config shellConfig
}

type shellArgs struct {
	Command string `need:""`
}

func (*shell) Name() string  { return "shell" }
func (s *shell) Config() any { return &s.config }

func (s *shell) Setup(host *agent.Host) error {
	if s.config.Enabled {
		s.offer(host, risky(tool.New("shell", "Run a sh command in your workspace. The owner is asked first.", agent.Owner, s.run), shellArgs.risk))
	}
	return nil
}

func (a shellArgs) risk() string {
	if len(a.Command) > maxShown {
		return "" // run refuses it
	}
	return "run this command:\n" + visible(a.Command)
}

func (s *shell) run(ctx context.Context, _ agent.Call, a shellArgs) (string, error) {
	if len(a.Command) > maxShown {
		return "", fmt.Errorf("a command may have %d KiB, so that the owner can read it: shorten it", maxShown>>10)
	}
	dir, err := workspace.Dir(s.host.Device.Home)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	var out ends
	cmd := exec.CommandContext(ctx, "sh", "-c", a.Command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, s.environment(dir), &out, &out
	cmd.WaitDelay = time.Second // for a child that outlives the shell and holds its output
	if err := runGroup(cmd); cmd.ProcessState == nil {
		return "", err
	} else if ctx.Err() != nil && !cmd.ProcessState.Exited() {
		return "", fmt.Errorf("the command was ended after %s: run a shorter one, or raise shell.timeout%s", s.config.Timeout, &out)
	}
	return fmt.Sprintf("[%s]%s", cmd.ProcessState, &out), nil
}

// environment names what may pass, as a key can be in a variable of any name.
func (s *shell) environment(home string) []string {
	env := []string{"HOME=" + home}
	if zone := s.host.Device.Zone.String(); zone != "Local" {
		env = append(env, "TZ="+zone)
	}
	for _, name := range append([]string{"PATH", "LANG", "LC_ALL", "USER", "TMPDIR"}, s.config.Env...) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

const maxEnd = 8 << 10

// ends keeps the start of a command's output, and its end, where errors are.
type ends struct {
	head, tail []byte
	dropped    int64
}

func (e *ends) Write(p []byte) (int, error) {
	n := min(len(p), maxEnd-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if over := len(e.tail) - maxEnd; over > 0 {
		e.tail, e.dropped = slices.Delete(e.tail, 0, over), e.dropped+int64(over)
	}
	return len(p), nil
}

// String starts with a line break, unless there was no output.
func (e *ends) String() string {
	gap := ""
	if e.dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", e.dropped)
	}
	return strings.TrimRight(strings.ToValidUTF8("\n"+string(e.head)+gap+string(e.tail), "\uFFFD"), "\n")
}
