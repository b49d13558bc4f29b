package config

import (
	"fmt"
	"reflect"
	"strings"

	"example.com/peep/internal/contain"
)

// Sections gathers what the plugins' Config methods point to, for [Load] with the same top.
func Sections[P interface{ Name() string }](top any, plugins []P) (map[string]any, error) {
	if err := contain.Unique(plugins); err != nil {
		return nil, err
	}
	sections, owners := map[string]any{}, map[string]string{}
	for key := range fieldsOf(reflect.ValueOf(top).Elem()) {
		owners[key] = "peep itself"
	}
	for _, p := range plugins {
		c, ok := any(p).(interface{ Config() any })
		if !ok {
			continue
		}
		key := strings.ToLower(p.Name())
		if first, taken := owners[key]; taken {
			return nil, fmt.Errorf("the config section %q is wanted by %s and by the plugin %s: rename the plugin or leave it out of the build", key, first, p.Name())
		}
		if err := contain.Call(p.Name(), func() error { sections[key] = c.Config(); return nil }); err != nil {
			return nil, err
		}
		if v := reflect.ValueOf(sections[key]); v.Kind() != reflect.Pointer || v.IsNil() {
			return nil, fmt.Errorf("the Config of the plugin %s gives a %T: return a pointer to its settings", p.Name(), sections[key])
		}
		owners[key] = "the plugin " + p.Name()
	}
	return sections, nil
}
