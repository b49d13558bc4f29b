//go:build !e2e

package simulation

const conversations = 400
