package telegram

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"example.com/peep/agent"
)

// serialKey sorts as its number does.
func serialKey(prefix string, n uint64) string { return fmt.Sprintf("%s%016x", prefix, n) }

// loadSerial reads the records that serialKey named, in order, and returns the
// next number. A record that cannot be read is left to be.
func loadSerial[T any](host *agent.Host, prefix string, each func(key string, v *T)) (next uint64, _ error) {
	records, err := host.Tape().Records(name, prefix)
	for _, record := range records {
		if n, err := strconv.ParseUint(strings.TrimPrefix(record.Key, prefix), 16, 64); err == nil {
			next = n + 1
		}
		if v := new(T); json.Unmarshal(record.Value, v) == nil {
			each(record.Key, v)
		}
	}
	return next, err
}
