package tools_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
)

const threeDays = `{"timezone":"Europe/Paris",
	"current":{"time":"2030-06-14T14:15","interval":900,"weather_code":2,"temperature_2m":17.5,"apparent_temperature":-0.3,"wind_speed_10m":11.2},
	"daily":{"time":["2030-06-14","2030-06-15","2030-06-16"],"weather_code":[61,0,null],
		"temperature_2m_min":[9.4,-2.6,null],"temperature_2m_max":[19,21,null],"precipitation_probability_max":[80,null],
		"sunrise":["2030-06-14T05:46","2030-06-15T00:00"],"sunset":["2030-06-14T21:55","2030-06-16T00:00"]}}`

// openMeteo knows one town, and checks a forecast's place, days and units against want.
func openMeteo(t *testing.T, want, answer string, edits ...func(*agent.Device)) *bench {
	url := serve(t, "127.0.0.1", func(w http.ResponseWriter, r *http.Request) {
		switch q := r.URL.Query(); {
		case r.URL.Path == "/forecast":
			rig.Equal(t, strings.Join([]string{
				q.Get("latitude"), q.Get("longitude"), q.Get("timezone"), q.Get("forecast_days"), q.Get("temperature_unit"), q.Get("wind_speed_unit"),
			}, " "), want)
			_, _ = io.WriteString(w, answer)
		case q.Get("name") == "Paris, Texas" && q.Get("language") == "en":
			_, _ = io.WriteString(w, `{"results":[{"name":"Paris","latitude":33.66094,"longitude":-95.55551,"admin1":"Texas","country":"United States"}]}`)
		case q.Get("name") == "Outage":
			w.WriteHeader(http.StatusBadGateway)
		default:
			_, _ = io.WriteString(w, `{"generationtime_ms":0.5}`)
		}
	})
	return newBench(t, tools.Weather(), fmt.Sprintf("url: %q, geocoder: {url: %q}", url+"/forecast", url+"/search"), edits...)
}

func TestWeatherHere(t *testing.T) {
	b := openMeteo(t, "48.860 2.350 auto 3 celsius kmh", threeDays, func(d *agent.Device) { d.Location = []float64{48.86, 2.35} })
	for _, a := range []args{{}, {"place": "Here"}} {
		b.want(a, `Here
Now 14:15: partly cloudy, 18°C, feels like 0°C, wind 11 km/h
Today, Friday 14 Jun: light rain, low 9°C, high 19°C, 80% chance of precipitation, sunrise 05:46, sunset 21:55
Tomorrow, Saturday 15 Jun: clear, low -3°C, high 21°C
Sunday 16 Jun: unknown`)
	}
}

func TestWeatherElsewhere(t *testing.T) {
	b := openMeteo(t, "33.661 -95.556 auto 16 fahrenheit mph", threeDays, func(d *agent.Device) { d.Units = "imperial" })
	lines := strings.Split(b.do(args{"place": "Paris, Texas", "days": 30}), "\n")
	rig.Equal(t, lines[:2], []string{"Paris, Texas, United States", "Now 14:15: partly cloudy, 18°F, feels like 0°F, wind 11 mph"})
}

func TestWeatherFailures(t *testing.T) {
	b := openMeteo(t, "33.661 -95.556 auto 3 celsius kmh", "{}")
	b.fails(args{}, "set location")
	b.fails(args{"place": "Atlantis"}, `no place is called "Atlantis"`)
	b.fails(args{"place": "Outage"}, "weather.geocoder server", "HTTP 502")
	b.fails(args{"place": "Paris, Texas"}, "no forecast")
	newBench(t, tools.Weather(), "url: nas").disabled("weather.url")
}
