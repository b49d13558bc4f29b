package mdns

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/fanout"
)

// watch subscribes to the kernel's news of interfaces and addresses.
func watch() (io.ReadCloser, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_ROUTE)
	if err != nil {
		return nil, err
	}
	if err := unix.Bind(fd, &unix.SockaddrNetlink{Groups: unix.RTMGRP_LINK | unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR}); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "netlink"), nil
}

// follow signals at once, and then at each piece of news. What it says does not matter, so neither does losing some.
func follow(news io.Reader, changed chan<- struct{}) error {
	for ignored := make([]byte, 16); ; {
		fanout.Nudge(changed)
		if _, err := news.Read(ignored); err != nil && !errors.Is(err, unix.ENOBUFS) {
			return err
		}
	}
}

func scan() (now network, _ error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return now, err
	}
	all, err := addresses()
	if err != nil {
		return now, err
	}
	for _, a := range all {
		now.own = append(now.own, a.Addr())
	}
	for _, i := range interfaces {
		const wanted = net.FlagUp | net.FlagRunning | net.FlagMulticast
		if i.Flags&(wanted|net.FlagLoopback|net.FlagPointToPoint) != wanted {
			continue
		}
		found := iface{index: i.Index, name: i.Name}
		for _, a := range all {
			if a.index != i.Index {
				continue
			}
			found.nets = append(found.nets, a.Prefix)
			if a.lasting && !slices.Contains(found.addrs, a.Addr()) {
				found.addrs = append(found.addrs, a.Addr())
			}
		}
		if found.addrs = publishable(found.addrs); len(found.addrs) > 0 {
			now.interfaces = append(now.interfaces, found)
		}
	}
	return now, nil
}

type address struct {
	netip.Prefix
	index   int
	lasting bool // ready for use, and neither temporary nor on its way out
}

// addresses asks netlink itself, since package net leaves out an address's state.
func addresses() (all []address, _ error) {
	table, err := syscall.NetlinkRIB(unix.RTM_GETADDR, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	for _, m := range messages {
		if m.Header.Type != unix.RTM_NEWADDR {
			continue
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&m)
		if err != nil {
			return nil, err
		}
		var ip netip.Addr
		for _, a := range attributes {
			if a.Attr.Type == unix.IFA_LOCAL || a.Attr.Type == unix.IFA_ADDRESS && !ip.IsValid() { // with both, the second is a peer's
				ip, _ = netip.AddrFromSlice(a.Value)
			}
		}
		bits, flags, index := m.Data[1], m.Data[2], binary.NativeEndian.Uint32(m.Data[4:]) // struct ifaddrmsg
		passing := flags&(unix.IFA_F_TENTATIVE|unix.IFA_F_DADFAILED|unix.IFA_F_DEPRECATED|unix.IFA_F_TEMPORARY) != 0
		if ip.IsValid() {
			all = append(all, address{netip.PrefixFrom(ip, int(bits)), int(index), ip.Is4() || !passing})
		}
	}
	return all, err
}
