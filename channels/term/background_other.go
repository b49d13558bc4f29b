//go:build !unix

package term

func ignoreBackgroundReads() {}
