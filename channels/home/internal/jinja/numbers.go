package jinja

import (
	"math"
	"strconv"
	"strings"
)

// calculate fails on what is no number, unless it is given a default, as Home Assistant does.
func (c call) calculate(name string, v any) any {
	if text, ok := v.(string); ok {
		c.spend(len(text))
		v = c.read(name, text)
	}
	n, ok := number(v)
	if name == "is_number" {
		return ok
	}
	if !ok {
		return c.fallback(name)
	}
	switch name {
	case "int":
		return int64(n)
	case "bool":
		return n != 0
	case "abs":
		return arithmetic("*", v, int64(math.Copysign(1, n)))
	case "multiply":
		return arithmetic("*", n, c.arg(1, "", nil))
	case "add":
		return arithmetic("+", n, c.arg(1, "", nil))
	case "bitwise_and":
		return int64(n) & int64(mustNumber(c.arg(1, "", nil)))
	case "round":
		return c.round(n)
	}
	return n
}

// read takes a text for a number, in the ways that a filter allows. It gives nil for any other.
func (c call) read(filter, text string) any {
	switch filter {
	case "int":
		if i, err := strconv.ParseInt(text, int(mustNumber(c.arg(2, "base", 10.0))), 64); err == nil {
			return i
		}
	case "bool":
		switch strings.ToLower(text) {
		case "true", "on", "yes", "enable":
			return true
		case "false", "off", "no", "disable":
			return false
		}
	}
	return numeric(text)
}

// fallback is a filter's default, at the place where Home Assistant takes it.
func (c call) fallback(filter string) any {
	place := 3
	switch filter {
	case "int", "float", "bool":
		place = 1
	case "multiply", "add":
		place = 2
	}
	v := c.arg(place, "default", undefined{})
	if v == (undefined{}) {
		fail("%s got what is no number", filter)
	}
	return v
}

func (c call) round(n float64) any {
	places := min(max(mustNumber(c.arg(1, "precision", 0.0)), 0), 15)
	switch shift := math.Pow(10, places); c.text(c.arg(2, "method", "")) {
	case "floor":
		n = math.Floor(n*shift) / shift
	case "ceil":
		n = math.Ceil(n*shift) / shift
	case "half":
		n = math.RoundToEven(n*2) / 2
	}
	return numeric(strconv.FormatFloat(n, 'f', int(places), 64))
}
