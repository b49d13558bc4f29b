package voice

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/agent/cli"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/backend"
	"example.com/peep/internal/audio/wake"
)

const fromUsage = "a `folder`, wheel or mirror URL to take the wake model from"

func (p *plugin) ExtendCLI(prog *cli.Program) {
	prog.Run.Flags().StringVar(&p.flags.mic, "mic", "", "the microphone: alsa:CARD, malgo:NAME, file:IN.wav or off")
	prog.Run.Flags().StringVar(&p.flags.speaker, "speaker", "", "the speaker: alsa:CARD, malgo:NAME, file:OUT.wav or off")
	prog.Init.Flags().StringVar(&p.flags.wakeFrom, "wake-from", "", fromUsage)
	prog.Root.AddCommand(
		cli.Group("wake", "Install and try wake words", wakeGet(prog), wakeTest(prog)),
		cli.Group("audio", "List the sound cards, and try the echo canceller", audioDevices(), audioEcho()),
	)
}

func wakeGet(prog *cli.Program) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "get [NAME]",
		Short: "Install a wake word from its makers: " + strings.Join(wake.Names(), ", ") + ", or the stop word: " + wake.Stop,
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := modelName(append(args, wake.Default)[0])
			path, err := wake.Install(cmd.Context(), name, wakeFolder(prog.Home), from)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "installed", path)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&from, "from", "", fromUsage)
	return cmd
}

func wakeTest(prog *cli.Program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Print file, word and seconds for each wake word heard in WAV or FLAC files",
		Args:  cobra.MinimumNArgs(1),
	}
	words := cmd.Flags().StringArray("model", nil, "a `manifest`, or an installed name; may be repeated (default: those installed)")
	sensitivity := cmd.Flags().Float64("sensitivity", defaultSensitivity, "0 to 1; higher wakes more easily")
	cmd.RunE = func(cmd *cobra.Command, files []string) (failed error) {
		detector, err := testDetector(prog.Home, *words, *sensitivity)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			samples, err := audio.ReadFile(file, audio.SpeechRate)
			if failed = errors.Join(failed, err); err != nil {
				continue // one bad file should not hide the others' results
			}
			for _, hit := range wake.Scan(detector, samples) {
				fmt.Fprintf(cmd.OutOrStdout(), "%s\t%s\t%.2f\n", file, hit.Word, float64(hit.Sample)/audio.SpeechRate)
			}
		}
		return failed
	}
	return cmd
}

func testDetector(home string, words []string, sensitivity float64) (*wake.Detector, error) {
	if len(words) == 0 {
		words = installed(home)
	}
	if len(words) == 0 {
		return nil, errors.New("no wake word is installed: run `peep wake get`, or give --model")
	}
	if sensitivity < 0 || sensitivity > 1 {
		return nil, errors.New("--sensitivity must be from 0 to 1")
	}
	models := make([]*wake.Model, len(words))
	for i, word := range words {
		var err error
		if models[i], err = loadModel(home, "", word); err != nil {
			return nil, err
		}
	}
	return wake.NewDetector(sensitivity, models...), nil
}

func audioDevices() *cobra.Command {
	cmd := &cobra.Command{Use: "devices", Short: "List the microphones and speakers", Args: cobra.NoArgs}
	show := cli.Report(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		cards, err := backend.List()
		return errors.Join(err, show(append([]backend.Card{}, cards...), func(w io.Writer) {
			if len(cards) == 0 {
				fmt.Fprintln(w, "no sound card")
			}
			mark := map[bool][2]string{true: {"mic", "speaker"}}
			for _, c := range cards {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", c.Spec, mark[c.Mic][0], mark[c.Speaker][1], c.Name)
			}
		}))
	}
	return cmd
}
