package tabular

import (
	"encoding/base64"
	"encoding/binary"
)

// flatTable is a table of a FlatBuffer, which is how Arrow writes its schema. Reading one that is damaged may panic.
type flatTable struct {
	data []byte
	at   int
}

// follow returns what the offset at a place points to.
func (t flatTable) follow(at int) flatTable { return flatTable{t.data, at + t.whole(at)} }

func (t flatTable) whole(at int) int { return int(int32(binary.LittleEndian.Uint32(t.data[at:]))) }

func (t flatTable) short(at int) int { return int(binary.LittleEndian.Uint16(t.data[at:])) }

// field returns the place of a field, or 0 if it has its default.
func (t flatTable) field(number int) int {
	index := t.at - t.whole(t.at)
	if entry := 4 + 2*number; entry < t.short(index) && t.short(index+entry) > 0 {
		return t.at + t.short(index+entry)
	}
	return 0
}

// arrowDurations adds the unit of each column that Arrow's schema calls a duration.
func arrowDurations(encoded string, units map[string]string) {
	defer func() { _ = recover() }() // the values can be read without it
	// The numbers of fields and types are those of Arrow's Message.fbs and Schema.fbs.
	const prefixBytes, header, fields, name, kind, details, duration, unit = 8, 2, 1, 0, 2, 3, 18, 0
	data, _ := base64.StdEncoding.DecodeString(encoded)
	if len(data) < prefixBytes {
		return
	}
	message := flatTable{data: data}.follow(prefixBytes)
	schema := message.follow(message.field(header))
	list := schema.follow(schema.field(fields))
	for i := range min(list.whole(list.at), maxColumns) {
		column := list.follow(list.at + 4 + 4*i)
		if data[column.field(kind)] != duration {
			continue
		}
		text, own, scale := column.follow(column.field(name)), column.follow(column.field(details)), 1
		if at := own.field(unit); at > 0 {
			scale = own.short(at)
		}
		size := min(text.whole(text.at), 1000)
		units[string(data[text.at+4:][:size])] = "lengths of time in " + []string{"", "milli", "micro", "nano"}[scale] + "seconds"
	}
}
