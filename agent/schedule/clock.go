package schedule

import "time"

// moment is a point in time by both clocks.
type moment struct {
	Wall time.Time     `json:"wall"`
	Boot string        `json:"boot"`
	Up   time.Duration `json:"up"`

	age time.Duration // of this process
}

func (p *plugin) now() moment {
	boot, up := p.clock.Uptime()
	return moment{p.host.Now().Round(0), boot, up, up - p.born} // without Go's monotonic reading, which would hide a step
}

func (m moment) add(d time.Duration) moment {
	return moment{m.Wall.Add(d), m.Boot, m.Up + d, m.age + d}
}
