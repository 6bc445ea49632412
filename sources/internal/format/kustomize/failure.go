package kustomize

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// safePhrases are the parts of Kustomize's errors that name only files, objects, fields and types.
// Its errors also quote whole objects, patches and literals, so nothing else of them is shown.
var safePhrases = []string{
	// Resources.
	`merging resources from '[^']*'`,
	`may not add resource with an already registered id: [^\s']+`,
	`missing (?:kind|metadata\.name)`,
	`namespace transformation produces ID conflict(?: for \S+)?`,
	`expected kind (?:!= )?'\w+' for path '[^']*'`,
	`kustomization\.yaml is empty`,
	`kind should be \w+ or \w+`,
	`invalid Kustomization`,
	`found multiple possible referrals`,
	`updating name reference in '[^']*' field of '[^']*'`,
	// Fields and types.
	`considering field '[^']*' of object \S+`,
	`wrong node kind: expected \w+ but got \w+`,
	`expected sequence or mapping node`,
	`cannot unmarshal (?:!!)?\w+`,
	`into Go (?:struct field \S+|value) of type [^\s']+`,
	`unknown field "[\w.-]*"`,
	`mapping key "[\w./-]*" already defined`,
	`invalid map key`,
	`error parsing regexp`,
	// Patches.
	`no resource matches strategic merge patch "[^"]*"`,
	`(?:no|multiple) matches for Id [^\s;]+`,
	`failed to find unique target for patch \S+`,
	`must specify a target for (?:JSON )?patch`,
	`unable to parse SM or JSON patch`,
	`Multiple Strategic-Merge Patches in one .patches. entry is not allowed to set .patches\.target. field`,
	`\w+ operation does not apply: (?:doc )?is missing [a-z ]+: \S+`,
	`\w+ operation failed to decode \w+`,
	`error in \w+ for \w+: '[^']*'`,
	`Unable to (?:remove nonexistent key|access invalid index): \S+`,
	`testing value \S+ failed`,
	`Unexpected kind`,
	`resource with name \S+ does not match a config with the following GVK \[[\w ]*\]`,
	// Generators.
	`merging from generator`,
	`id resid\.ResId\{.*?\} (?:does not exist; cannot merge or replace|exists; can not use behavior: '\w+', behavior must be merge or replace)`,
	`configmap \S+ illegally repeats the key \S+`,
	`must have a name`,
	`invalid literal source`,
	`expected key=value`,
	`has invalid utf8 bytes`,
	// Replacements and vars.
	`replacements must specify a source and at least one target`,
	`target must specify resources to select`,
	`(?:nothing selected by|multiple matches for selector) \S+`,
	`fieldPath \S+ is missing for replacement source \S+`,
	`unable to find (?:or create )?field "[^"]*" in replacement target`,
	`error looking up replacement source`,
	`options\.index -?\d+ is out of bounds`,
	`delimiter option can only be used with scalar nodes`,
	`field specified in var`,
	`var '\w+' already encountered`,
	`cannot be mapped to a field in the set of known resources`,
	`not found in corresponding resource`,
}

var (
	safePhrase = lazy.Regexp(strings.Join(safePhrases, "|"))
	// Each kustomization on the way to a fault wraps the error once more. The last is where the fault is.
	wrapping = lazy.Regexp(`(?s)^.*(?:recursed (?:accumulation of|merging from)|couldn't make target for) path '([^']*)': `)
	// For two objects that end up with the same id, Kustomize prints both whole. Our own
	// annotation on the first holds its kind, namespace and name, which is all that is kept.
	conflict = lazy.Regexp(`(?s)(ID conflict): .*?/fargatelint-\d+":"([^"]*/[^"]*)".*`)
)

const withheldReason = "Kustomize's reason is left out, since it may quote a sensitive value"

// safeReason returns what can be shown of an error of Kustomize.
func safeReason(message string) string {
	message = conflict().ReplaceAllString(strings.ReplaceAll(message, `\"`, `"`), "$1 for $2")
	var phrases []string
	for _, phrase := range safePhrase().FindAllString(message, -1) {
		phrase = strings.TrimSuffix(phrase, ":")
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	if len(phrases) == 0 {
		return withheldReason
	}
	return strings.Join(phrases, ": ")
}

// failInLibrary records an error of Kustomize, with the user's file names in place of the made-up ones.
func (p *plan) failInLibrary(message string, k *doctree.Node) {
	original := func(madeUp string) filetext.Span {
		if match := madeUpName().FindStringSubmatch(madeUp); match != nil {
			if number, err := strconv.Atoi(match[1]); err == nil && number < len(p.originals) {
				return p.originals[number]
			}
		}
		return k.Span
	}
	at := k.Span
	if match := wrapping().FindStringSubmatch(message); match != nil {
		message, at = message[len(match[0]):], original(match[1])
	}
	reason := madeUpName().ReplaceAllStringFunc(safeReason(message), func(madeUp string) string {
		return original(madeUp).Locate().File
	})
	k.Walk(func(n *doctree.Node) {
		if n.Sensitive { // even a name may come from a sensitive Terraform variable
			reason = withheldReason
		}
	})
	p.notBuilt(reason, at)
}

// fail records a build that passed a limit, or whose process gave no answer.
func (p *plan) fail(err error, k *doctree.Node) {
	if limit, past := errors.AsType[limits.Limit](err); past {
		p.refuse(limit, k.Span)
		return
	}
	p.notBuilt(err.Error(), k.Span)
}

func (p *plan) notBuilt(reason string, at filetext.Span) {
	p.result.Unresolved = append(p.result.Unresolved, &policy.Doubt{
		Kind: policy.NotRendered, Ref: p.top,
		Cause:  p.top + " does not build: " + failure.OneLine(reason),
		Remedy: "correct it, or " + p.pipeRemedy(""),
		Origin: at,
	})
}
