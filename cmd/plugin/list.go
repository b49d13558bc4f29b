package plugin

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
)

// hook is one line of the list.
type hook struct {
	Hook    string   `json:"hook"`           // the method
	Rule    string   `json:"rule,omitempty"` // by which the kernel calls it
	Plugins []string `json:"plugins"`
}

// hooks are in the order in which a process, a turn and its calls meet them.
func hooks(list []agent.Plugin) []hook {
	const first, chain, all = "first", "chain", "all"
	return []hook{
		of[cli.Extender](list, "ExtendCLI", ""),
		of[cli.Onboarder](list, "Onboard", ""),
		of[cli.Checker](list, "Checks", ""),

		of[agent.Configurable](list, "Config", ""),
		of[agent.StoreProvider](list, "OpenStore", first),
		of[agent.Setupper](list, "Setup", chain),
		of[agent.CommandProvider](list, "Commands", chain),
		of[agent.ChannelProvider](list, "Channels", chain),

		of[agent.Admitter](list, "Admit", chain),
		of[agent.SessionResolver](list, "ResolveSession", first),
		of[agent.Steerer](list, "Steer", all),
		of[agent.StateLoader](list, "LoadState", chain),
		of[agent.PromptBuilder](list, "BuildPrompt", chain),
		of[agent.Runner](list, "RunModel", first),
		of[agent.StateSaver](list, "SaveState", all),
		of[agent.Renderer](list, "Render", chain),
		of[agent.ErrorObserver](list, "OnError", all),
		of[agent.Dispatcher](list, "Dispatch", all),

		of[agent.ModelGuard](list, "BeforeModel", chain),
		of[agent.Model](list, "Complete", first),
		of[agent.ModelObserver](list, "AfterModel", all),
		of[agent.ToolProvider](list, "Tools", chain),
		of[agent.ToolGuard](list, "BeforeTool", chain),
		of[agent.ToolFilter](list, "AfterTool", chain),

		of[io.Closer](list, "Close", ""),
	}
}

func of[H any](list []agent.Plugin, method, rule string) hook {
	h := hook{method, rule, []string{}}
	for _, p := range list {
		if _, ok := p.(H); ok {
			h.Plugins = append(h.Plugins, p.Name())
		}
	}
	return h
}

func listCommand(prog *cli.Program) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show which plugins implement each hook, in their order", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		all, hooks := of[agent.Plugin](prog.Plugins, "", "").Plugins, hooks(prog.Plugins)
		return show(map[string]any{"plugins": all, "hooks": hooks}, func(w io.Writer) {
			fmt.Fprintf(w, "plugins: %s\n\n", strings.Join(all, ", "))
			for _, h := range hooks {
				fmt.Fprintf(w, "%s\t%s\t%s\n", h.Hook, h.Rule, cmp.Or(strings.Join(h.Plugins, ", "), "-"))
			}
		})
	}
	return cmd
}
