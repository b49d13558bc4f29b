package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/order"
	"example.com/peep/internal/tool"
)

const (
	maxTools       = 96       // shared equally by the servers; OpenAI takes 128, with peep's own
	maxOffer       = 48 << 10 // bytes in one server's descriptions and schemas
	maxDescription = 1000
	maxName        = 64
	maxPages       = 100
)

// listing is a tool as its server tells of it.
type listing struct {
	Name, Description string
	InputSchema       json.RawMessage
}

// list returns the wanted tools, by name.
func (c *client) list(wanted func(name string) bool) (found []listing, _ error) {
	params, size := object{}, 0
	for range maxPages {
		var page struct {
			Tools      []listing
			NextCursor string
		}
		if err := c.ask(c.life, "tools/list", params, nil, &page); err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			if tool.Name != "" && wanted(tool.Name) {
				found = append(found, tool)
				size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
			}
		}
		if size > maxMessage {
			break
		}
		params["cursor"] = page.NextCursor
		if page.NextCursor == "" {
			order.By(found, func(a, b listing) int { return cmp.Compare(a.Name, b.Name) })
			return slices.CompactFunc(found, func(a, b listing) bool { return a.Name == b.Name }), nil
		}
	}
	return nil, fmt.Errorf("its list of tools goes on past %d pages or %d MiB: have it offer fewer", maxPages, maxMessage>>20)
}

// adopt makes tools of as many as the limits allow, and a line for the health list.
func (s *server) adopt(found []listing) (tools []agent.Tool, detail string) {
	var notes []string
	for _, pattern := range slices.Concat(s.Tools, s.Confirm) {
		if !slices.ContainsFunc(found, func(l listing) bool { return s.matches(pattern, l.Name) }) {
			notes = append(notes, fmt.Sprintf("%q matches none: check its spelling", pattern))
		}
	}
	share, room := maxTools/min(len(s.config.Servers), maxServers), maxOffer
	for i, l := range found {
		schema, err := parameters(l.InputSchema)
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s is left out: %v", l.Name, err))
			continue
		}
		description := brief.Clip(s.secrets.Replace(l.Description), maxDescription)
		if room -= len(description) + len(schema); room < 0 || len(tools) == share {
			notes = append(notes, fmt.Sprintf("%d more are past its limit of %d tools or %d KiB: choose some under tools", len(found)-i, share, maxOffer>>10))
			break
		}
		tools = append(tools, agent.Tool{
			Name: s.toolName(l.Name, found), Description: description, Parameters: schema, Level: s.level(), Risk: s.risk(l.Name),
			Run: func(ctx context.Context, call agent.Call) (string, error) { return s.call(ctx, l, call.Args) },
		})
	}
	return tools, s.tidy("tools: " + strings.Join(slices.Insert(notes, 0, fmt.Sprint(len(tools))), "; "))
}

func (e entry) wanted(tool string) bool { return len(e.Tools) == 0 || e.listed(e.Tools, tool) }

func (e entry) risk(tool string) func(agent.Call) string {
	if !e.listed(e.Confirm, tool) {
		return nil
	}
	return func(call agent.Call) string {
		return fmt.Sprintf("call the tool %q of the server %q with %s", safe(tool), e.Name, encode(json.RawMessage(call.Args)))
	}
}

func (e entry) listed(patterns []string, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return e.matches(pattern, tool) })
}

// matches takes the server's name for a tool or peep's, in any letter case.
func (e entry) matches(pattern, name string) bool {
	return tool.Matches(pattern, name) || tool.Matches(pattern, safe(name)) || tool.Matches(pattern, e.prefix()+safe(name))
}

var unsafe = lazy.Regexp(`[^A-Za-z0-9_-]`)

func safe(name string) string { return unsafe().ReplaceAllString(name, "_") }

func (e entry) prefix() string { return "mcp_" + safe(e.Name) + "_" }

// toolName ends a name with a checksum if it is too long or could be another
// tool's. So a name means the same tool whichever servers are up.
func (s *server) toolName(tool string, siblings []listing) string {
	name := s.prefix() + safe(tool)
	twin := func(l listing) bool { return l.Name != tool && safe(l.Name) == safe(tool) }
	claims := func(e entry) bool { return len(e.prefix()) > len(s.prefix()) && strings.HasPrefix(name, e.prefix()) }
	if len(name) > maxName || safe(tool) != tool && slices.ContainsFunc(siblings, twin) || slices.ContainsFunc(s.config.Servers, claims) {
		return fmt.Sprintf("%.*s_%08x", maxName-9, name, crc32.ChecksumIEEE([]byte(s.Name+"/"+tool)))
	}
	return name
}
