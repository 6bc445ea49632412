package filetext

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var (
	ignoreComment = regexp.MustCompile(`(?:^|\s)((?:#|//)\s*fargatelint:ignore)\s+([\w-]+(?:\s*,\s*[\w-]+)*)(.*)`)
	documentKey   = regexp.MustCompile(`^(?:---|(?:apiVersion|kind|metadata)\s*:)`)
)

// ignoreComments finds the "# fargatelint:ignore rule" comments of a source.
// It works on text rather than on a syntax tree, so that YAML, HCL and Helm
// templates all follow one rule: a comment covers its own line of code, or the
// next one, and whatever is nested under that line.
func ignoreComments(source *Source) []policy.Ignore {
	if !bytes.Contains(source.Text, []byte("fargatelint:ignore")) {
		return nil
	}
	lines := strings.Split(string(source.Text), "\n")
	var ignores []policy.Ignore
	first, last, documentEnd := 0, 0, -1
	for i, line := range lines {
		match := ignoreComment.FindStringSubmatchIndex(line)
		if match == nil || strings.Count(line[:match[2]], `"`)%2 == 1 {
			continue
		}
		if i >= first {
			first = i
			for first < len(lines)-1 && !isCode(lines[first]) {
				first++
			}
			if isOpening := documentKey.MatchString(lines[first]); isOpening && first <= documentEnd {
				last = documentEnd
			} else {
				last = lastNested(lines, first)
				if isOpening {
					documentEnd = last
				}
			}
		}
		for rule := range strings.SplitSeq(line[match[4]:match[5]], ",") {
			ignores = append(ignores, policy.Ignore{
				Rule: strings.TrimSpace(rule), Reason: strings.Trim(line[match[6]:], " \t-:#"),
				File: source.File, FirstLine: first + 1, LastLine: last + 1,
				Origin: source.At(i+1, len([]rune(line[:match[2]]))+1),
			})
		}
	}
	return ignores
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//")
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// lastNested returns the last line that belongs to lines[first]. The opening
// keys of a YAML document stand for the whole document.
func lastNested(lines []string, first int) int {
	wholeDocument := documentKey.MatchString(lines[first])
	depth := indentation(lines[first])
	isItem := strings.HasPrefix(lines[first][depth:], "- ")
	last := first
	for i := first + 1; i < len(lines) && !strings.HasPrefix(lines[i], "---"); i++ {
		text := strings.TrimSpace(lines[i])
		if !isCode(text) || strings.HasPrefix(text, "{{") {
			continue
		}
		// YAML lets a list stand at the depth of its key.
		ownList := !isItem && indentation(lines[i]) == depth && strings.HasPrefix(text, "- ")
		if !wholeDocument && !ownList && indentation(lines[i]) <= depth {
			break
		}
		last = i
	}
	return last
}
