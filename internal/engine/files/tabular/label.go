package tabular

import (
	"slices"
	"strings"
	"unicode"
)

// label is what a row calls itself.
type label uint8

const (
	otherLabel label = iota + 1
	meanLabel
	openingLabel // of a balance
	closingLabel
	totalLabel      // among other words, as in North Total
	plainTotalLabel // and nothing else
	grandTotalLabel // as a pivot table writes it, even for an average
)

var labels = func() map[string]label {
	found := map[string]label{}
	for kind, list := range map[label]string{
		otherLabel: `min max minimum maximum median count stdev stddev std_dev anzahl grand_count grand_min grand_max`,
		meanLabel: `average avg avg. mean schnitt durchschnitt mittelwert moyenne promedio media média
			gemiddelde średnia среднее ortalama 平均 平均值 평균`,
		openingLabel: `opening_balance beginning_balance starting_balance previous_balance balance_forward balance_b/f
			brought_forward balance_brought_forward balance_at_start_of_period anfangssaldo alter_kontostand beginsaldo
			saldo_inicial saldo_anterior saldo_iniziale solde_initial ancien_solde 期初余额`,
		closingLabel: `closing_balance ending_balance final_balance balance_c/f carried_forward balance_carried_forward
			balance_at_end_of_period endsaldo schlusssaldo neuer_kontostand eindsaldo saldo_final saldo_finale
			saldo_do_dia solde_final nouveau_solde 期末余额`,
		grandTotalLabel: `grand_total grandtotal gesamtergebnis total_général total_general total_geral 総計
			percentage_of_total %_of_total`,
		totalLabel: `total totals tot. ttl subtotal sub-total sum overall altogether summe gesamt gesamtsumme
			gesamtbetrag gesamtkosten ergebnis zwischensumme insgesamt totaal subtotaal eindtotaal totale
			totali subtotale totalt
			totaux sous-total somme suma soma somma summa delsumma yhteensä välisumma razem ogółem
			celkem celkom i_alt součet spolu összesen toplam ukupno skupaj kokku jumlah tổng итого итог всего разом
			всього общо σύνολο المجموع الإجمالي סה"כ कुल รวม 合計 合计 小計 小计 總計 总计 計 汇总 합계 소계 총계`,
	} {
		for word := range strings.FieldsSeq(list) {
			found[strings.ReplaceAll(word, "_", " ")] = kind
		}
	}
	return found
}()

// labelOf looks at the first and the last word of each short text, from the left up to the first amounts.
func (s *summaries) labelOf(r row) (found label) {
	const longest, mostTexts = 48, 4
	texts, found := 0, s.labelOfFormulas(r)
	if found == grandTotalLabel {
		return found
	}
	for i, value := range r.Cells {
		if value.Form != written || len(value.Text) > longest || isPlain(value.Text) ||
			!strings.ContainsFunc(value.Text, unicode.IsLetter) {
			continue
		}
		whole, part := labelsIn(value.Text)
		if whole >= plainTotalLabel || whole == otherLabel && r.first() == i {
			return whole
		}
		found = max(found, part)
		texts++
		if texts == mostTexts {
			break
		}
	}
	if found == otherLabel { // as in iPhone Pro Max
		return 0
	}
	return found
}

// doubtLabels takes a label for a value, such as a rating or a shop, if few of the rows with that text bear it out.
func (s *summaries) doubtLabels() {
	isUnproven := func(r *suspect) bool { return s.verdicts[r.Number] != summary }
	byText := map[string][]*suspect{}
	for _, r := range s.suspects {
		if r.label > 0 && r.label < grandTotalLabel {
			at := slices.IndexFunc(r.Cells, func(c cell) bool { return s.labelOf(row{Cells: []cell{c}}) == r.label })
			byText[r.at(at).Text] = append(byText[r.at(at).Text], r)
		}
	}
	for _, alike := range byText {
		kind, proven := alike[0].label, slices.DeleteFunc(slices.Clone(alike), isUnproven)
		isValue := 10*len(proven) <= len(alike) || kind < plainTotalLabel && 2*len(proven) <= len(alike) ||
			kind == otherLabel && len(alike) > 1 // as for two men called Max
		for i := 0; i < len(proven) && isValue; i++ {
			delete(s.verdicts, proven[i].Number)
		}
	}
}

// labelOfFormulas takes a formula over its own column for a label. Beside a number of another kind it is a weak one.
func (s *summaries) labelOfFormulas(r row) (found label) {
	for i := 0; i < len(r.Cells) && s.sheetName != ""; i++ {
		found = max(found, r.Cells[i].Sums)
	}
	if found > 0 && slices.ContainsFunc(r.Cells, func(c cell) bool { return c.Sums == 0 && looks(c) == likeNumber }) {
		return totalLabel
	}
	return found
}

// labelsIn returns the label that a whole text is, and the strongest that its first or last word is.
func labelsIn(text string) (whole, part label) {
	if text[0] < 'A' || text[len(text)-1] < '0' || text[len(text)-1] == ':' || text[len(text)-1] == '=' ||
		text[0] == '[' {
		text = strings.Trim(text, " :*()[]=-") // which is slow
	}
	if !mayOpenLabel[openingOf(text)] && !mayOpenLabel[openingOf(lastWord(text))] && isASCII(text) {
		return 0, 0
	}
	text, _, _ = strings.Cut(strings.ReplaceAll(strings.ToLower(text), "\u3000", ""), " as of ")
	if text == "ø" { // beside a number it is a diameter
		return meanLabel, meanLabel
	}
	whole = labels[text]
	if whole == totalLabel {
		whole = plainTotalLabel
	}
	part = max(whole, labels[firstWord(text)], labels[lastWord(text)])
	if ending := text[max(len(text)-len("合計"), 0):]; !isASCII(ending) {
		part = max(part, labels[ending])
	}
	return whole, min(part, totalLabel)
}

func isBetweenWords(r rune) bool { return r < '0' && r != '.' && r != '\'' || r == ':' || r == '_' }

func firstWord(text string) string {
	if end := strings.IndexFunc(text, isBetweenWords); end >= 0 {
		return text[:end]
	}
	return text
}

func lastWord(text string) string { return text[strings.LastIndexFunc(text, isBetweenWords)+1:] }

// mayOpenLabel rules most words out by their opening, far sooner than they could be looked up.
var mayOpenLabel = func() (openings [1 << 15]bool) {
	for word := range labels {
		openings[openingOf(word)] = true
	}
	return openings
}()

// openingOf numbers a word by its first three letters, in either case.
func openingOf(word string) (number int) {
	for i := range min(len(word), 3) {
		number = number<<5 | int(word[i]&31)
	}
	return number
}

var (
	partOfAbove = verdict{`rows such as "of which", which are parts of the row above, are left out; ` +
		"`footer: 0` keeps them", true}
	doubtfulPart = verdict{"rows that look like parts of the row above are counted as data, so a sum may be too high",
		false}
	partOpenings = []string{
		"of which", "thereof", "o/w", "davon", "darunter", "dont", "di cui", "waarvan", "varav", "heraf", "hvorav",
		"w tym", "de los cuales", "de las cuales", "dos quais", "das quais", "в том числе", "из них",
	}
)

// judgePart finds a row whose figures follow a label such as "of which online".
func (s *summaries) judgePart(r row) verdict {
	isFigure := func(c cell) bool { return scanNumber(c).isNumber() }
	for i, c := range r.Cells {
		found := partIn(c.Text)
		if found.remark != "" && s.Settings.Footer != "0" && slices.ContainsFunc(r.Cells[i+1:], isFigure) {
			return found
		}
	}
	return verdict{}
}

func partIn(text string) verdict {
	if text == "" || text[0] >= '0' && text[0] <= '9' {
		return verdict{}
	}
	if text[0] < 'A' || text[0] > 'z' {
		text = strings.TrimLeft(text, " \u00a0-–—•*.(")
	}
	for _, opening := range partOpenings {
		size := len(opening)
		if len(text) < size || text[0]|0x20 != opening[0]|0x20 || !strings.EqualFold(text[:size], opening) ||
			len(text) > size && !strings.Contains(" :,.)", text[size:size+1]) {
			continue
		}
		if opening == "dont" || strings.HasPrefix(text, "Davon") || strings.HasPrefix(text, "DAVON") {
			return doubtfulPart // as in "dont know", or a man's name
		}
		return partOfAbove
	}
	return verdict{}
}
