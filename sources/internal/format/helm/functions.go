package helm

import (
	"maps"
	"strings"
	"text/template"
	"time"
)

// functions returns the template functions that replace Helm's.
func (t *trial) functions() template.FuncMap {
	functions := template.FuncMap{}
	if len(t.prefixes) > 0 {
		functions = t.watchedFunctions()
	}
	maps.Copy(functions, t.chanceFunctions())
	functions["deepCopy"], functions["mustDeepCopy"] = deepCopy, deepCopy
	return functions
}

// chanceFunctions makes what is random or timed repeatable. It has two outcomes,
// so that whatever it reaches can be told and made unknown.
func (t *trial) chanceFunctions() template.FuncMap {
	outcome := func() int {
		if t.choose(chance, false, true) == true {
			return 1
		}
		return 0
	}
	repeat := func(characters string) func(int) string {
		return func(count int) string { return strings.Repeat(string(characters[outcome()]), count) }
	}
	secret := func(...any) string { return repeat("ab")(32) }
	type certificate struct{ Cert, Key string }
	issue := func(...any) certificate { return certificate{secret(), secret()} }

	functions := template.FuncMap{
		"randAlpha": repeat("ab"), "randAlphaNum": repeat("ab"), "randAscii": repeat("ab"), "randNumeric": repeat("12"),
		"randBytes": func(count int) string { return repeat("ab")((count + 2) / 3 * 4) },
		"randInt":   func(low, high int) int { return []int{low, high - 1}[outcome()] },
		"shuffle":   func(text string) string { return repeat("ab")(len(text)) },
		"uuidv4": func() string {
			return strings.ReplaceAll("xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx", "x", repeat("ab")(1))
		},
		"now": func() time.Time {
			return []time.Time{time.Date(1999, 1, 1, 1, 1, 1, 1, time.UTC), time.Date(2112, 12, 22, 22, 22, 22, 22, time.UTC)}[outcome()]
		},
	}
	// These are also slow, and no placement depends on their being real.
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES", "ago"} {
		functions[name] = secret
	}
	for _, name := range []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "buildCustomCert",
	} {
		functions[name] = issue
	}
	return functions
}
