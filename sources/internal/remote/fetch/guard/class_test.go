package guard

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// Nothing in this file dials or resolves.

func TestClassify(t *testing.T) {
	for want, addresses := range map[Class]string{
		Public: "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101",
		Private: `127.0.0.1 127.255.0.1 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 ::1 fc00::1 fd12::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 fd12::1%eth0`,
		Reserved: `0.0.0.0 0.1.2.3 169.254.169.254 169.254.170.2 100.100.100.200 168.63.129.16 192.0.0.192 192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: fe80::1 fe80::1%eth0 fec0::1 ff02::1 fd00:ec2::254 fd00:ec2::23 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 64:ff9b:1::1
			::127.0.0.1 2002:7f00:1:: 2001::1 2001:db8::1 100::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := Classify(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s has the class %d, want %d", address, got, want)
			}
		}
	}
	if Classify(netip.Addr{}) != Reserved {
		t.Error("the zero address is not reserved")
	}
}

func TestAdmit(t *testing.T) {
	g, err := New([]string{"Git.Example", "charts.example:8080", "::1", "169.254.169.254"})
	if err != nil {
		t.Fatal(err)
	}
	const admitted, never = "admitted", ""
	for address, want := range map[string]string{
		"https://other.example/x":       admitted,
		"http://git.example:81/x":       admitted,
		"ssh://git@GIT.example/x":       admitted,
		"http://charts.example:8080":    admitted,
		"http://[::1]:9":                admitted,
		"http://charts.example":         "charts.example",
		"http://git.example.org":        "git.example.org",
		"http://git.example@a.example":  "a.example",
		"ssh://other.example:2222/x":    "other.example:2222",
		"https://10.0.0.1":              "10.0.0.1",
		"https://[::ffff:10.0.0.1]:444": "[::ffff:10.0.0.1]:444",
		"http://169.254.169.254":        never,
		"file:///etc":                   never,
		"file://git.example/etc":        never,
		"git://git.example/x":           never,
		"/etc":                          never,
	} {
		u, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if got := hostToAllow(g.Admit(u), admitted); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestMalformedHosts(t *testing.T) {
	for _, host := range []string{"", "https://a.example", "a.example/x", "u@a.example", "*.example", "a.example:x", "a.example:", ":80", "a,b", "-oX"} {
		if _, err := New([]string{host}); err == nil {
			t.Errorf("%q was accepted", host)
		}
	}
}
