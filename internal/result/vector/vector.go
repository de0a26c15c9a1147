// Package vector reads, writes and compares vectors of float32. Its errors quote nothing of a vector.
package vector

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
)

// MaxDimensions is pgvector's own limit.
const MaxDimensions = 16_000

// Each error finishes a sentence that starts with the vector.
var (
	errNotArray  = errors.New("is not a JSON array of numbers")
	errNotFinite = errors.New("holds a number that is NaN, infinite or too large for a float32")
	errTooLong   = fmt.Errorf("has more than %d dimensions", MaxDimensions)
)

// FromText reads a JSON array of numbers, into the room of buffer.
func FromText(buffer []float32, text []byte) ([]float32, error) {
	list, opens := bytes.CutPrefix(bytes.TrimSpace(text), []byte("["))
	list, closes := bytes.CutSuffix(list, []byte("]"))
	if !opens || !closes {
		return nil, errNotArray
	}
	v := buffer[:0]
	if len(bytes.TrimSpace(list)) == 0 {
		return v, nil
	}
	for digits := range bytes.SplitSeq(list, []byte(",")) {
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(digits)), 32)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, errNotArray
		}
		v = append(v, float32(number))
		if len(v) > MaxDimensions {
			return nil, errTooLong
		}
	}
	return v, Check(v)
}

// FromBlob reads little-endian float32s, into the room of buffer.
func FromBlob(buffer []float32, blob []byte) ([]float32, error) {
	if len(blob)%4 != 0 {
		return nil, errors.New("is a blob whose length is not a multiple of 4, so it does not hold float32s")
	}
	if len(blob)/4 > MaxDimensions {
		return nil, errTooLong
	}
	v := buffer[:0]
	for ; len(blob) > 0; blob = blob[4:] {
		v = append(v, math.Float32frombits(binary.LittleEndian.Uint32(blob)))
	}
	return v, Check(v)
}

// Check fails for a vector to which no distance can be measured.
func Check(v []float32) error {
	if len(v) > MaxDimensions {
		return errTooLong
	}
	for _, number := range v {
		if !(number >= -math.MaxFloat32 && number <= math.MaxFloat32) {
			return errNotFinite
		}
	}
	return nil
}

// Text returns the vector as a JSON array, which pgvector reads too.
func Text(v []float32) string {
	numbers := make([]string, len(v))
	for i, number := range v {
		numbers[i] = spell(number)
	}
	return "[" + strings.Join(numbers, ",") + "]"
}

// SparseText returns the vector as pgvector's sparsevec reads it.
func SparseText(v []float32) string {
	var entries []string
	for i, number := range v {
		if number != 0 {
			entries = append(entries, strconv.Itoa(i+1)+":"+spell(number))
		}
	}
	return "{" + strings.Join(entries, ",") + "}/" + strconv.Itoa(len(v))
}

func spell(number float32) string { return strconv.FormatFloat(float64(number), 'g', -1, 32) }

const (
	// shortestAbridged is the length of text from which a vector is in a reader's way.
	shortestAbridged = 120
	// fewestWhole is how many whole numbers are taken for a vector. Fewer are likelier ids, which a reader must see.
	fewestWhole = 256
)

var spelledOut = words.Pattern(`(?:'|"vector":\s*"?)(?:\[[-+.,\deE\s]+\]|\{\d+:[-+.,:\deE]+\})`)

// Abridge replaces each long vector in SQL, or in a tool's arguments, with a count of its numbers. What it returns is
// for reading, and may no longer run.
func Abridge(text string) string {
	if len(text) < shortestAbridged || !strings.ContainsAny(text, "[{") {
		return text
	}
	return spelledOut().ReplaceAllStringFunc(text, func(found string) string {
		count := strings.Count(found, ",") + 1
		if len(found) < shortestAbridged || !strings.ContainsAny(found, ".:") && count < fewestWhole {
			return found
		}
		return fmt.Sprintf("%s… %d numbers%s", found[:strings.IndexAny(found, "[{")+1], count, found[len(found)-1:])
	})
}
