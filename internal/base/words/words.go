// Package words reads names and phrases as people do: split into words, matched despite typos, counted in prose.
package words

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Split returns the lower-case words of a phrase, a snake_case name or a camelCase name.
func Split(text string) []string {
	var found []string
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	for _, field := range strings.FieldsFunc(text, separates) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			if unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || opensWord(runes[i+1:])) {
				found, start = append(found, strings.ToLower(string(runes[start:i]))), i
			}
		}
		found = append(found, strings.ToLower(string(runes[start:])))
	}
	return found
}

// opensWord reports whether what follows a capital makes it the start of a word, as in HTTPServer or oauth2Token,
// rather than the end of an acronym, as in IDs.
func opensWord(rest []rune) bool {
	lowerAt := func(i int) bool { return i < len(rest) && unicode.IsLower(rest[i]) }
	return lowerAt(0) && (rest[0] != 's' || lowerAt(1))
}

// Closest returns the candidate with the fewest edits from word, ignoring case, and how many those are.
// With no candidates the distance is negative.
func Closest(word string, candidates []string) (closest string, distance int) {
	word, distance = strings.ToLower(word), -1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < 0 || d < distance {
			closest, distance = candidate, d
		}
	}
	return closest, distance
}

// Nearest is Closest, but only when word could be a slip for it.
func Nearest(word string, candidates []string) (nearest string, ok bool) {
	nearest, distance := Closest(word, candidates)
	if length := utf8.RuneCountInString(word); distance < 0 || distance >= length || distance > max(2, length/3) {
		return "", false
	}
	return nearest, true
}

// Count returns "1 row" or "1,200 rows", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Group(strconv.Itoa(n)) + " " + noun
}

// Number reads a count that is in digits or, up to twelve, a word.
func Number(word string) (count int, ok bool) {
	if i := slices.Index(strings.Fields("one two three four five six seven eight nine ten eleven twelve"), word); i >= 0 {
		return i + 1, true
	}
	count, err := strconv.Atoi(word)
	return count, err == nil
}

// Group puts thousands separators into a plain decimal number.
func Group(number string) string {
	start := len(number) - len(strings.TrimLeft(number, "-"))
	end := len(number) - len(strings.TrimLeft(number[start:], "0123456789"))
	for end -= 3; end > start; end -= 3 {
		number = number[:end] + "," + number[end:]
	}
	return number
}

// Sentence starts a message with a capital, unless it starts with a name or a command.
func Sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if word == "" || word == "paddock" || strings.ContainsAny(word, "_.:") || strings.HasPrefix(word, "-") {
		return message
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:]
}

// List joins items as a sentence does, and counts those past the first few.
func List(items []string) string {
	const mostListed = 5
	if len(items) > mostListed {
		items = append(items[:mostListed-1:mostListed-1], Group(strconv.Itoa(len(items)-mostListed+1))+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Cut shortens text to a number of characters, the mark of the cut included.
func Cut(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	count, last := 0, 0
	for i := range text {
		count++
		if count > characters {
			return text[:last] + "…"
		}
		last = i
	}
	return text
}

// Spaced returns a name as words: "order total" for OrderTotal.
func Spaced(name string) string { return strings.Join(Split(name), " ") }

// Among reports whether a word is in a list that spaces separate.
func Among(word, list string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

// HasAny reports whether one of the words is in a list that spaces separate.
func HasAny(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
}
