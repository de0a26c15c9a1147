package tabular

import (
	"encoding/base64"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The places of fields, and the number of a type, in Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader, schemaFields                   = 8, 6
	fieldName, fieldKind, fieldType, durationUnit = 4, 8, 10, 4
	durationKind                                  = 18
)

// arrowDurations adds the unit of each column that Arrow's schema calls a duration.
func arrowDurations(encoded string, units map[string]string) {
	defer func() { _ = recover() }() // FlatBuffers panics on damage, and the values can be read without this
	const prefixBytes, milliseconds = 8, 1
	data, _ := base64.StdEncoding.DecodeString(encoded)
	if len(data) < prefixBytes {
		return
	}
	place := func(t flatbuffers.Table, field flatbuffers.VOffsetT) flatbuffers.UOffsetT {
		return flatbuffers.UOffsetT(t.Offset(field))
	}
	message := flatbuffers.Table{Bytes: data[prefixBytes:], Pos: flatbuffers.GetUOffsetT(data[prefixBytes:])}
	var schema, details flatbuffers.Table
	message.Union(&schema, place(message, messageHeader))
	fields := place(schema, schemaFields)
	for i := range flatbuffers.UOffsetT(min(schema.VectorLen(fields), maxColumns)) {
		column := flatbuffers.Table{Bytes: schema.Bytes, Pos: schema.Indirect(schema.Vector(fields) + i*flatbuffers.SizeUOffsetT)}
		if column.GetByteSlot(fieldKind, 0) == durationKind {
			column.Union(&details, place(column, fieldType))
			scale := []string{"", "milli", "micro", "nano"}[details.GetInt16Slot(durationUnit, milliseconds)]
			units[column.String(column.Pos+place(column, fieldName))] = "lengths of time in " + scale + "seconds"
		}
	}
}
