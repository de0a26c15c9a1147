package draft

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/base/fault"
)

// pinFiles writes down how each filtered file is read, since that cannot be found from rows of which some are hidden.
func (d *drafter) pinFiles() error {
	content, err := d.document.bytes()
	if err != nil {
		return err
	}
	policy, err := d.policyIn(content)
	for _, name := range slices.Sorted(maps.Keys(policy.Tables)) {
		table, rule := d.catalog.Find(name), policy.Tables[name]
		hides := rule.Rows != "" || len(rule.Hide)+len(rule.Mask) > 0
		if err != nil || table == nil || !hides && rule.Columns == nil {
			continue
		}
		if table.Unconfirmed != "" && !hides { // the config's names would pass for a person's word
			return fault.New(fault.Config, "%s", table.Unconfirmed)
		}
		if table.Unfenceable != "" && hides {
			return fault.New(fault.Config, "%s", table.Unfenceable) // only a person can vouch for it
		}
		pins := table.Found
		if rule.Rows == "" { // a hidden column may have no say in whether there is a header
			pins = map[string]any{"header": table.Found["header"]}
		}
		if pins["types"] == nil && pins["header"] == nil {
			continue
		}
		var found yaml.Node
		if err := found.Encode(pins); err != nil {
			return err
		}
		node := d.document.root.Content[0]
		for _, key := range []string{"connections", d.Connection, "files", "tables", table.Name} {
			if node, err = child(node, key); err != nil {
				return err
			}
		}
		d.pinned, err = true, addMissing(node, &found)
	}
	return err
}

// addMissing adds the keys that a mapping lacks, at any depth.
func addMissing(mapping, from *yaml.Node) error {
	for pair := range slices.Chunk(from.Content, 2) {
		if lookUp(mapping, pair[0].Value) == nil {
			put(mapping, pair[0].Value, pair[1])
		} else if pair[1].Kind == yaml.MappingNode {
			inner, err := child(mapping, pair[0].Value)
			if err == nil {
				err = addMissing(inner, pair[1])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
