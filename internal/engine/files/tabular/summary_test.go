package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// judged returns the first value of each row that is read as data, and the notes.
func judged(t *testing.T, content string, rule Rule) (keys []string, said string) {
	var grid []row
	for i, line := range strings.Split(content, "\n") {
		grid = append(grid, row{Number: i + 1})
		for text := range strings.SplitSeq(line, ",") {
			grid[i].Cells = append(grid[i].Cells, loose(text))
		}
	}
	c := &collector{}
	s := &sheet{job: &job{Receiver: c, ctx: t.Context()}, unit: "line", pointIsUsual: true}
	s.Settings.Header, s.Rule = "1", rule
	err := s.readGrid(func(visit func(row) error) (err error) {
		for i := 0; i < len(grid) && err == nil; i++ {
			err = visit(grid[i])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range c.lines[1:] {
		key, _, _ := strings.Cut(line, " ")
		keys = append(keys, strings.Trim(key, "'"))
	}
	return keys, strings.Join(c.notes, "\n")
}

// A row that starts with - is to be left out, and the first that starts with ? is to be named in a warning.
func TestTotalsAreFoundByArithmeticAndShape(t *testing.T) {
	for name, rows := range map[string]string{
		"halves":              "Jan,100 Feb,120 Mar,90 Apr,110 May,130 Jun,150 -H1,700 Jul,100 Aug,90 Sep,80 Oct,120 Nov,140 Dec,200 -H2,730",
		"round quarters":      "Jan,100 Feb,200 Mar,300 -Q1,600 Apr,100 May,100 Jun,200 -Q2,400 -H1,1000",
		"an open quarter":     "Jan,110 Feb,205 Mar,330 -Q1,645 Apr,120 May,135 Jun,210 -Q2,465 Jul,100 Aug,200 ?Sep,300",
		"a balance":           "Opening,1000.00 Rent,-650.25 Pay,2100.10 Food,-84.37 -Closing,2365.48",
		"signed profits":      "Revenue,12500 Goods,-4730 -Gross,7770 Rent,-1200 Wages,-3115 -Operating,3455",
		"a margin":            "North,10 South,20 -All,30",
		"all as a value":      "Kids,10 All,20 Adults,31 Alle,60",
		"a difference":        "?Revenue,12513.20 Goods,4730.15 Gross,7783.05 Staff,12",
		"totals less totals":  "a,510 b,520 -Total,1030 c,310 d,105 -Total,415 ?Net,615",
		"regions":             "Oslo,10,1 Bergen,25,3 -Norway,35,4 Lund,5,2 -Sweden,5,2 Ribe,7,2 Vejle,9,6 -Denmark,16,8",
		"no labels":           "a,10 b,20 -,30 c,5 d,7 -,12",
		"Finnish":             "a,1250.5 b,310.25 c,99.9 -Kaikki,1660.65",
		"with a ratio":        "a,1250,0.2 b,313,0.4 -North,1563,0.24 c,771,0.1 d,402,0.3 -South,1173,0.17",
		"with a year":         "a,2024,125 b,2024,31 -North,2024,156 c,2024,77 d,2024,40 -South,2024,117",
		"under headings":      "Food, a,125 b,31 -All,156 Cars, c,77 d,40 -All,117",
		"a pivot table":       "-North,30 a,10 b,20 -South,12 c,5 d,7 -Grand~Total,42",
		"heads within heads":  "-World,1101 -Africa,356 a,125 b,231 -Asia,745 c,402 d,343",
		"another pivot table": "a,10 b,20 -North~Result,30 c,5 -South~Result,5 -Total~Result,35",
		"a rating":            "a,10,200,3,7 b,30,100,9,1 average,20,900,1,2 c,5,400,2,",
		"one half":            "Jan,10 Feb,20 Mar,30 Apr,40 May,50 Jun,60 -H1,210",
		"a sum like a month":  "Jan,10 Feb,20 Mar,30 -Q1,60 Apr,40 May,50 Jun,60 -Q2,150",
		"a flat budget":       "Jan,100 Feb,100 Mar,100 -Q1,300 Apr,100 May,100 Jun,100 -Q2,300",
		"rounded":             "a,33.3 b,33.3 c,33.3 ?Net,100.0",
		"unsigned profits":    "Revenue,10000 Goods,4000 ?Gross,6000 Rent,1200 Wages,2500 Net,2300",
		"on top":              "-World,70123 a,20001 b,30110 c,20012",
		"once, and round":     "Rent,1200 Coffee,80 ?Office,1280 Travel,500",
		"chance":              "a,1 b,2 c,3 d,4 e,5 f,6",
		"multiples of prices": "a,9.99 b,19.98 c,29.97 d,9.99 e,9.99 f,19.98",
		"bills and refunds":   "a,123.45 b,-123.45 c,123.45 d,123.45 e,-123.45 f,123.45",
		"the same each time":  "a,49.95 b,49.95 c,49.95 d,49.95 e,49.95 f,49.95",
		"doubling":            "a,1 b,1 c,2 d,4 e,8 f,16 g,32 h,64 i,128 j,256 ?k,512",
		"Fibonacci":           "a,1 b,2 c,3 d,5 e,8 f,13 g,21 h,34 i,55 j,89 k,144 l,233",
	} {
		content, doubt := "k"+strings.Repeat(",v", strings.Count(strings.Fields(rows)[0], ",")), ""
		var want []string
		for i, line := range strings.Fields(rows) {
			content += "\n" + strings.ReplaceAll(strings.TrimLeft(line, "-?"), "~", " ")
			if key, _, _ := strings.Cut(strings.TrimPrefix(line, "?"), ","); line[0] != '-' {
				want = append(want, key)
			}
			if line[0] == '?' {
				doubt = fmt.Sprintf("line %d: rows that look like totals", i+2)
			}
		}
		got, said := judged(t, content, Rule{})
		if !slices.Equal(got, want) || !strings.Contains(said, doubt) || doubt == "" && strings.Contains(said, "look like") {
			t.Errorf("%s\n got: %s\nwant: %s\nsaid: %s\nwant: %s", name, got, want, said, doubt)
		}
	}
}

func TestAHiddenColumnMakesNoTotal(t *testing.T) {
	const content = "k,v,secret\na,1,1250.5\nb,2,310.25\nc,9,99.9\nd,4,1660.65\n"
	if got, said := judged(t, content, Rule{Hidden: []string{"secret"}}); len(got) != 4 || said != "" {
		t.Errorf("got %s, and said %s", got, said)
	}
}

func ordinaryValues(dice *rand.Rand) []func() float64 {
	prices := []float64{9.99, 15, 24.99, 5, 20, 49.98}
	return []func() float64{
		func() float64 { return float64(dice.IntN(2)) },
		func() float64 { return float64(1 + dice.IntN(5)) },
		func() float64 { return float64(dice.IntN(21) - 10) },
		func() float64 { return float64(50 * dice.IntN(20)) },
		func() float64 { return prices[dice.IntN(len(prices))] },
		func() float64 { return float64(dice.IntN(100)) },
		func() float64 { return math.Ceil(math.Exp(3 + dice.NormFloat64())) },
		func() float64 { return float64(dice.IntN(200_000)-100_000) / 100 },
		func() float64 { return float64(dice.IntN(100_000)) / 100 },
	}
}

func TestOrdinaryDataLosesNoRow(t *testing.T) {
	const tables = 2000
	dice, warned := rand.New(rand.NewPCG(1, 2)), 0
	kinds := ordinaryValues(dice)
	for range tables {
		count, gaps := 3+dice.IntN([]int{8, 40, 300}[dice.IntN(3)]), dice.IntN(4) == 0
		columns := []func() float64{kinds[dice.IntN(len(kinds))], kinds[dice.IntN(len(kinds))]}[:1+dice.IntN(2)]
		content := "k" + strings.Repeat(",v", len(columns))
		for range count {
			content += "\nx"
			for _, value := range columns {
				content += fmt.Sprint(",", value())
			}
			if gaps && dice.IntN(5) == 0 {
				content += "\n"
			}
		}
		got, said := judged(t, content, Rule{})
		if len(got) != count {
			t.Errorf("%.300s\nin %.300q", said, content)
		} else if strings.Contains(said, "look like") {
			warned++
		}
	}
	if t.Log(warned, "were warned of"); warned > tables/25 {
		t.Errorf("%d of %d tables got a warning", warned, tables)
	}
}

func TestAWordLikeALabelIsAValueLikeAnother(t *testing.T) {
	dice, lost := rand.New(rand.NewPCG(5, 6)), map[string]int{}
	kinds := append(ordinaryValues(dice), func() float64 { return float64(2020 + dice.IntN(3)) })
	for _, word := range []string{"Average", "Above average", "Media", "Total Wine", "Overall fit", "Max", "All", "Sum insured"} {
		for range 100 {
			count, content, isFirst := 3+dice.IntN([]int{8, 40, 300}[dice.IntN(3)]), "k,m,v,w", dice.IntN(2)
			v, w := kinds[dice.IntN(len(kinds))], kinds[dice.IntN(len(kinds))]
			for range count {
				texts := []string{"x", []string{"Good", "Poor", "Fair", word}[dice.IntN(4)]}
				content += fmt.Sprintf("\n%s,%s,%v,%v", texts[isFirst], texts[1-isFirst], v(), w())
			}
			if got, said := judged(t, content, Rule{}); len(got) != count {
				lost[word]++
				t.Logf("%.60s %d of %d\nin %.200q", said, len(got), count, content)
			}
		}
	}
	if len(lost) > 0 {
		t.Errorf("tables that lost rows: %v", lost)
	}
}

// group returns a group's lines with those of its subtotals, and its sum in cents.
func group(dice *rand.Rand, depth, parts int, isAbove bool) (lines []string, cents int) {
	if depth == 0 {
		cents = 1 + dice.IntN(100_000)
		return []string{fmt.Sprintf("item,%.2f", float64(cents)/100)}, cents
	}
	for range parts {
		inner, sum := group(dice, depth-1, 2+dice.IntN(8), isAbove)
		lines, cents = append(lines, inner...), cents+sum
	}
	total := fmt.Sprintf("group,%.2f", float64(cents)/100)
	if isAbove {
		return slices.Insert(lines, 0, total), cents
	}
	return append(lines, total), cents
}

func TestSubtotalsOfAnyNameAreLeftOut(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for table := range 300 {
		depth, parts, isAbove := 2+table/2%2, 2+dice.IntN(6), table%2 == 0
		if table < 4 {
			parts = 400
		}
		lines, _ := group(dice, depth, parts, isAbove)
		content := "k,v\n" + strings.Join(lines, "\n")
		got, said := judged(t, content, Rule{})
		if want := strings.Count(content, "item"); len(got) != want || slices.Contains(got, "group") {
			t.Errorf("table %d: got %d rows for %d, and said %s\nin %.300q", table, len(got), want, said, content)
		}
	}
}
