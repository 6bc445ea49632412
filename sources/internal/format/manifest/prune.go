package manifest

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A memberTree names members of a JSON object, or of each object in a list. One with nothing below it is left out.
type memberTree map[string]memberTree

var unreadInContainer = memberTree{
	"env": nil, "livenessProbe": nil, "readinessProbe": nil, "startupProbe": nil, "lifecycle": nil, "volumeMounts": nil,
	"imagePullPolicy": nil, "terminationMessagePath": nil, "terminationMessagePolicy": nil,
}

// unreadInPod is most of the text of a running pod. Only [reader.awsClient] looks at any of it.
var unreadInPod = memberTree{
	"apiVersion": nil,
	"metadata":   {"managedFields": nil, "creationTimestamp": nil, "resourceVersion": nil, "ownerReferences": {"apiVersion": nil, "uid": nil, "blockOwnerDeletion": nil}},
	"spec": {
		"containers": unreadInContainer, "initContainers": unreadInContainer, "volumes": {"projected": {"sources": nil, "defaultMode": nil}},
		"tolerations": {"tolerationSeconds": nil}, "dnsPolicy": nil, "enableServiceLinks": nil, "terminationGracePeriodSeconds": nil,
		"nodeName": nil, "restartPolicy": nil, "securityContext": nil, "priority": nil, "preemptionPolicy": nil,
	},
	"status": {
		"conditions": nil, "containerStatuses": nil, "initContainerStatuses": nil,
		"hostIP": nil, "hostIPs": nil, "podIP": nil, "podIPs": nil, "qosClass": nil, "startTime": nil,
	},
}

// appendPruned appends the value at the start of text without some members, and returns what follows it.
// The text has to be well-formed, which is why this is several times faster than to have the decoder skip them.
func appendPruned(out, text []byte, unread memberTree) (_, rest []byte) {
	opening := text[0]
	if opening != '{' && opening != '[' {
		length := valueLength(text)
		return append(out, text[:length]...), text[length:]
	}
	out = append(out, opening)
	empty := len(out)
	for text = skipSeparators(text[1:]); text[0] != '}' && text[0] != ']'; text = skipSeparators(text) {
		var key []byte
		below := unread
		if opening == '{' {
			key = text[:stringLength(text)]
			text = skipSeparators(text[len(key):])
			var isNamed bool
			if below, isNamed = unread[string(key[1:len(key)-1])]; isNamed && below == nil {
				text = text[valueLength(text):]
				continue
			}
		}
		if len(out) > empty {
			out = append(out, ',')
		}
		if key != nil {
			out = append(append(out, key...), ':')
		}
		out, text = appendPruned(out, text, below)
	}
	return append(out, text[0]), text[1:]
}

func skipSeparators(text []byte) []byte {
	for {
		switch text[0] {
		case '\n':
			text = text[1+indentation(text[1:]):]
		case ' ', '\t', '\r', ',', ':':
			text = text[1:]
		default:
			return text
		}
	}
}

// indentation counts spaces, eight at a time, and may miss those at the very end.
func indentation(text []byte) (count int) {
	for ; len(text)-count >= 8; count += 8 {
		if others := binary.LittleEndian.Uint64(text[count:]) ^ 0x2020202020202020; others != 0 {
			return count + bits.TrailingZeros64(others)/8
		}
	}
	return count
}

func stringLength(text []byte) int {
	for i := 1; ; i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
}

func valueLength(text []byte) int {
	switch text[0] {
	case '"':
		return stringLength(text)
	case '{', '[':
	default:
		if end := bytes.IndexAny(text, ",}] \t\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '\n':
			i += indentation(text[i+1:])
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
}
