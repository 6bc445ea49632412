package lang

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// ParseFile parses a file in HCL's native syntax. With an error it returns as
// much as could be made out.
func ParseFile(source *filetext.Source) (*hclsyntax.Body, *yamljson.SyntaxError) {
	if err := checkLimits(source, source.Text, hclsyntax.LexConfig); err != nil {
		return &hclsyntax.Body{}, err
	}
	file, diagnostics := hclsyntax.ParseConfig(source.Text, "", hcl.InitialPos)
	return file.Body.(*hclsyntax.Body), firstError(source, source.Text, diagnostics)
}

// ParseExpression parses text, which is the whole of source unless that is nil.
func ParseExpression(source *filetext.Source, text []byte) (hclsyntax.Expression, *yamljson.SyntaxError) {
	if err := checkLimits(source, text, hclsyntax.LexExpression); err != nil {
		return nil, err
	}
	syntax, diagnostics := hclsyntax.ParseExpression(text, fileName(source), hcl.InitialPos)
	return syntax, firstError(source, text, diagnostics)
}

// ParseTemplate is [ParseExpression] for a template. Plain text skips the parser, which is slow on long ones.
func ParseTemplate(source *filetext.Source, text []byte) (hclsyntax.Expression, *yamljson.SyntaxError) {
	if !bytes.Contains(text, []byte("${")) && !bytes.Contains(text, []byte("%{")) {
		whole := hcl.Range{Filename: fileName(source), Start: hcl.InitialPos, End: hcl.Pos{Line: 2 + bytes.Count(text, []byte("\n"))}}
		literal := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(string(text)), SrcRange: whole}
		return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{literal}, SrcRange: whole}, nil
	}
	if err := checkLimits(source, text, hclsyntax.LexTemplate); err != nil {
		return nil, err
	}
	syntax, diagnostics := hclsyntax.ParseTemplate(text, fileName(source), hcl.InitialPos)
	return syntax, firstError(source, text, diagnostics)
}

// unplaced is the file name of ranges that are not positions in a source, as
// within a JSON string.
const unplaced = ":"

func fileName(source *filetext.Source) string {
	if source == nil {
		return unplaced
	}
	return ""
}

var quotation = lazy.Regexp(`"((?:[^"\\]|\\.)*)"`)

// withoutQuotations leaves out the words that a message quotes from text, since they may be a part of a password.
func withoutQuotations(message string, text []byte) string {
	return quotation().ReplaceAllStringFunc(message, func(quoted string) string {
		word, _ := strconv.Unquote(quoted)
		isWord := strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		if isWord && bytes.Contains(text, []byte(word)) {
			return `"..."`
		}
		return quoted
	})
}

func firstError(source *filetext.Source, text []byte, diagnostics hcl.Diagnostics) *yamljson.SyntaxError {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		// The detail names positions in a file that has no name here.
		detail, _, _ := strings.Cut(strings.TrimSuffix(withoutQuotations(d.Detail, text), "."), ". ")
		detail, _, _ = strings.Cut(detail, " at :")
		detail, _, _ = strings.Cut(detail, ".\n")
		err := &yamljson.SyntaxError{Err: errors.New("malformed HCL: " + strings.ToLower(d.Summary[:1]) + d.Summary[1:] + ": " + detail)}
		if d.Subject != nil {
			err.Span = SpanOf(source, *d.Subject)
		}
		return err
	}
	return nil
}
