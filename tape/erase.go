package tape

// Erasure says what [File.Erase] takes out: a text or a session.
type Erasure struct {
	Text    string  `json:"text,omitempty"`
	Session Session `json:"session,omitempty"`
	DryRun  bool    `json:"dry_run,omitempty"` // only count
}

// Erased counts what an [Erasure] took, archives included.
type Erased struct {
	Entries   int `json:"entries"`         // that went whole
	Summaries int `json:"summaries"`       // anchors that lost sentences
	Records   int `json:"records"`         // that lost sentences, or went
	Named     int `json:"named,omitempty"` // entries that stay, though their session's name has the text
}
