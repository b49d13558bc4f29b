//go:build e2e

package simulation

const conversations = 10_000
