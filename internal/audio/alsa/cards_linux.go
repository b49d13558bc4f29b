package alsa

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/order"
)

const devices = "/dev/snd"

// Cards lists the sound cards by index.
func Cards() ([]Card, error) {
	nodes, err := os.ReadDir(devices)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, explain(devices, err)
	}
	var cards []Card
	for _, node := range nodes {
		var index int
		if _, err := fmt.Sscanf(node.Name(), "controlC%d", &index); err != nil {
			continue
		}
		card, err := readCard(index, nodes)
		if gone(err) {
			continue
		}
		if err != nil {
			return nil, explain(fmt.Sprint("alsa:", index), err)
		}
		cards = append(cards, card)
	}
	order.By(cards, func(a, b Card) int { return cmp.Compare(a.Index, b.Index) })
	return cards, nil
}

func readCard(index int, nodes []fs.DirEntry) (Card, error) {
	f, err := os.Open(fmt.Sprintf("%s/controlC%d", devices, index))
	if err != nil {
		return Card{}, err
	}
	defer f.Close()
	var info cardInfo
	if err := ioctl(f, ioctlCardInfo, unsafe.Pointer(&info)); err != nil {
		return Card{}, err
	}
	card := Card{Index: index, ID: unix.ByteSliceToString(info.id[:]), Name: unix.ByteSliceToString(info.name[:])}
	card.Driver = unix.ByteSliceToString(info.driver[:])
	for _, node := range nodes {
		var of, device int
		var letter rune
		if _, err := fmt.Sscanf(node.Name(), "pcmC%dD%d%c", &of, &device, &letter); err != nil || of != index {
			continue
		}
		if letter == 'c' {
			card.Capture = append(card.Capture, device)
		} else {
			card.Playback = append(card.Playback, device)
		}
	}
	slices.Sort(card.Capture)
	slices.Sort(card.Playback)
	return card, nil
}

// find opens a device of the card with the given id or index, or else of the first that works.
func find(id string, device int, want preference) (*pcm, error) {
	cards, err := Cards()
	if err != nil {
		return nil, err
	}
	if id == "" {
		return openFirst(cards, want)
	}
	i := slices.IndexFunc(cards, func(c Card) bool { return strings.EqualFold(c.ID, id) || strconv.Itoa(c.Index) == id })
	if i < 0 {
		return nil, fmt.Errorf("%w called %q: plug it in, or choose from `peep audio devices`", ErrNoCard, id)
	}
	numbers := want.devices(cards[i])
	switch {
	case len(numbers) == 0:
		return nil, fmt.Errorf("alsa:%s has no %s: choose another card from `peep audio devices`", id, want.role())
	case device == FirstDevice:
		device = numbers[0]
	case !slices.Contains(numbers, device):
		return nil, fmt.Errorf("alsa:%s has no %s on device %d: choose from %v", id, want.role(), device, numbers)
	}
	return open(cards[i], device, want)
}

// openFirst passes over cards that cannot do the job, such as a Pi's HDMI
// ports. A busy card can, so that is an error rather than a silent change of card.
func openFirst(cards []Card, want preference) (*pcm, error) {
	var first error
	for _, card := range cards {
		if numbers := want.devices(card); len(numbers) > 0 {
			p, err := open(card, numbers[0], want)
			if err == nil || errors.Is(err, syscall.EBUSY) {
				return p, err
			}
			first = cmp.Or(first, err)
		}
	}
	if first != nil {
		return nil, fmt.Errorf("%w with a working %s: %w", ErrNoCard, want.role(), first)
	}
	return nil, fmt.Errorf("%w with a %s: plug one in", ErrNoCard, want.role())
}

func gone(err error) bool {
	return errors.Is(err, syscall.ENODEV) || errors.Is(err, fs.ErrNotExist)
}

// explain says what the kernel's answer means for the named device, and what to do.
func explain(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	switch {
	case errors.Is(err, os.ErrClosed):
		return fmt.Errorf("%s: %w", name, err)
	case errors.Is(err, syscall.EBUSY):
		return fmt.Errorf("%s: %w: stop the program that holds it, or share it through PipeWire with `make desktop`", name, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w: add this user to the audio group and log in again", name, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("%s moved no sound for %v (%w): check its cable or overlay", name, stallLimit, err)
	case gone(err):
		return fmt.Errorf("%s is unplugged (%w): plug it in again", name, err)
	}
	return fmt.Errorf("%s: %w: see dmesg, or choose another card from `peep audio devices`", name, err)
}
