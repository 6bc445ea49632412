package lang

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"net/url"
	"strings"
	"unicode/utf8"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	ctyfunction "github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/fargatelint/fargatelint/policy"
)

func encodingFunctions() map[string]function {
	all := map[string]function{
		"jsonencode": encoder(stdlib.JSONEncodeFunc),
		"yamlencode": encoder(ctyyaml.YAMLEncodeFunc),
		"jsondecode": {1, 1, jsonDecode},
		"yamldecode": {1, 1, yamlDecode},
		"csvdecode": sizeLimited(library(stdlib.CSVDecodeFunc, List), func(args []*Value) int {
			// Every row repeats the header.
			header, _, _ := strings.Cut(args[0].Text, "\n")
			return (len(header) + itemSize*strings.Count(header, ",")) * strings.Count(args[0].Text, "\n")
		}),
		"base64encode": onStrings(1, String, func(_ call, s []string) *Value { return NewString(toBase64([]byte(s[0]))) }),
		"base64decode": onStrings(1, String, func(c call, s []string) *Value {
			text, err := base64.StdEncoding.DecodeString(s[0])
			if err != nil || !utf8.Valid(text) {
				return c.failf("base64decode() needs UTF-8 text in Base64")
			}
			return NewString(string(text))
		}),
		"urlencode": onStrings(1, String, func(_ call, s []string) *Value { return NewString(url.QueryEscape(s[0])) }),
		"urldecode": onStrings(1, String, func(c call, s []string) *Value {
			text, err := url.QueryUnescape(s[0])
			if err != nil {
				return c.failWith(err)
			}
			return NewString(text)
		}),
		"uuidv5": onStrings(2, String, uuidV5),

		"provider::kubernetes::manifest_decode": {1, 1, yamlDecode},
		"provider::kubernetes::manifest_decode_multi": {1, 1, func(c call) *Value {
			documents, ok := c.documents(c.need(c.args[0], String))
			if !ok {
				return c.giveUp(policy.NotEvaluated, c.subject, c.subject+" decodes a text that is not known to be YAML", PlanRemedy)
			}
			return c.Sequence(Tuple, documents...)
		}},
	}
	for name, digest := range map[string]func([]byte) string{
		"md5": digester(md5.New, hex.EncodeToString), "sha1": digester(sha1.New, hex.EncodeToString),
		"sha256": digester(sha256.New, hex.EncodeToString), "base64sha256": digester(sha256.New, toBase64),
		"sha512": digester(sha512.New, hex.EncodeToString), "base64sha512": digester(sha512.New, toBase64),
	} {
		all[name] = onStrings(1, String, func(_ call, s []string) *Value { return NewString(digest([]byte(s[0]))) })
		all["file"+name] = onFileBytes(digest)
	}
	return all
}

func toBase64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

func digester(newHash func() hash.Hash, encode func([]byte) string) func([]byte) string {
	return func(data []byte) string {
		h := newHash()
		h.Write(data)
		return encode(h.Sum(nil))
	}
}

// encoder makes a function whose result remembers the value, unknowns and places included.
func encoder(fn ctyfunction.Function) function {
	// Indentation can make the text far larger than the value.
	encode := sizeLimited(library(fn, String), func(args []*Value) int { return args[0].size / itemSize * int(args[0].depth) })
	return function{1, 1, func(c call) *Value {
		text := encode.run(c).Copy()
		text.composition, text.size = &composition{encoded: c.args[0]}, c.args[0].size
		return text
	}}
}

// uuidV5 follows RFC 4122.
func uuidV5(c call, s []string) *Value {
	namespace := s[0]
	if digit, named := map[string]string{"dns": "0", "url": "1", "oid": "2", "x500": "4"}[namespace]; named {
		namespace = "6ba7b81" + digit + "-9dad-11d1-80b4-00c04fd430c8"
	}
	prefix, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(strings.TrimPrefix(namespace, "urn:uuid:"), "{}"), "-", ""))
	if err != nil || len(prefix) != 16 {
		return c.failf("uuidv5() needs dns, url, oid, x500 or a UUID")
	}
	id := sha1.Sum(append(prefix, s[1]...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return NewString(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]))
}
