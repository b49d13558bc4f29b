// Package simd holds the few loops in which listening spends its time.
//
// Each is written in Go, and again for NEON on arm64 and for AVX2 on those
// amd64 processors that have it. The integer twins agree to the bit, and the
// floating-point ones to their rounding. Bounds are checked here, never in assembly.
package simd
