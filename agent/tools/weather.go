package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/tool"
)

const usualDays, maxDays = 3, 16

// Weather returns the plugin that asks Open-Meteo, which needs no key.
func Weather() agent.Plugin {
	w := &weather{}
	w.config.URL = "https://api.open-meteo.com/v1/forecast"
	w.config.Geocoder.URL = "https://geocoding-api.open-meteo.com/v1/search"
	return w
}

type weather struct {
	kit
	config struct {
		URL      string
		Geocoder struct{ URL string }
	}
}

type weatherArgs struct {
	Place string `help:"town; omit for here"`
	Days  int    `help:"1-16, from today"`
}

// place is a result of the geocoder.
type place struct {
	Name, Admin1, Country string
	Latitude, Longitude   float64
}

func (p place) String() string {
	parts := slices.DeleteFunc([]string{p.Name, p.Admin1, p.Country}, func(part string) bool { return part == "" })
	return brief.Clip(brief.Line(strings.Join(slices.Compact(parts), ", ")), 200)
}

func (*weather) Name() string  { return "weather" }
func (w *weather) Config() any { return &w.config }

func (w *weather) Setup(host *agent.Host) error {
	if !isWebURL(w.config.URL) || !isWebURL(w.config.Geocoder.URL) {
		host.Report(w.Name(), agent.Failed, "weather.url or weather.geocoder.url is no web address: start it with https:// or http://")
		return nil
	}
	w.offer(host, tool.New("weather", "Get the weather now and the forecast.", agent.Household, w.run))
	return nil
}

func (w *weather) run(ctx context.Context, _ agent.Call, a weatherArgs) (string, error) {
	where, err := w.find(ctx, brief.Line(a.Place))
	if err != nil {
		return "", err
	}
	u := metric
	if w.host.Device.Units == "imperial" {
		u = imperial
	}
	server := api{Server: remote.Server{URL: w.config.URL, Section: "weather"}}
	var f forecast
	if err := server.get(ctx, w.host, url.Values{
		"latitude": {fmt.Sprintf("%.3f", where.Latitude)}, "longitude": {fmt.Sprintf("%.3f", where.Longitude)},
		"current": {currentFields}, "daily": {dailyFields}, "timezone": {"auto"},
		"forecast_days":    {strconv.Itoa(min(max(cmp.Or(a.Days, usualDays), 1), maxDays))},
		"temperature_unit": {u.temperature}, "wind_speed_unit": {u.wind},
	}, &f); err != nil {
		return "", err
	}
	if len(f.Daily.Time) == 0 {
		return "", server.failed("sent no forecast", "check weather.url")
	}
	return where.String() + "\n" + f.describe(u), nil
}

func (w *weather) find(ctx context.Context, name string) (place, error) {
	// Small models fill in the argument even so.
	if slices.Contains([]string{"", "here", "home", "current location"}, strings.ToLower(name)) {
		at := w.host.Device.Location
		if len(at) == 0 {
			return place{}, errors.New("peep does not know where it is: name a place, or set location in peep.yaml")
		}
		return place{Name: "Here", Latitude: at[0], Longitude: at[1]}, nil
	}
	language, _, _ := strings.Cut(w.host.Device.Language, "-")
	geocoder := api{Server: remote.Server{URL: w.config.Geocoder.URL, Section: "weather.geocoder"}}
	var found struct{ Results []place }
	if err := geocoder.get(ctx, w.host, url.Values{"name": {brief.Clip(name, 200)}, "count": {"1"}, "language": {language}}, &found); err != nil {
		return place{}, err
	}
	if len(found.Results) == 0 {
		return place{}, fmt.Errorf(`no place is called %.60q: give a town alone, or as "Paris, Texas"`, name)
	}
	return found.Results[0], nil
}
