package fetch

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch/guard"
)

// helperSettings returns the options that keep git from asking the user's general credential helpers about a host
// that only the input names. Such a helper may give one token for every host. Those that are set for a URL,
// as by credential.https://git.example.helper, stay, and git matches them as usual.
func (c clone) helperSettings(u *url.URL) []string {
	isRemote := slices.ContainsFunc(c.remoteHosts, func(host string) bool { return strings.EqualFold(host, u.Hostname()) })
	if isRemote || c.guard.Allows(guard.HostPort(u)) {
		return nil
	}
	// An empty value clears the list of helpers, whichever settings made it.
	settings := []string{"-c", "credential.helper="}
	byURL, _ := c.run(nil, "config", "--null", "--get-regexp", `^credential\..+\.helper$`) // it fails if there are none
	for entry := range strings.SplitSeq(byURL, "\x00") {
		if key, helper, found := strings.Cut(entry, "\n"); found {
			settings = append(settings, "-c", key+"="+helper)
		}
	}
	return settings
}

// isPublic reports whether a repository answers a request that has no credentials. git does not tell whether
// it used any, and has many: helpers, extra headers, .netrc, cookies, client certificates and SSH keys.
func (c clone) isPublic(address string) bool {
	written, err := url.Parse(address)
	if err != nil {
		return false
	}
	// An insteadOf that leads elsewhere may hold a token in any part of the URL.
	u, err := c.rewritten(address)
	if err != nil || u.Scheme == "ssh" || !sameOrigin(u, written) || u.Path != written.Path {
		return false
	}
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, refsURL(u).String(), nil)
	if err != nil {
		return false
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Git-Protocol", "version=2") // which spares the server the list of refs
	response, err := c.client(login{}).Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	// A page that asks for a login has another type.
	return response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == "application/x-git-upload-pack-advertisement"
}
