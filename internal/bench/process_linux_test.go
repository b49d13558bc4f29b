package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

// A process is an agent that has been left running.
type process struct {
	*agent
	pid   int
	log   *rig.Output
	stop  func() error
	ready time.Duration
}

func (a *agent) start(b *testing.B, args ...string) *process {
	cmd := a.command(args...)
	_, err := cmd.StdinPipe() // stays open, as a terminal would
	rig.Check(b, err)
	began := time.Now()
	log, stop := rig.Start(b, cmd)
	log.Expect(b, a.ready)
	return &process{a, cmd.Process.Pid, log, stop, time.Since(began)}
}

// sum adds up the number that pattern finds in each of the process's files that match glob.
func (p *process) sum(b *testing.B, glob, pattern string) (total float64) {
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/%s", p.pid, glob))
	rig.Check(b, err)
	number, found := regexp.MustCompile(pattern), false
	for _, path := range paths {
		text, _ := os.ReadFile(path) // a thread may have ended
		if match := number.FindSubmatch(text); match != nil {
			n, err := strconv.ParseFloat(string(match[1]), 64)
			rig.Check(b, err)
			total, found = total+n, true
		}
	}
	if !found {
		b.Fatalf("%s has ended, or its %s lacks %s:\n%s", p.name, glob, pattern, p.log)
	}
	return total
}

func (p *process) mib(b *testing.B, field string) float64 {
	return p.sum(b, "status", field+`:\s+(\d+) kB`) / 1024
}

func (p *process) wakeUps(b *testing.B) float64 {
	return p.sum(b, "task/*/status", `\nvoluntary_ctxt_switches:\s+(\d+)`)
}

func (p *process) cpuMillis(b *testing.B) float64 {
	return p.sum(b, "task/*/schedstat", `^(\d+)`) / 1e6
}

// rest is what a process did in a minute of being left alone.
type rest struct {
	rss, anon         float64 // the most, in MiB
	wakeUps, restless float64 // restless counts the seconds that had a wake-up
	cpuMillis         float64
	written           float64 // files in its home
}

const settle = 5 * time.Second

// watch leaves the processes alone, all in the same minute.
func watch(b *testing.B, processes ...*process) []rest {
	time.Sleep(settle)
	rests := make([]rest, len(processes))
	woken, before := make([]float64, len(processes)), make([]map[string]file, len(processes))
	for i, p := range processes {
		woken[i], before[i], rests[i].cpuMillis = p.wakeUps(b), files(b, p.home), -p.cpuMillis(b)
	}
	seconds := time.Tick(time.Second)
	for range 60 {
		<-seconds
		for i, p := range processes {
			r, now := &rests[i], p.wakeUps(b)
			r.rss, r.anon = max(r.rss, p.mib(b, "VmRSS")), max(r.anon, p.mib(b, "RssAnon"))
			if now > woken[i] {
				r.wakeUps += now - woken[i]
				r.restless++
			}
			woken[i] = now
		}
	}
	for i, p := range processes {
		rests[i].cpuMillis += p.cpuMillis(b)
		for path, now := range files(b, p.home) {
			if now != before[i][path] {
				rests[i].written++
				b.Logf("%s wrote %s while idle", p.name, path)
			}
		}
	}
	return rests
}
