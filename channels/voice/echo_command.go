package voice

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/echo"
	"example.com/peep/internal/safefile"
)

func audioEcho() *cobra.Command {
	cmd := &cobra.Command{Use: "echo --mic FILE --ref FILE --out FILE", Short: "Run the echo canceller over WAV or FLAC files", Args: cobra.NoArgs}
	mic := cmd.Flags().String("mic", "", "the `file` that the microphone recorded")
	ref := cmd.Flags().String("ref", "", "the `file` that the speaker played, from the same moment")
	out := cmd.Flags().String("out", "", "the WAV `file` to write")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *mic == "" || *ref == "" || *out == "" {
			return errors.New("give --mic, --ref and --out")
		}
		return cancelFiles(cmd.Context(), *mic, *ref, *out)
	}
	return cmd
}

// cancelFiles writes a file as long as the microphone's, and lined up with it.
func cancelFiles(ctx context.Context, micPath, refPath, outPath string) error {
	if err := safefile.CheckKind(outPath, "WAV", "RIFF"); err != nil {
		return err
	}
	old, _ := os.Stat(outPath)
	var sounds [2][]int16
	for i, path := range []string{micPath, refPath} {
		in, err := os.Stat(path)
		if err == nil && os.SameFile(in, old) {
			return fmt.Errorf("--out would overwrite %s: give it another file", path)
		}
		if sounds[i], err = audio.ReadFile(path, audio.SpeechRate); err != nil {
			return err
		}
	}
	mic, ref := sounds[0], sounds[1]
	out := make([]int16, len(mic)+echo.Latency+echo.Frame)
	copy(out, mic)
	canceller := echo.New()
	for at := 0; at+echo.Frame <= len(out); at += echo.Frame {
		if err := ctx.Err(); err != nil {
			return err
		}
		var played [echo.Frame]int16
		ref = ref[copy(played[:], ref):]
		canceller.Cancel(out[at:][:echo.Frame], played[:])
	}
	return os.WriteFile(outPath, audio.EncodeWAV(out[echo.Latency:][:len(mic)], audio.SpeechRate), 0o600)
}
