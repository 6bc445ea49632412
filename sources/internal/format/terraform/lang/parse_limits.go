package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkLimits keeps from the parser what would overflow its stack, which no
// recover can catch, and what would take it minutes.
func checkLimits(source *filetext.Source, text []byte, lex lexer) *yamljson.SyntaxError {
	if len(text) > hclSize.Max {
		return &yamljson.SyntaxError{Span: SpanOf(source, hcl.Range{Start: hcl.InitialPos}), Err: hclSize}
	}
	if isSurelyWithinLimits(text) {
		return nil
	}
	tokens, _ := lex(text, "", hcl.InitialPos)
	if token := tooDeep(tokens); token != nil {
		return &yamljson.SyntaxError{Span: SpanOf(source, token.Range), Err: hclNesting}
	}
	if token, limit := tooLong(tokens); token != nil {
		return &yamljson.SyntaxError{Span: SpanOf(source, token.Range), Err: limit}
	}
	return nil
}

// isSurelyWithinLimits spares most files a second pass through the lexer.
func isSurelyWithinLimits(text []byte) bool {
	openers, breaks, digits := 0, 1, 0
	for _, b := range text {
		switch b {
		case '(', '[', '{', '?', '!', '-', '*':
			openers++
		case '\n', '$', '%':
			breaks += 2
		}
		if digits++; (b < '0' || b > '9') && b != '.' {
			digits = 0
		} else if digits > numberLength.Max {
			return false
		}
	}
	return openers <= hclNesting.Max && breaks*appendCost(len(text), breaks) <= templateLength.Max<<10
}

// appendCost is the bytes that the parser copies to add a line to a template.
func appendCost(bytesBefore, linesBefore int) int { return bytesBefore + 16*linesBefore }

// tooLong returns the token at which numbers or templates, which the parser
// reads in quadratic time, pass their limit.
func tooLong(tokens hclsyntax.Tokens) (*hclsyntax.Token, limits.Limit) {
	type template struct{ bytes, lines int }
	stack, copied := []template{{}}, 0
	for i, token := range tokens {
		switch top := &stack[len(stack)-1]; token.Type {
		case hclsyntax.TokenNumberLit:
			if len(token.Bytes) > numberLength.Max {
				return &tokens[i], numberLength
			}
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			stack = append(stack, template{})
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			stack = stack[:max(1, len(stack)-1)]
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			top.bytes, top.lines = 0, top.lines+1
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			copied += appendCost(top.bytes, top.lines)
			if copied > templateLength.Max<<10 {
				return &tokens[i], templateLength
			}
			top.bytes, top.lines = top.bytes+len(token.Bytes), top.lines+1
		}
	}
	return nil, limits.Limit{}
}

// tooDeep returns the token at which the parser would recurse past the limit, or nil.
func tooDeep(tokens hclsyntax.Tokens) *hclsyntax.Token {
	// A level is an open bracket. Its operators and directives nest without brackets.
	type level struct {
		closer                hclsyntax.TokenType
		operators, directives int
	}
	stack, depth := []level{{}}, 0
	open := func(closer hclsyntax.TokenType, cost int) {
		stack, depth = append(stack, level{closer: closer, directives: cost}), depth+cost
	}
	for i, token := range tokens {
		top := &stack[len(stack)-1]
		switch token.Type {
		case top.closer:
			stack, depth = stack[:len(stack)-1], depth-top.operators-top.directives
		case hclsyntax.TokenOParen:
			open(hclsyntax.TokenCParen, 1)
		case hclsyntax.TokenOBrack:
			open(hclsyntax.TokenCBrack, 1)
		case hclsyntax.TokenOBrace:
			open(hclsyntax.TokenCBrace, 1)
		case hclsyntax.TokenOQuote:
			open(hclsyntax.TokenCQuote, 0)
		case hclsyntax.TokenOHeredoc:
			open(hclsyntax.TokenCHeredoc, 0)
		case hclsyntax.TokenTemplateControl:
			change := directiveNesting(tokens[i+1:])
			if top.directives+change >= 0 {
				top.directives, depth = top.directives+change, depth+change
			}
			open(hclsyntax.TokenTemplateSeqEnd, 1)
		case hclsyntax.TokenTemplateInterp:
			open(hclsyntax.TokenTemplateSeqEnd, 1)
		case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus:
			top.operators++
			depth++
		case hclsyntax.TokenStar:
			// In a[*][*] each splat holds the next, though its bracket has closed.
			stack[max(0, len(stack)-2)].operators++
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth, top.operators = depth-top.operators, 0
		}
		if depth > hclNesting.Max {
			return &tokens[i]
		}
	}
	return nil
}

func directiveNesting(rest hclsyntax.Tokens) int {
	for _, token := range rest {
		if token.Type == hclsyntax.TokenNewline || token.Type == hclsyntax.TokenComment {
			continue
		}
		switch string(token.Bytes) {
		case "if", "for":
			return 1
		case "endif", "endfor":
			return -1
		}
		break
	}
	return 0
}
