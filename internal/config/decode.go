package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
)

// decoder fills structs from a YAML tree. The library's own decoding quotes values in its errors, and lets a key with
// no value pass, which in a fence would mean "show everything".
type decoder struct {
	file string
	// visits bounds the work that aliases of aliases can cause.
	visits int
}

const maxVisits = 5_000_000

// A type reads itself by one of these.
type (
	textValue interface{ fromText(text string) error }
	nodeValue interface {
		fromNode(d *decoder, node *yaml.Node, path string) error
	}
)

// checked is a struct with rules that span its keys.
type checked interface{ check() error }

func (d *decoder) errorAt(node *yaml.Node, path, format string, args ...any) error {
	problem := strings.TrimSpace(path + " " + fmt.Sprintf(format, args...))
	if node.Line == 0 { // it came from a flag
		return fault.New(fault.Config, "%s %s", d.file, problem)
	}
	return fault.New(fault.Config, "%s, line %d: %s", d.file, node.Line, problem)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return resolved(node).ShortTag() == "!!null" }

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string, tag reflect.StructTag) error {
	node = resolved(node)
	switch value := into.Addr().Interface().(type) {
	case nodeValue:
		return value.fromNode(d, node, path)
	case textValue:
		return d.scalar(node, path, value.fromText)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(node, into.Elem(), path, tag)
	case reflect.Struct:
		return d.structure(node, into, path)
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		return d.eachPair(node, path, func(key, value *yaml.Node, path string) error {
			element := reflect.New(into.Type().Elem()).Elem()
			err := d.decode(value, element, path, tag)
			into.SetMapIndex(reflect.ValueOf(key.Value), element)
			return err
		})
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return d.errorAt(node, path, "must be a list, such as [a, b]")
		}
		into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			if err := d.decode(item, into.Index(i), path, tag); err != nil {
				return err
			}
		}
		return nil
	default:
		return d.scalar(node, path, func(text string) error { return setScalar(into, text, tag) })
	}
}

func (d *decoder) text(node *yaml.Node, path string) (string, error) {
	node = resolved(node)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", d.errorAt(node, path, "must be a single value; put it in quotes if it holds a colon or brackets")
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		return "", d.errorAt(node, path, "starts with !, which YAML takes for a tag; put the value in quotes")
	case isNull(node) || strings.TrimSpace(node.Value) == "":
		return "", d.errorAt(node, path, "has no value; give it one, or remove the key")
	default:
		return node.Value, nil
	}
}

func (d *decoder) scalar(node *yaml.Node, path string, set func(text string) error) error {
	text, err := d.text(node, path)
	if err != nil {
		return err
	}
	if err := set(text); err != nil {
		return d.errorAt(node, path, "%v", err)
	}
	return nil
}

func setScalar(into reflect.Value, text string, tag reflect.StructTag) error {
	switch into.Kind() {
	case reflect.Bool:
		truths := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
		truth, known := truths[strings.ToLower(text)]
		if !known {
			return fmt.Errorf("must be true or false")
		}
		into.SetBool(truth)
	case reflect.Int:
		least, _ := strconv.Atoi(tag.Get("min"))
		most, _ := strconv.Atoi(cmp.Or(tag.Get("max"), strconv.Itoa(math.MaxInt32)))
		number, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		if err != nil || number < least || number > most {
			return fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		into.SetInt(int64(number))
	default:
		if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, text) {
			return fmt.Errorf("must be one of: %s", strings.Join(choices, ", "))
		}
		into.SetString(text)
	}
	return nil
}

func (d *decoder) structure(node *yaml.Node, into reflect.Value, path string) error {
	fields := keysOf(into.Type())
	err := d.eachPair(node, path, func(key, value *yaml.Node, keyPath string) error {
		field, known := fields[key.Value]
		if !known {
			return d.unknownKey(key, path, slices.Sorted(maps.Keys(fields)))
		}
		return d.decode(value, into.FieldByIndex(field.Index), keyPath, field.Tag)
	})
	if rules, ok := into.Addr().Interface().(checked); ok && err == nil {
		if problem := rules.check(); problem != nil {
			return d.errorAt(node, path, "%v", problem)
		}
	}
	return err
}

func keysOf(structure reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(structure) {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" {
			fields[key] = field
		}
	}
	return fields
}

func (d *decoder) unknownKey(key *yaml.Node, path string, known []string) error {
	where, name := "", ""
	if path != "" {
		where = " under " + path
	}
	// A line that lacks the space after its colon is all key, secret included.
	if len(key.Value) <= 32 && !strings.ContainsAny(key.Value, ":=@/") {
		name = fmt.Sprintf(" %q", key.Value)
	}
	closest, _ := words.Closest(key.Value, known)
	return d.errorAt(key, "", "unknown key%s%s; the nearest is %q (known here: %s)", name, where, closest, strings.Join(known, ", "))
}

// eachPair visits a mapping's keys, those merged in with << last. No value at all counts as an empty mapping.
func (d *decoder) eachPair(node *yaml.Node, path string, visit func(key, value *yaml.Node, path string) error) error {
	return d.eachNewPair(node, path, map[string]bool{}, 0, visit)
}

func (d *decoder) eachNewPair(
	node *yaml.Node, path string, taken map[string]bool, depth int,
	visit func(key, value *yaml.Node, path string) error,
) error {
	const deepestMerge = 16
	node = resolved(node)
	if isNull(node) {
		return nil
	}
	d.visits += len(node.Content) + 1
	if d.visits > maxVisits || depth > deepestMerge {
		return d.errorAt(node, path, "expands to too much; use fewer aliases")
	}
	if node.Kind != yaml.MappingNode {
		return d.errorAt(node, path, "must hold keys with values, each as `key: value` on an indented line")
	}
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolved(pair[0]), resolved(pair[1])
		if line, repeated := lines[key.Value]; repeated {
			return d.errorAt(key, path, "repeats the key of line %d; join the two", line)
		}
		lines[key.Value] = key.Line
		switch {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = value.Content
		case key.ShortTag() == "!!merge":
			merged = []*yaml.Node{value}
		case !taken[key.Value]:
			taken[key.Value] = true
			if err := visit(key, value, strings.TrimPrefix(path+"."+key.Value, ".")); err != nil {
				return err
			}
		}
	}
	for _, other := range merged {
		if err := d.eachNewPair(other, path, taken, depth+1, visit); err != nil {
			return err
		}
	}
	return nil
}
