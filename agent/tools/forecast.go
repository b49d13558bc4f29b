package tools

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	currentFields = "weather_code,temperature_2m,apparent_temperature,wind_speed_10m"
	dailyFields   = "weather_code,temperature_2m_min,temperature_2m_max,precipitation_probability_max,sunrise,sunset"
)

// forecast is Open-Meteo's answer. Its times are those of the place, and any value may be null.
type forecast struct {
	Current struct {
		Time        string
		Code        *int     `json:"weather_code"`
		Temperature *float64 `json:"temperature_2m"`
		Feels       *float64 `json:"apparent_temperature"`
		Wind        *float64 `json:"wind_speed_10m"`
	}
	Daily struct {
		Time, Sunrise, Sunset []string

		Code []*int     `json:"weather_code"`
		Low  []*float64 `json:"temperature_2m_min"`
		High []*float64 `json:"temperature_2m_max"`
		Wet  []*float64 `json:"precipitation_probability_max"`
	}
}

type units struct {
	temperature, wind string // as asked for
	degrees, speed    string // as shown
}

var (
	metric   = units{"celsius", "kmh", "°C", " km/h"}
	imperial = units{"fahrenheit", "mph", "°F", " mph"}
)

func (f forecast) describe(u units) string {
	now, d := f.Current, f.Daily
	lines := []string{line(strings.TrimSpace("Now "+timeOfDay(now.Time)), sky(now.Code),
		figure("", now.Temperature, u.degrees), figure("feels like ", now.Feels, u.degrees), figure("wind ", now.Wind, u.speed))}
	for i, date := range d.Time[:min(len(d.Time), maxDays)] {
		day, err := time.Parse(time.DateOnly, date)
		if err != nil {
			continue
		}
		name, sun := day.Format("Monday 2 Jan"), ""
		if i < 2 {
			name = []string{"Today, ", "Tomorrow, "}[i] + name
			if rise, set := timeOfDay(at(d.Sunrise, i)), timeOfDay(at(d.Sunset, i)); rise != set { // equal in a polar day or night
				sun = "sunrise " + rise + ", sunset " + set
			}
		}
		lines = append(lines, line(name, sky(at(d.Code, i)), figure("low ", at(d.Low, i), u.degrees),
			figure("high ", at(d.High, i), u.degrees), figure("", at(d.Wet, i), "% chance of precipitation"), sun))
	}
	return strings.Join(lines, "\n")
}

func line(name string, parts ...string) string {
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return name + ": unknown"
	}
	return name + ": " + strings.Join(parts, ", ")
}

func at[T any](column []T, i int) (value T) {
	if i < len(column) {
		return column[i]
	}
	return value
}

func figure(before string, value *float64, after string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("%s%d%s", before, int(math.Round(*value)), after)
}

func timeOfDay(stamp string) string {
	t, err := time.Parse("2006-01-02T15:04", stamp)
	if err != nil {
		return ""
	}
	return t.Format("15:04")
}

// sky puts a WMO weather code in words.
func sky(code *int) string {
	if code == nil {
		return ""
	}
	return map[int]string{
		0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog",
		51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle", 57: "heavy freezing drizzle",
		61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "heavy freezing rain",
		71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
		80: "light showers", 81: "showers", 82: "violent showers", 85: "snow showers", 86: "heavy snow showers",
		95: "thunderstorm", 96: "thunderstorm with hail", 99: "thunderstorm with heavy hail",
	}[*code]
}
