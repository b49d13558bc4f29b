package simd

// Every arm64 processor has NEON. It is a variable so that tests can reach the twins.
var vector = true
