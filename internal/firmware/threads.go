package firmware

import "runtime"

// spareThreads lets Linux share out a single core, as on a Pi Zero. Go would run one
// goroutine at a time there, and the eyes and the microphone would wait behind every
// turn, and behind each page that is read from the card.
func spareThreads() {
	if runtime.GOMAXPROCS(0) == 1 {
		runtime.GOMAXPROCS(4)
	}
}
