package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/policy"
)

const (
	mostBytes  = 1 << 20
	mostValues = 200_000
)

var yamlErrorLine = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?`)

// Parse reads a configuration. An error is one line that starts with name and the line.
func Parse(from io.Reader, name, dir string) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(from, mostBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > mostBytes {
		return nil, fmt.Errorf("%s is past the configuration size limit of %d bytes", name, mostBytes)
	}
	f := &File{Name: name, Dir: dir}
	if err := f.decode(text); err != nil {
		if match := yamlErrorLine.FindStringSubmatch(err.Error()); match != nil {
			reason, _, _ := strings.Cut(err.Error()[len(match[0]):], "\n")
			return nil, fmt.Errorf("%s:%s: %s", name, cmp.Or(match[1], "1"), reason)
		}
		return nil, err
	}
	return f, nil
}

func (f *File) decode(text []byte) error {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		return f.errorAt(&second, "only one YAML document is read; join them")
	}
	f.root = &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	if len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
		f.root = document.Content[0]
	}
	// The version comes first, since a later format's keys would only be confusing.
	switch version := find(f.root, "version"); {
	case version == f.root:
		return f.errorAt(f.root, `the file has to have the line "version: 1"`)
	case version.Value != "1":
		return f.errorAt(version, "version %s is not known to this release of fargatelint, which reads version 1", version.Value)
	}
	if err := (&checker{file: f}).check(f.root, reflect.TypeFor[File](), "the file"); err != nil {
		return err
	}
	if err := f.root.Decode(f); err != nil {
		return err
	}
	return cmp.Or(f.checkClusterNames(), f.checkExpectations())
}

func (f *File) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.Name, node.Line, fmt.Sprintf(format, args...))
}

// find returns the value at a path, or the nearest one above it.
func find(node *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return node
	}
	if index, err := strconv.Atoi(path[0]); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return find(node.Content[index], path[1:]...)
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == path[0] {
			return find(node.Content[i+1], path[1:]...)
		}
	}
	return node
}

// Locate implements [policy.Locator].
func (f *File) Locate(path ...string) policy.Location {
	if f.root == nil {
		return policy.Location{File: f.Name, Line: 1, Column: 1}
	}
	node := find(f.root, path...)
	return policy.Location{File: f.Name, Line: node.Line, Column: node.Column}
}

func (f *File) checkClusterNames() error {
	names := map[string]bool{}
	for i, cluster := range f.Clusters {
		if names[cluster.Name] {
			return f.errorAt(find(f.root, "clusters", strconv.Itoa(i)), "cluster %q is listed twice", cluster.Name)
		}
		names[cluster.Name] = true
	}
	for i, chart := range f.Charts {
		if chart.Cluster != "" && !names[chart.Cluster] {
			return f.errorAt(find(f.root, "charts", strconv.Itoa(i), "cluster"), "there is no cluster %q under clusters", chart.Cluster)
		}
	}
	return nil
}
