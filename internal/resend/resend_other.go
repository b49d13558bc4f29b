//go:build !linux

package resend

func soon(uintptr) {}
