package filetext

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Nothing marks a password in a manifest or a values file, so these go by what a value is called.
// Every line of an input that a report shows, as a snippet or in a diff, has passed [Source.HoldsSecret].

const secretName = `(?:passw|passphrase|pwd|[_.-]pass\b|secret|token|credential|(?:api|access|private|license|signing|encryption).?key|[_.-]dsn\b)[\w.-]*`

// secretWords has a part of each match of the patterns that [setsSecret] tries. Most lines have none, and are spared those.
var secretWords = []string{"pass", "pwd", "secret", "token", "credential", "key", "dsn", "://", "bearer", "authorization"}

var (
	// secretSetting finds `db_password = "x"`, `token: x` and `--password=x`, and gives the name and the value.
	secretSetting = lazy.Regexp(`(?i)(` + secretName + `)["']?\s*[:=]\s*["']?([^\s"',}]*)`)
	// secretArgument finds `--password x`, also as items of a list.
	secretArgument = lazy.Regexp(`(?i)(?:^|[\s"'\[,])--?[\w-]*?(` + secretName + `)["']?[\s,]+["']?([^\s"',\]]*)`)
	// secretVariable finds the name of an environment variable or a Helm setting, whose value is beside it.
	secretVariable = lazy.Regexp(`(?i)\b(?:name|key)"?\s*[:=]\s*["']?[\w.-]*?` + secretName)
	valueField     = lazy.Regexp(`(?i)\bvalue"?\s*[:=]`)
	secretObject   = lazy.Regexp(`"?kind"?\s*:\s*"?Secret\b.*\b(?:data|stringData)\b|\b(?:data|stringData)\b.*kind"?\s*:\s*"?Secret\b`)
	// urlLogin finds a password in a URL, and a token in the place of its user.
	urlLogin = lazy.Regexp(`://[^/\s@]*:[^/\s@]*@|https?://[^/\s@]+@|(?i:\b(?:bearer|authorization:\s*\w+)\s+\S{8})`)

	// refersToSecret is the end of a name such as secretName or secretKeyRef, whose value only says where a secret is.
	refersToSecret = lazy.Regexp(`(?i)(?:name|namespace|ref|path|file|arn|class|seconds)s?$`)
	// harmlessValue is empty, a switch, a reference, or the start of a list or map whose members are judged by themselves.
	harmlessValue = lazy.Regexp(`(?i)^(?:$|(?:true|false|null|~|\\|[|>][-+\d]*)$|[{\[#]|<<|--|\$[({]|(?:var|local|module|data)\.)`)
	// opensValue is a line whose value is on the lines below it.
	opensValue = lazy.Regexp(`[:=]\s*(?:[|>][-+\d]*|<<-?\w+|\[)?\s*$`)
	hasKey     = lazy.Regexp(`^[\s-]*["']?[\w./-]+["']?\s*(?::(?:\s|$)|=\s)`)
	// freeData opens or holds what may be anything, under any name.
	freeData = lazy.Regexp(`(?i)\b(?:value|data|stringData|binaryData|args|command|env)"?\s*[:=]`)
)

// mostLinesUp bounds the search for the key that a line belongs to.
const mostLinesUp = 200

// HoldsSecret reports whether a line is known to hold a secret, or holds a value that is named like one.
func (s *Source) HoldsSecret(number int) bool {
	if s.isHidden(number) {
		return true
	}
	line := s.Line(number)
	if setsSecret(line) || s.isSecretValue(number) {
		return true
	}
	// An argument follows its flag as the next item of a list, or after a backslash.
	flag := bytes.TrimRight(s.Line(number-1), " \t\\")
	item := bytes.TrimPrefix(bytes.TrimSpace(line), []byte("- "))
	if !hasKey().Match(line) && namesValue(secretArgument(), slices.Concat(flag, []byte(" "), item)) && !setsSecret(flag) {
		return true
	}
	return s.continuesSecret(number)
}

// MayHoldSecret is [Source.HoldsSecret], and is true too of the lines that hold arguments, variables
// and data of any name. It is for lines that a report can do without.
func (s *Source) MayHoldSecret(number int) bool {
	if s.HoldsSecret(number) {
		return true
	}
	for ; number > 0; number = s.parent(number) {
		if freeData().Match(s.Line(number)) {
			return true
		}
	}
	return false
}

func setsSecret(line []byte) bool {
	lower := bytes.ToLower(line)
	if !slices.ContainsFunc(secretWords, func(word string) bool { return bytes.Contains(lower, []byte(word)) }) {
		return false
	}
	return namesValue(secretSetting(), line) || namesValue(secretArgument(), line) || urlLogin().Match(line) || secretObject().Match(line)
}

// namesValue reports whether a pattern, which gives a name and a value, finds a value that may be a secret.
func namesValue(pattern *regexp.Regexp, line []byte) bool {
	return slices.ContainsFunc(pattern.FindAllSubmatch(line, -1), func(match [][]byte) bool {
		return !refersToSecret().Match(match[1]) && !harmlessValue().Match(match[2])
	})
}

// isSecretValue reports whether a line has the field "value" of an entry that is named like a secret.
func (s *Source) isSecretValue(number int) bool {
	line := s.Line(number)
	if !valueField().Match(line) {
		return false
	}
	startsEntry := func(line []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(line), []byte("- ")) }
	above, below := s.Line(number-1), s.Line(number+1)
	return secretVariable().Match(line) ||
		!startsEntry(line) && secretVariable().Match(above) ||
		!startsEntry(below) && secretVariable().Match(below)
}

// continuesSecret reports whether a line is in the block scalar, heredoc or list of a secret.
func (s *Source) continuesSecret(number int) bool {
	isMember := hasKey().Match(s.Line(number))
	for parent := s.parent(number); parent > 0; parent = s.parent(parent) {
		opening := bytes.TrimSpace(s.Line(parent))
		isMap := isMember && bytes.HasSuffix(opening, []byte(":"))
		if opensValue().Match(opening) && !isMap {
			withValue := opensValue().ReplaceAll(opening, []byte("= x"))
			if namesValue(secretSetting(), withValue) || s.isSecretValue(parent) {
				return true
			}
		}
		isMember = true
	}
	return false
}

// parent returns the nearest line above that holds a line by its indentation, or 0.
func (s *Source) parent(number int) int {
	// YAML lets a list stand at the depth of its key, so an item counts as a little deeper.
	depth := func(line []byte) int {
		code := bytes.TrimLeft(line, " \t")
		if bytes.HasPrefix(code, []byte("- ")) {
			return len(line) - len(code) + 1
		}
		return len(line) - len(code)
	}
	own := depth(s.Line(number))
	for above := number - 1; own > 0 && above > max(number-mostLinesUp, 0); above-- {
		if line := s.Line(above); isCode(string(line)) && depth(line) < own {
			return above
		}
	}
	return 0
}

// SetsSecret reports whether a text such as "db.password=x" gives a value that may be a secret.
func SetsSecret(text string) bool { return setsSecret([]byte(text)) }

// IsSecret reports whether a variable is named like a secret, and has a value that may be one.
func IsSecret(name, value string) bool {
	const enough = 8 // to tell a switch or a reference
	return namesValue(secretSetting(), []byte("_"+name+"="+value[:min(len(value), enough)]))
}
