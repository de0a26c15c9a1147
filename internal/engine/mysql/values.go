package mysql

import (
	"bytes"
	"database/sql/driver"
	"math"
	"strconv"
	"strings"

	"math/big"

	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/result/vector"
)

// serverType is a result column's type as the server has it.
type serverType struct {
	name string
	// decimals is the D of FLOAT(M,D), or of what is computed from one. It is huge for a float that has none.
	decimals int64
}

func columnsOf(rows driver.Rows) (columns []table.Column, types []serverType) {
	for i, name := range rows.Columns() {
		typeName := rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
		_, decimals, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i)
		types = append(types, serverType{typeName, decimals})
		columns = append(columns, table.Column{Name: name, Type: typeOf(typeName)})
	}
	return columns, types
}

func typeOf(name string) table.Type {
	switch strings.TrimPrefix(name, "UNSIGNED ") {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "YEAR", "BIT":
		return table.Integer
	case "FLOAT", "DOUBLE":
		return table.Real
	case "DECIMAL":
		return table.Decimal
	case "CHAR", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "ENUM", "SET", "GEOMETRY", "VECTOR":
		return table.Text
	case "DATE":
		return table.Date
	case "TIME":
		return table.Time
	case "DATETIME", "TIMESTAMP": // the server sends both in the session's zone, without naming it
		return table.Timestamp
	case "JSON":
		return table.JSON
	case "NULL":
		return table.Unknown
	default:
		return table.Bytes
	}
}

// convert returns a value of the binary protocol as package table holds it, apart from the connection's buffer.
func convert(value driver.Value, kind serverType) any {
	switch v := value.(type) {
	case float32:
		return asPrinted(float64(v), 32, kind.decimals)
	case float64:
		return asPrinted(v, 64, kind.decimals)
	case uint64:
		if v > math.MaxInt64 {
			return table.Number(strconv.FormatUint(v, 10))
		}
		return int64(v)
	case []byte:
		return convertBytes(v, kind)
	default:
		return value
	}
}

// asPrinted keeps the decimals that a float's type has, as the server's own client does, unless more would go than a FLOAT's
// noise. With none, the shortest digits that name it are the ones that were stored: 0.1, not 0.10000000149011612.
func asPrinted(value float64, bits int, decimals int64) float64 {
	const mostDecimals, noise = 30, 0x1p-24
	if decimals > mostDecimals {
		if bits == 64 {
			return value
		}
		decimals = -1
	}
	printed, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', int(decimals), bits), 64) // it always parses
	if math.Abs(printed-value) > noise*math.Abs(value) && bits == 64 {
		return value
	}
	return printed
}

func convertBytes(value []byte, kind serverType) any {
	switch kind.name {
	case "BIT":
		return convert(new(big.Int).SetBytes(value).Uint64(), kind)
	case "GEOMETRY":
		return geometryText(value)
	case "VECTOR":
		if numbers, err := vector.FromBlob(nil, value); err == nil {
			return vector.Text(numbers)
		}
		return table.String(value)
	}
	switch typeOf(kind.name) {
	case table.Integer, table.Decimal:
		return table.Number(withoutZeroFill(string(value)))
	case table.Bytes:
		return bytes.Clone(value)
	case table.Timestamp:
		return strings.Replace(string(value), " ", "T", 1)
	default:
		return string(value)
	}
}

func withoutZeroFill(digits string) string {
	for len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		digits = digits[1:]
	}
	return digits
}
