package wyoming

// The types of event between a satellite and the server that dials it.
const (
	Describe       = "describe"
	Info           = "info" // [Services]
	Ping           = "ping" // [Echo]
	Pong           = "pong" // [Echo]
	RunSatellite   = "run-satellite"
	PauseSatellite = "pause-satellite"
	Detection      = "detection"    // [Model]
	RunPipeline    = "run-pipeline" // [Pipeline]
	VoiceStopped   = "voice-stopped"
	Played         = "played"
	TimerStarted   = "timer-started"   // [Timer]
	TimerUpdated   = "timer-updated"   // [Timer]
	TimerCancelled = "timer-cancelled" // [Timer]
	TimerFinished  = "timer-finished"  // [Timer]
)

// Echo is the text that a pong repeats from its ping.
type Echo struct {
	Text string `json:"text,omitempty"`
}

// Pipeline asks for the stages from one to another, such as "asr" to "tts".
type Pipeline struct {
	Start    string `json:"start_stage"`
	End      string `json:"end_stage"`
	WakeWord string `json:"wake_word_name,omitempty"`
}

// Timer is one that the server keeps.
type Timer struct {
	ID      string  `json:"id"`
	Seconds float64 `json:"total_seconds"` // from now
	Active  bool    `json:"is_active"`     // only an update has it
}

// Services is what a satellite says of itself.
type Services struct {
	Satellite Satellite     `json:"satellite"`
	Wake      []WakeProgram `json:"wake,omitempty"`
}

// Artifact has the fields that the reference package demands of every entry.
type Artifact struct {
	Name        string      `json:"name"`
	Attribution Attribution `json:"attribution"`
	Installed   bool        `json:"installed"`
	Version     string      `json:"version,omitempty"`
}

// Attribution names an entry's maker.
type Attribution struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Satellite is the device.
type Satellite struct {
	Artifact
	Area      string   `json:"area,omitempty"`
	WakeWords []string `json:"active_wake_words,omitempty"`
}

// WakeProgram listens for wake words.
type WakeProgram struct {
	Artifact
	Models []WakeModel `json:"models"`
}

// WakeModel is one wake word.
type WakeModel struct {
	Artifact
	Languages []string `json:"languages"`
	Phrase    string   `json:"phrase"`
}
