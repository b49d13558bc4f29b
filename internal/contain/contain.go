// Package contain keeps one part's panic from ending the program.
package contain

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// Call runs do. A panic becomes an error that names who and the line at fault.
func Call(who string, do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s panicked at %s: %v", who, origin(), r)
		}
	}()
	return do()
}

// origin is the innermost frame of the panicking stack outside the runtime.
func origin() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.Contains(frame.Function, "runtime") {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
}
