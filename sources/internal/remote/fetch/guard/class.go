package guard

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// A Class says who may be at an address.
type Class int

// The classes of address.
const (
	Public   Class = iota
	Private        // loopback or a private network, which the user may allow
	Reserved       // link-local, a cloud's metadata service, or no host at all; never dialled
)

type ranges []netip.Prefix

func lazyRanges(list string) func() ranges {
	return sync.OnceValue(func() (parsed ranges) {
		for prefix := range strings.FieldsSeq(list) {
			parsed = append(parsed, netip.MustParsePrefix(prefix))
		}
		return parsed
	})
}

func (r ranges) contain(address netip.Addr) bool {
	return slices.ContainsFunc(r, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

var (
	// The single addresses, and fd00:ec2::, are metadata services within ranges of another class.
	reserved = lazyRanges(`0.0.0.0/8 169.254.0.0/16 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		100.100.100.200/32 168.63.129.16/32 fd00:ec2::/32 fd20:ce::254/128 2001::/23 2001:db8::/32 2002::/16 3fff::/20`)
	private       = lazyRanges(`10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.168.0.0/16 198.18.0.0/15 ::1/128 fc00::/7`)
	globalUnicast = lazyRanges(`0.0.0.0/0 2000::/3`)
	nat64         = lazyRanges(`64:ff9b::/96`)
)

// Classify returns the class of an address. One that stands for an IPv4 address has the class of that.
func Classify(address netip.Addr) Class {
	address = address.WithZone("").Unmap()
	if nat64().contain(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case reserved().contain(address):
		return Reserved
	case private().contain(address):
		return Private
	case globalUnicast().contain(address):
		return Public
	}
	return Reserved
}
