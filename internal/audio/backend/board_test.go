//go:build !malgo

package backend

import "testing"

func TestMalgoNeedsTheDesktopBuild(t *testing.T) {
	_, err := New().Mic("malgo:")
	wantError(t, err, "make desktop")
	_, err = New().Speaker("malgo:Jabra")
	wantError(t, err, "make desktop")
}
