package words

import (
	"slices"
	"strings"
)

// Stems returns the words of text that carry meaning, with English endings removed, so that "Shipped orders" and
// "order_shipping" meet.
func Stems(text string) []string {
	stems := slices.DeleteFunc(Split(text), isFiller)
	for i, word := range stems {
		stems[i] = stem(word, "ies", "ied", "ing", "ed", "es", "s")
	}
	return stems
}

// Nouns is Stems for the name of a thing. Singular and plural come out alike, but a booking is no book.
func Nouns(name string) []string {
	nouns := slices.DeleteFunc(Split(name), func(word string) bool { return isFiller(word) && word != "show" })
	for i, word := range nouns {
		nouns[i] = stem(word, "ies", "es", "s")
	}
	return nouns
}

func isFiller(word string) bool {
	switch word {
	case "a", "all", "an", "and", "are", "as", "at", "be", "by", "did", "do", "does", "each", "for", "from", "give", "has",
		"have", "how", "i", "in", "is", "it", "many", "me", "most", "much", "of", "on", "or", "our", "per", "s", "show", "that",
		"the", "their", "there", "this", "to", "was", "we", "were", "what", "when", "where", "which", "who", "with":
		return true
	}
	return false
}

func stem(word string, inflections ...string) string {
	const shortestStem = 3
	strip := func(endings ...string) {
		for _, ending := range endings {
			base, found := strings.CutSuffix(word, ending)
			if found && len(base) >= shortestStem && (ending != "s" || !strings.HasSuffix(base, "s")) {
				word = base
				return
			}
		}
	}
	if word == "people" {
		return "person"
	}
	strip(inflections...)
	strip("ie", "e", "y")
	strip("ss", "s")
	if n := len(word); n > shortestStem && word[n-1] == word[n-2] && 'a' <= word[n-1] && word[n-1] <= 'z' {
		word = word[:n-1]
	}
	return word
}

// ShareARoot reports whether two stems are the same, or one makes a noun of the other, as "rental" does of "rent".
func ShareARoot(one, other string) bool {
	if len(one) > len(other) {
		one, other = other, one
	}
	ending, isStart := strings.CutPrefix(other, one)
	return isStart && (ending == "" || ending == "al" || ending == "ment")
}
