package card

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// hook is a bootcmd. A runcmd would get one try, which a power cut can take, and comes after multi-user.target, which
// never comes on a system that is asking for its first user. After cloud-config the network, host name and zone are set.
const hook = "systemd-run --no-block --unit=peep-first-boot --property=After=cloud-config.service" +
	" --property=ConditionPathExists=/boot/firmware/" + scriptFile + " /bin/sh /boot/firmware/" + scriptFile

func (c *Card) setUserData(sshKeys string) error {
	const header = "#cloud-config"
	first, body, _ := strings.Cut(strings.TrimLeft(c.text(userFile), " \n"), "\n")
	if first = strings.TrimSpace(first); first != "" && !strings.EqualFold(first, header) {
		return fmt.Errorf("the card's user-data starts with %.30q, and only a %s can be merged: write the card again with Imager", first, header)
	}
	keys, err := publicKeys(sshKeys)
	if err != nil {
		return err
	}
	d := parse(userFile, "\n"+body) // so that errors name the right line
	d.add(d.root, "bootcmd", words(hook))
	hasUser := find(d.root, "user") != nil || find(d.root, "users") != nil
	if len(keys) > 0 {
		if !hasUser { // as Imager makes one, but that with no password sudo cannot ask for one
			user := d.at(d.root, "user", yaml.MappingNode)
			d.put(user, "name", quoted("pi"))
			d.put(user, "shell", quoted("/bin/bash"))
			d.put(user, "sudo", quoted("ALL=(ALL) NOPASSWD:ALL"))
		}
		for _, key := range keys {
			d.add(keyHolder(d.root), "ssh_authorized_keys", quoted(key))
		}
		d.add(d.root, "runcmd", words("systemctl enable --now ssh"))
	} else if !hasUser {
		c.note("the card sets up no user, so nobody can log in to pair a phone: make one in Imager, or add SSH_KEY=FILE.pub or --ssh-key")
	}
	text, err := d.text()
	c.set(userFile, header+"\n"+text)
	return err
}

// keyHolder is the mapping whose SSH keys let the card's user in. Those at the top go only to the default user,
// and a list of users, as the first releases of Imager 2 write, does away with that one unless it names it.
func keyHolder(root *yaml.Node) *yaml.Node {
	users := find(root, "users")
	if users == nil || users.Kind != yaml.SequenceNode || find(root, "user") != nil {
		return root
	}
	for _, user := range users.Content {
		if user.Value == "default" {
			return root
		}
	}
	for _, user := range users.Content {
		if user.Kind == yaml.MappingNode {
			return user
		}
	}
	return root
}

func publicKeys(text string) (keys []string, _ error) {
	key := regexp.MustCompile(`^(ssh|ecdsa|sk)-\S+ AAAA\S+( \PC*)?$`)
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); key.MatchString(line) {
			keys = append(keys, line)
		} else if line != "" && line[0] != '#' {
			return nil, errors.New("the SSH key is not a public one: give the file whose name ends in .pub")
		}
	}
	return keys, nil
}
