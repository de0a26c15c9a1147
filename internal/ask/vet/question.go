package vet

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/sql/read"
	"github.com/paddock/paddock/internal/sql/review"
)

// count(*) over customers and their orders is right for "how many orders" and wrong for "how many customers". Only the
// question can tell, so its words are matched with the names in the query. This knows English; in another language
// the checks fall back on what the query alone shows.

type question struct {
	asked string
	// counted has the stems of each thing that is counted, such as "car makers".
	counted [][]string
	stems   []string
	// text is its words in lower case, each between spaces.
	text string
	// wantsDistinct means that it has a word such as "different".
	wantsDistinct bool
	synonyms      map[string][]string
}

const (
	distinctWords = "distinct different unique distinctive"
	kindWords     = "type types kind kinds sort sorts"
	smallNumbers  = "one two three four five six seven eight nine ten"
)

func readQuestion(subject Subject) question {
	q := question{asked: subject.Question, stems: words.Stems(subject.Question), synonyms: subject.Synonyms}
	all := words.Split(subject.Question)
	q.text = " " + strings.Join(all, " ") + " "
	for i, word := range all {
		before := all[max(i-1, 0)]
		q.wantsDistinct = q.wantsDistinct || words.Among(word, distinctWords)
		isNumber := words.Among(word, smallNumbers) || strings.Trim(word, "0123456789") == ""
		var phrase []string
		if words.Among(word, "many most fewest least count") ||
			word == "of" && words.Among(before, "number numbers amount") ||
			isNumber && words.Among(before, "than least most exactly") {
			rest := all[i+1:]
			if len(rest) > 2 && words.Among(rest[0], kindWords) && rest[1] == "of" {
				q.wantsDistinct = true
			}
			phrase = nounPhrase(rest)
		}
		if len(phrase) == 0 && words.Among(word, "count counts") && i > 0 {
			phrase = words.Stems(before)
		}
		if len(phrase) > 0 {
			q.counted = append(q.counted, phrase)
		}
	}
	return q
}

func (q question) has(list string) bool { return words.HasAny(strings.Fields(q.text), list) }

var year = words.Pattern(` (19|20)\d\d `)

func (q question) hasYear() bool { return year().MatchString(q.text) }

// names reports whether the question has a word that sets the column apart.
func (q question) names(column read.Column) bool {
	return slices.ContainsFunc(words.Stems(column.Name), func(stem string) bool {
		return !words.Among(stem, "id nam") && slices.Contains(q.stems, stem)
	})
}

// nounPhrase returns the stems of the first few words, up to a plural or a word that starts something else.
func nounPhrase(rest []string) []string {
	const longest = 3
	var phrase []string
	for _, word := range rest {
		if len(phrase) == 0 && (words.Among(word, "the of all total our") || words.Among(word, distinctWords)) {
			continue
		}
		stems := words.Stems(word)
		if len(stems) == 0 || words.Among(word, "number amount than had not whose without across "+smallNumbers) ||
			word[0] <= '9' {
			break
		}
		phrase = append(phrase, stems...)
		if len(phrase) == longest || strings.HasSuffix(word, "s") ||
			words.Among(word, "people staff children") {
			break
		}
	}
	return phrase
}

// likeness scores how well a name fits a phrase. It is zero unless the name has the phrase's last word.
func likeness(phrase []string, name string) float64 {
	stems := slices.DeleteFunc(words.Stems(name), func(stem string) bool { return words.Among(stem, "id cod nam") })
	head := phrase[len(phrase)-1]
	if !slices.Contains(stems, head) {
		if len(head) > 3 && strings.Contains(strings.ToLower(name), head) {
			return 0.1 // as in countrylanguage
		}
		return 0
	}
	shared := 0.0
	for _, stem := range stems {
		if slices.Contains(phrase, stem) {
			shared++
		}
	}
	return shared + shared/float64(len(stems))
}

func (q question) tableLikeness(phrase []string, id string) float64 {
	best := likeness(phrase, id[strings.LastIndex(id, ".")+1:])
	for _, synonym := range q.synonyms[id] {
		best = max(best, likeness(phrase, synonym))
	}
	return best
}

func (q question) sourceLikeness(phrase []string, source *read.Source) float64 {
	if source.Table != nil {
		return q.tableLikeness(phrase, source.Table.ID())
	}
	return 0 // a subquery's name says little about what one row of it is
}

// columnLikeness goes by the column's own name, and a little less by the table that it refers to.
func (q question) columnLikeness(phrase []string, column read.Column) float64 {
	best := likeness(phrase, column.Name)
	if target := review.ReferredTable(column); target != "" {
		best = max(best, 0.9*q.tableLikeness(phrase, target))
	}
	return best
}

// mentions reports whether the question has any word of a source's name that the other sources' names lack.
func (q question) mentions(source *read.Source, others []*read.Source) bool {
	return slices.ContainsFunc(words.Stems(source.Title()), func(stem string) bool {
		return slices.Contains(q.stems, stem) && !slices.ContainsFunc(others, func(other *read.Source) bool {
			return other != source && slices.Contains(words.Stems(other.Title()), stem)
		})
	})
}

// noun returns what one row of a table is called: "order" for orders.
func noun(name string) string {
	parts := words.Split(name)
	if len(parts) != 1 {
		return "row of " + name
	}
	switch word := parts[0]; {
	case word == "people":
		return "person"
	case strings.HasSuffix(word, "ies") && !words.Among(word, "movies series species"):
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "ses") || strings.HasSuffix(word, "hes") || strings.HasSuffix(word, "xes") ||
		words.Among(word, "series species") ||
		strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") || strings.HasSuffix(word, "is"):
		return "row of " + name // the singular is anyone's guess
	default:
		return strings.TrimSuffix(word, "s")
	}
}

func nounOf(source *read.Source) string {
	if source.Table == nil {
		return "row of " + source.Title()
	}
	return noun(source.Table.Name)
}

func (c *checker) checkOmissions() {
	for _, what := range review.Omissions(c.query, c.question.asked) {
		message := "This probably answers another question: yours asks " + what + "."
		c.say(table.Wrong, Omitted, message, "The question asks "+what+".")
	}
}
