package voice

import "runtime"

// makeRoom leaves a thread for the speaker. Linux runs one that has slept first, but Go has
// no priorities: with a thread for each core, the speaker would run dry behind the others.
func makeRoom() {
	const busyAtOnce = 6 // the speaker, the microphone, the eyes, the collector and two turns
	if runtime.GOMAXPROCS(0) < busyAtOnce {
		runtime.GOMAXPROCS(busyAtOnce)
	}
}
