package frontend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
)

func frames(f *Frontend, samples []int16, chunkSize int) []Frame {
	var all []Frame
	for chunk := range slices.Chunk(samples, chunkSize) {
		for len(chunk) > 0 {
			frame, taken := f.Next(chunk)
			if chunk = chunk[taken:]; frame != nil {
				all = append(all, *frame)
			}
		}
	}
	return all
}

func TestMatchesTheReferenceExactly(t *testing.T) {
	f := New()
	for name, count := range map[string]int{"speech": 297, "silence": 97} {
		samples, err := audio.ReadFile(rig.Data(t, "wake/frontend/"+name+".wav"), rate)
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(rig.Data(t, "wake/frontend/"+name+".features.txt"))
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSpace(string(text)), "\n")
		for _, chunkSize := range []int{1, 160, 333, len(samples)} {
			f.Reset()
			got := frames(f, samples, chunkSize)
			if len(want) != count || len(got) != count+1 { // the reference leaves out the last frame
				t.Fatalf("%s: %d frames against %d in the reference", name, len(got), len(want))
			}
			for i, line := range want {
				if fmt.Sprint(got[i]) != fmt.Sprint(strings.Fields(line)) {
					t.Fatalf("%s in chunks of %d, frame %d:\n got %v\nwant [%s]", name, chunkSize, i, got[i], line)
				}
			}
		}
	}
}

func TestAToneLandsInItsBand(t *testing.T) {
	for band := 2; band < Bands; band += 6 {
		lowest, highest := float64(mel(lowestHz)), float64(mel(highestHz))
		hz := 700 * math.Expm1((lowest+(highest-lowest)*float64(band+1)/(Bands+1))/1127)
		tone := make([]int16, windowSize)
		for i := range tone {
			tone[i] = int16(30 * math.Sin(2*math.Pi*hz*float64(i)/rate))
		}
		frame := frames(New(), tone, windowSize)[0]
		if frame[band] != slices.Max(frame[:]) || frame[band] == 0 {
			t.Errorf("%.0f Hz is not loudest in band %d: %v", hz, band, frame)
		}
	}
}

func TestExtremesStayInRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	samples := make([]int16, 3*rate)
	for i := range rate {
		samples[rate+i] = int16(math.MaxInt16 + random.IntN(2)) // clipped at either end
		samples[2*rate+i] = math.MinInt16
	}
	all := frames(New(), samples, Step)
	if all[0] != (Frame{}) {
		t.Errorf("zeros gave %v", all[0])
	}
	for i, frame := range all {
		if slices.Max(frame[:]) > 700 {
			t.Fatalf("frame %d is %v", i, frame)
		}
	}
}
