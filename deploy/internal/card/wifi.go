package card

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// setCountry writes it where Imager does, on the kernel's command line. With none given, it finds the card's.
func (c *Card) setCountry(country string) error {
	const key = "cfg80211.ieee80211_regdom="
	code, line := regexp.MustCompile(`^[A-Z]{2}$`), strings.Fields(c.text(cmdlineFile))
	isKey := func(word string) bool { return strings.HasPrefix(word, key) }
	if country == "" {
		if i := slices.IndexFunc(line, isKey); i >= 0 {
			c.country = code.FindString(strings.ToUpper(line[i][len(key):]))
		}
		return nil
	}
	if c.country = code.FindString(strings.ToUpper(strings.TrimSpace(country))); c.country == "" {
		return fmt.Errorf("the Wi-Fi country %.20q is not a code of two letters, such as GB, US or FR", country)
	} else if c.country == "UK" {
		return errors.New("the Wi-Fi country UK is called GB")
	}
	c.set(cmdlineFile, strings.Join(append(slices.DeleteFunc(line, isKey), key+c.country), " ")+"\n")
	return nil
}

// setWiFi adds a network to those that the card knows, and gives them the country.
func (c *Card) setWiFi(s Settings) error {
	d := parse(networkFile, c.text(networkFile))
	network := cmp.Or(find(d.root, "network"), d.root)
	switch {
	case d.err != nil:
		_, err := d.text()
		return err
	case s.WiFi == "" && find(network, "wifis") == nil:
		c.note("the card knows no Wi-Fi network, so the board will need a cable: or add WIFI=NAME or --wifi")
		return nil
	case s.WiFi == "" && s.Country == "":
		return nil
	}

	if len(network.Content) == 0 { // this file takes the place of the default, which has the cable
		network = d.at(d.root, "network", yaml.MappingNode)
		d.put(network, "version", plain("2"))
		d.dhcp(d.at(d.at(network, "ethernets", yaml.MappingNode), "eth0", yaml.MappingNode))
	}
	if version := find(network, "version"); version == nil || version.Value != "2" {
		d.err = cmp.Or(d.err, errors.New("it is not of version 2"))
	}
	radios, first := d.at(network, "wifis", yaml.MappingNode), "wlan0"
	for i := len(radios.Content) - 2; i >= 0; i -= 2 {
		if radios.Content[i].Value != "renderer" {
			first = radios.Content[i].Value
		}
	}
	radio := d.at(radios, first, yaml.MappingNode)
	if len(radio.Content) == 0 {
		d.dhcp(radio)
	}
	if c.country != "" {
		d.put(radio, "regulatory-domain", quoted(c.country))
	} else if find(radio, "regulatory-domain") == nil && d.err == nil {
		return errors.New("a Pi's Wi-Fi stays off until it has a country: add COUNTRY=GB or --country, with yours")
	}
	if name := s.WiFi; name != "" {
		if err := checkNetwork(name, s.Password); err != nil {
			return err
		}
		known := d.at(radio, "access-points", yaml.MappingNode)
		if find(known, name) == nil {
			known.Content = append(known.Content, quoted(name), new(yaml.Node))
		}
		d.login(d.at(known, name, yaml.MappingNode), s.Password)
	}
	text, err := d.text()
	c.set(networkFile, text)
	return err
}

func checkNetwork(name, password string) error {
	isText := func(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) }
	if len(name) > 32 || !isText(name) {
		return fmt.Errorf("%.40q is not the name of a Wi-Fi network, which is text of at most 32 bytes", name)
	}
	isKey := len(password) == 64 && strings.Trim(password, "0123456789abcdefABCDEF") == ""
	isPhrase := len(password) >= 8 && len(password) <= 63 && isText(password)
	if password != "" && !isKey && !isPhrase {
		return errors.New("the Wi-Fi password must have 8 to 63 characters, or 64 hexadecimal digits, or none for an open network")
	}
	return nil
}

// dhcp sets up an interface that the boot does not wait for.
func (d *document) dhcp(link *yaml.Node) {
	d.put(link, "dhcp4", plain("true"))
	d.put(link, "optional", plain("true"))
}

// login replaces how a network is joined, and keeps the rest, such as that it is hidden.
func (d *document) login(network *yaml.Node, password string) {
	for i := len(network.Content) - 2; i >= 0; i -= 2 {
		if key := network.Content[i].Value; key == "password" || key == "auth" {
			network.Content = slices.Delete(network.Content, i, i+2)
		}
	}
	if password == "" {
		d.put(d.at(network, "auth", yaml.MappingNode), "key-management", plain("none"))
	} else {
		d.put(network, "password", quoted(password))
	}
}
