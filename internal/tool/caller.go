package tool

import "example.com/peep/agent"

// ByName reports whether a message's calls are a user's own, and no model's.
func ByName(msg agent.Message) bool { return msg.Aside && msg.Origin == "" }

// Author is what of a message must be kept to answer it later, at the same level.
func Author(msg agent.Message) agent.Message {
	return agent.Message{Channel: msg.Channel, Peer: msg.Peer, Session: msg.Session, Level: msg.Level, Spoken: msg.Spoken}
}
