package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/firmware"
	"example.com/peep/tape"
)

// terminalSession is where the kernel puts what is typed, unless told otherwise.
const terminalSession = "term:local"

const sessionUsage = "the conversation to go on with (default " + terminalSession + ")"

func sessionFlag(cmd *cobra.Command, session *tape.Session, usage string) *cobra.Command {
	cmd.Flags().StringVarP((*string)(session), "session", "s", string(*session), usage)
	return cmd
}

func (a *app) askCommand() *cobra.Command {
	var q control.Question
	cmd := &cobra.Command{Use: "ask TEXT", Short: "Print one reply", Example: `  peep ask "What time is it?"`}
	images := cmd.Flags().StringArray("image", nil, "a picture `file` to send with it; may be repeated")
	cmd.Flags().BoolVar(&q.Wait, "wait", false, "if the conversation is busy, wait and do not steer it")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		q.Text = strings.Join(args, " ")
		if len(args) == 0 {
			return errors.New(`there is nothing to ask: try peep ask "What time is it?"`)
		}
		if q.Images, err = readImages(*images); err != nil {
			return err
		}
		return a.release(console.Reply(cmd.OutOrStdout(), func(say func(string)) error { return a.ask(cmd.Context(), q, say)() }))
	}
	return sessionFlag(cmd, &q.Session, sessionUsage)
}

func readImages(paths []string) (images [][]byte, _ error) {
	room := control.MaxImages
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		image, err := io.ReadAll(io.LimitReader(f, int64(room)+1))
		if err := errors.Join(err, f.Close()); err != nil {
			return nil, err
		}
		if room -= len(image); room < 0 {
			return nil, fmt.Errorf("%s takes the images past %d MiB: send fewer or smaller ones", path, control.MaxImages>>20)
		}
		images = append(images, image)
	}
	return images, nil
}

// ask connects anew for each message, so a chat outlives a restart of `peep run`.
func (a *app) ask(ctx context.Context, q control.Question, say func(string)) (wait func() error) {
	client, err := a.connect(ctx, firmware.ForTalk)
	return func() error {
		if err == nil {
			defer client.Close()
			_, err = client.Ask(q, say)
		}
		return err
	}
}
