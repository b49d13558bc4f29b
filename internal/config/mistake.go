package config

// Mistake is the service that a plugin offers when its section is wrong and peep
// runs on without that part. Such a config is not kept as the last good one.
type Mistake struct{}
