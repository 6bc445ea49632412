package policy

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./][\w./=:@,+-]*$`)

// ShellWord quotes a name or a path, so that it stays one word in a command that a finding suggests.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
