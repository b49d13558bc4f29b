package zigbee

import (
	"encoding/json"
	"fmt"
	"strings"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/internal/home"
)

type group struct {
	ID      int
	Name    string `json:"friendly_name"`
	Scenes  []scene
	Members []struct {
		Address  string `json:"ieee_address"`
		Endpoint int
	}
}

func (z *bridge) onGroups(m bus.Message) {
	var list []group
	problem := home.Problem{Source: z.Source, What: m.Topic}
	err := json.Unmarshal(m.Payload, &list)
	if err != nil && len(m.Payload) > 0 {
		problem.Why = fmt.Sprintf("the list is malformed (%v)", err)
	}
	z.bus.House.Complain(m.Topic, problem)
	if problem.Why == "" || list != nil {
		z.groupList = list
		z.makeGroups()
	}
}

// makeGroups gives each group the kind of its first member, and all that those of that kind can be told.
func (z *bridge) makeGroups() {
	r := z.read("groups", z.groups)
	for _, g := range z.groupList {
		if g.Name == "default_bind_group" {
			continue
		}
		d := home.Device{ID: fmt.Sprint("zigbee:", z.base, "/group/", g.ID), Hardware: fmt.Sprint("group ", g.ID)}
		all := &part{}
		for _, member := range g.Members {
			n := z.devices[deviceID(member.Address)]
			for _, i := range n.partsAt(member.Endpoint) {
				d.Members = append(d.Members, n.ids[i])
				all.absorb(n.model.parts[i])
			}
		}
		if len(all.points) == 0 { // people keep empty groups as flags, such as "At home"
			all.kind = "group"
			all.addBinary(expose{Property: "state", Access: published | settable, On: "ON", Off: "OFF"}, home.Toggle(home.On))
		}
		all.finish("")
		r.add(g.Name, &model{parts: []*part{all}}, d, g.Scenes)
	}
	z.groups = r.finish(true)
}

// partsAt finds the parts on a numbered endpoint. The list does not say which has what name, so in doubt it is all.
func (n *node) partsAt(endpoint int) (found []int) {
	if n == nil {
		return nil
	}
	for i, p := range n.model.parts {
		if strings.TrimPrefix(p.endpoint, "l") == fmt.Sprint(endpoint) {
			return []int{i}
		}
		found = append(found, i)
	}
	return found
}

func (p *part) absorb(member *part) {
	for _, q := range member.points {
		if !q.Settable || q.Diagnostic || p.has(q.Name) {
			continue
		}
		if p.kind == "" || p.kind == home.Switch && member.kind == home.Light {
			p.kind = member.kind
		}
		q.property, q.gettable = q.base, false
		p.points = append(p.points, q)
	}
}
