package doctree

import "github.com/go-json-experiment/json/jsontext"

// AppendJSON appends n as JSON. What is unknown or uncertain is written as null.
func (n *Node) AppendJSON(out []byte) []byte {
	if n == nil || n.Uncertain != nil {
		return append(out, "null"...)
	}
	switch n.Kind {
	case Bool, Number:
		return append(out, n.Text...)
	case String:
		return appendQuoted(out, n.Text)
	case List, Map:
		brackets := "[]"
		if n.Kind == Map {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i, child := range n.Children {
			if i > 0 {
				out = append(out, ',')
			}
			if n.Kind == Map {
				out = append(appendQuoted(out, child.Key), ':')
			}
			out = child.AppendJSON(out)
		}
		return append(out, brackets[1])
	}
	return append(out, "null"...)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the only error is invalid UTF-8, which it replaces
	return out
}
