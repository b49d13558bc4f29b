package fanout

import (
	"context"
	"slices"
	"testing"
)

func TestAnEarlySubscriberHasWhatWasSentBeforeItRan(t *testing.T) {
	var s Stream[string]
	var got []string
	ctx, stop := context.WithCancel(t.Context())
	subscribe := func(ctx context.Context) <-chan string { return s.Subscribe(ctx, 2) }
	run := Early(subscribe, func(_ context.Context, values <-chan string) error {
		s.Send("after")
		stop()
		for v := range values {
			got = append(got, v)
		}
		return nil
	})
	s.Send("before")
	if err := run(ctx); err != nil || !slices.Equal(got, []string{"before", "after"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
