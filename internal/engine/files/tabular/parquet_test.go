package tabular

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func TestParquet(t *testing.T) {
	content, err := os.ReadFile("testdata/kinds.parquet")
	if err != nil {
		t.Fatal(err)
	}
	const want = "small:integer unsigned:integer big:integer single:real double:real price:real flag:boolean code:text written:text day:date clock:time " +
		"naive:timestamp zoned:timestamptz uuid:text lists:json struct:json map:json|" +
		"-3 4294967295 9007199254740993 0.1 0.30000000000000004 -0.05 1 ' 007' '31/01/2024' '1969-12-31' '09:30:00' " +
		"'2024-02-29 20:00:00.123456' '2024-02-29 11:00:00.123456Z' '00000000-0000-0000-0000-0000000000ff' " +
		`'[[1,null],[],null]' '{"on":"2024-01-02","tags":["a\"b"]}' '{"k":1.5,"l":null}'|` +
		"_ 0 -9223372036854775808 _ -Inf 1234.5 0 '' 'n/a' _ _ _ _ _ '[]' _ '{}'"
	retyped := strings.NewReplacer("price:real", "price:text", "-0.05", "'-0.05'", "1234.5", "'1234.50'", "written:text", "written:date", "31/01/2024", "2024-01-31", "'n/a'", "_")
	check(t, "t.parquet",
		sample{name: "every kind", content: string(content), want: want},
		sample{name: "given types", content: string(content), settings: with{Types: map[string]string{"price": "text", "written": "date"}},
			want: retyped.Replace(want), says: "left out as missing"},
		sample{name: "cut short", content: string(content[:len(content)-9]), says: "damaged"},
		sample{name: "overwritten", content: "PAR1" + strings.Repeat("\xff", 500) + string(content[504:]), says: "damaged"},
	)
}

func TestParquetDurationsNameTheirUnit(t *testing.T) {
	content, err := os.ReadFile("testdata/durations.parquet")
	if err != nil {
		t.Fatal(err)
	}
	const want = "n:integer wait:integer lap:integer|1 90 1500"
	check(t, "t.parquet",
		sample{name: "seconds", content: string(content), want: want, says: "time in seconds"},
		sample{name: "Arrow's default unit", content: string(content), want: want, says: "time in milliseconds"},
		sample{name: "a damaged schema", content: regexp.MustCompile(`/////.{11}`).ReplaceAllString(string(content), "////////////////"), want: want})
}

// onePage returns a file of one value, whose page's header and bytes may be edited.
func onePage(t *testing.T, codec compress.Codec, version int, value string, edit func(*format.PageHeader, []byte)) string {
	type record struct {
		V string `parquet:"v,plain,optional"`
	}
	var file bytes.Buffer
	err := parquet.Write(&file, []record{{value}}, parquet.Compression(codec), parquet.DataPageVersion(version))
	var header format.PageHeader
	protocol, content := new(thrift.CompactProtocol), file.Bytes()
	rest := bytes.NewReader(content[len("PAR1"):])
	err = errors.Join(err, thrift.NewDecoder(protocol.NewReader(rest)).Decode(&header))
	end := len(content) - rest.Len()
	if edit != nil {
		header.CRC = 0
		edit(&header, content[end:][:header.CompressedPageSize])
	}
	edited, failure := thrift.Marshal(protocol, &header)
	// The footer follows the header's new length, so that only the edit is amiss.
	var footer format.FileMetaData
	footerStart := len(content) - 8 - int(binary.LittleEndian.Uint32(content[len(content)-8:]))
	err = errors.Join(err, failure, thrift.Unmarshal(protocol, content[footerStart:len(content)-8], &footer))
	footer.RowGroups[0].Columns[0].MetaData.TotalCompressedSize = int64(len(edited)) + int64(header.CompressedPageSize)
	closing, failure := thrift.Marshal(protocol, &footer)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	closing = binary.LittleEndian.AppendUint32(closing, uint32(len(closing)))
	return "PAR1" + string(slices.Concat(edited, content[end:footerStart], closing)) + "PAR1"
}

func TestParquetPagesAreCheckedBeforeTheyAreUnpacked(t *testing.T) {
	value := strings.Repeat("x", 500)
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			understate := func(header *format.PageHeader, _ []byte) { header.UncompressedPageSize = 100 }
			check(t, "t.parquet",
				sample{name: codec.String(), content: onePage(t, codec, version, value, nil), want: "v:text|'" + value + "'"},
				sample{name: codec.String() + ", larger than it says", content: onePage(t, codec, version, value, understate), says: "damaged"})
		}
	}
	check(t, "t.parquet",
		sample{name: "a huge page", says: "unpacks to more than 1000 times",
			content: onePage(t, &parquet.Snappy, 1, value, func(header *format.PageHeader, _ []byte) { header.UncompressedPageSize = 1<<31 - 1 })},
		sample{name: "countless values", says: "unpacks to more than 1000 times",
			content: onePage(t, &parquet.Snappy, 1, value, func(header *format.PageHeader, _ []byte) { header.DataPageHeader.V.NumValues = 1<<31 - 1 })},
		sample{name: "damaged LZ4", says: "damaged",
			content: onePage(t, &parquet.Lz4Raw, 1, value, func(_ *format.PageHeader, page []byte) { copy(page, "\x0f\xff\xff") })})
}
