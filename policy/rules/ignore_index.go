package rules

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// An ignoreIndex keeps the work linear when every pod or line has an ignore. It holds indexes into a list of them.
type ignoreIndex struct {
	byOwner  map[policy.Owner][]int
	comments map[ruleInFile][]comment
	// byText holds the others, each by the rarest text between the wildcards of its subject.
	byText map[string][]int
	// lengths are those of the keys of byText.
	lengths []int
}

type ruleInFile struct{ rule, file string }

// The comments of a file are sorted by their first line.
type comment struct {
	index, first, last int
	// reach is the last line that this comment or any before it covers.
	reach int
}

func indexIgnores(ignores []policy.Ignore) ignoreIndex {
	index := ignoreIndex{byOwner: map[policy.Owner][]int{}, comments: map[ruleInFile][]comment{}, byText: map[string][]int{}}
	uses := map[string]int{"": len(ignores) + 1}
	for _, ignore := range ignores {
		for _, text := range plainTexts(ignore.Subject) {
			uses[text]++
		}
	}
	for i, ignore := range ignores {
		switch {
		case ignore.Workload != nil:
			owner := policy.OwnerOf(ignore.Workload)
			index.byOwner[owner] = append(index.byOwner[owner], i)
		case ignore.File != "":
			key := ruleInFile{ignore.Rule, ignore.File}
			index.comments[key] = append(index.comments[key], comment{index: i, first: ignore.FirstLine, last: ignore.LastLine})
		default:
			text := slices.MinFunc(append(plainTexts(ignore.Subject), ""), func(a, b string) int { return cmp.Or(uses[a]-uses[b], len(b)-len(a)) })
			index.byText[text] = append(index.byText[text], i)
			if !slices.Contains(index.lengths, len(text)) {
				index.lengths = append(index.lengths, len(text))
			}
		}
	}
	for _, comments := range index.comments {
		slices.SortFunc(comments, func(a, b comment) int { return a.first - b.first })
		reach := 0
		for i := range comments {
			reach = max(reach, comments[i].last)
			comments[i].reach = reach
		}
	}
	return index
}

func plainTexts(pattern string) []string {
	return strings.FieldsFunc(pattern, func(r rune) bool { return r == '*' || r == '?' })
}

// mayMatch returns, in order, the ignores whose text is somewhere in a subject.
func (index ignoreIndex) mayMatch(subject string) (found []int) {
	for _, length := range index.lengths {
		for start := 0; start+length <= len(subject) && (length > 0 || start == 0); start++ {
			found = append(found, index.byText[subject[start:start+length]]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// candidates returns the ignores that may cover a finding. The comments among them do.
func (index ignoreIndex) candidates(f *Finding) []int {
	found := index.mayMatch(cmp.Or(f.Subject, f.At.File))
	if f.Workload != nil {
		found = append(found, index.mayMatch(f.Workload.OwnerSubject())...)
		found = append(found, index.byOwner[policy.OwnerOf(f.Workload)]...)
	}
	if len(index.comments) == 0 {
		return found
	}
	for _, at := range commentablePlaces(f) {
		comments := index.comments[ruleInFile{f.Rule, at.File}]
		after := sort.Search(len(comments), func(i int) bool { return comments[i].first > at.Line })
		for i := after - 1; i >= 0 && comments[i].reach >= at.Line; i-- {
			if comments[i].last >= at.Line {
				found = append(found, comments[i].index)
			}
		}
	}
	return found
}
