package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/base/fault"
)

// cell is a value before it has a type. Its fields are exported for encoding/gob. It is kept small enough for the
// compiler to hold in registers, as each is copied many times.
type cell struct {
	Text  string
	Form  form
	Doubt doubt
	// Sums is the label of a formula that only summarises other rows of its column.
	Sums label
}

type form uint8

const (
	blank     form = iota
	written        // as a person might write anything
	numeric        // a number as programs write it, whatever the locale
	nested         // JSON
	untouched      // of the type that the file declares
)

func (f form) of(text string) cell { return cell{Text: text, Form: f} }

func (c cell) isFilled() bool { return c.Form != blank }

// loose returns the cell for text whose surrounding space means nothing.
func loose(text string) cell {
	if text = trim(text); text == "" {
		return cell{}
	}
	return written.of(text)
}

func trim(text string) string {
	if text == "" || text[0]-'!' < 0x5e && text[len(text)-1]-'!' < 0x5e { // both ends are printable ASCII
		return text
	}
	return strings.TrimSpace(strings.Trim(text, "\x00\x1a"))
}

// row is valid until the next one is read.
type row struct {
	Number int
	Cells  []cell
	// Typed has the values that need no reading, as the file gives them in their column's type. Their cells are blank.
	Typed []any
	// Remark is about the whole row. If it is LeftOut, the row is not data.
	Remark  Remark
	LeftOut bool
	// IsBold means that a workbook shows all of its values so, or has it as a table's header.
	IsBold bool
	// In delimited text, lineEnds counts those within quotes, and isSpaced means that a field starts with a space.
	lineEnds int
	isSpaced bool
	// isUnplaced means that the row filter cannot tell whose the row is.
	isUnplaced bool
	// whole has all of the cells, where Cells has only those that a viewer sees.
	whole []cell
}

func (r row) clone() row {
	r.Cells, r.whole = slices.Clone(r.Cells), slices.Clone(r.whole)
	return r
}

// withHidden returns the row as the file has it.
func (r row) withHidden() row {
	if len(r.whole) > 0 {
		r.Cells, r.whole = r.whole, nil
	}
	return r
}

func (r row) at(column int) cell {
	if column >= 0 && column < len(r.Cells) {
		return r.Cells[column]
	}
	return cell{}
}

func (r *row) set(column int, value cell) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, cell{})
	}
	r.Cells[column] = value
}

// first returns the place of the first cell that is not blank, or -1.
func (r row) first() int { return slices.IndexFunc(r.Cells, cell.isFilled) }

func (r row) filled() (count int) {
	for _, c := range r.Cells {
		if c.isFilled() {
			count++
		}
	}
	return count
}

// size is about how much memory the row takes when it is kept.
func (r row) size() int {
	const rowBytes, cellBytes = 256, 24
	size := rowBytes
	for _, c := range r.Cells {
		size += cellBytes + len(c.Text)
	}
	return size
}

func (r row) repeats(header row) bool {
	same := func(a, b cell) bool { return strings.TrimPrefix(a.Text, "\uFEFF") == b.Text }
	return slices.EqualFunc(r.Cells, header.Cells, same) && r.filled() > 1
}

// follows reports whether no empty row lies between the two.
func (r row) follows(above row) bool { return r.Number <= above.Number+above.lineEnds+1 }

// rows visits each row from the first. It returns the error that ends a visit.
type rows func(visit func(row) error) error

var errEnough = errors.New("enough rows")

// sheet is the reading of one table.
type sheet struct {
	*job
	Target
	place Place
	// sheetName is empty for a file that has no sheets, and unit is what the rows are called.
	sheetName, unit string
	// delimiter is 0 unless the rows are delimited text, each of which has every column.
	delimiter byte
	// pointIsUsual means that a decimal point goes without saying in such a file.
	pointIsUsual bool
	// end is the share of the job's work that is done with this table.
	end float64
	// next is where another table starts below this one, or 0.
	next int
	// hasRecordTypes means that each row starts with its type, which says whether it is data.
	hasRecordTypes bool
	// hidesLines means that a note may give no line's number, since that would count the line ends in hidden values.
	hidesLines bool
}

// table reads a table, and then each that is found below it, as sales_2 and so on. The settings may say to leave one.
func (s sheet) table(read func(*sheet) error) error {
	isBelowFence := false
	for n := 2; ; n++ {
		start := s.next
		err := s.Table(s.place, func(target Target) error {
			s.Target = target
			if header, _ := strconv.Atoi(s.Settings.Header); header < start { // it is that of a table above
				s.Settings.Header = ""
			}
			// What lies below a fenced table may be more of the same, so it needs a rule of its own.
			if s.Settings.Ignore || isBelowFence && s.Rule.Unruled {
				return nil
			}
			isBelowFence = isBelowFence || s.Rule.HidesTable || s.Rule.hidesSome()
			return read(&s)
		})
		if err != nil || s.next <= start {
			return err
		}
		s.place.Suffix = "_" + strconv.Itoa(n)
	}
}

func oneTable(read func(*sheet) error) func(*job) error {
	return func(j *job) error {
		return sheet{job: j, place: Place{Alone: true}, unit: "line", end: 1}.table(func(s *sheet) error {
			if j.Size > 0 && isGzip(j.Parts[0].Path) {
				if err := j.checkPacking(); err != nil {
					return err
				}
			}
			return read(s)
		})
	}
}

// pass says which share of the work that is left for this table comes next.
func (s *sheet) pass(share float64) { s.from, s.to = s.to, s.to+share*(s.end-s.to) }

func (s *sheet) note(column, format string, args ...any) {
	s.Note(Note{Remark: Remark{Column: column, Text: fmt.Sprintf(format, args...)}})
}

// numberOf returns a row's number as a note may give it.
func (s *sheet) numberOf(row int) string {
	if s.hidesLines {
		return "N"
	}
	return strconv.Itoa(row)
}

func (s *sheet) giveNothing() error {
	s.note("", "it is empty, so it gives no table")
	return nil
}

func quote(name string) string { return fmt.Sprintf("%.60q", name) }

func (s *sheet) placeOf(row int) string {
	place := quote(s.Source.Name)
	if s.sheetName != "" {
		place += ", sheet " + quote(s.sheetName)
	}
	if row > 0 {
		place += fmt.Sprintf(", %s %d", s.unit, row)
	}
	return place
}

// refuse is for the operator. It gives places and names, never values.
func (s *sheet) refuse(row int, format string, args ...any) error {
	message := s.placeOf(row) + ": " + fmt.Sprintf(format, args...)
	if strings.Contains(message, "--files ") {
		message += " (in a config, these settings go under the connection's `files`)"
	}
	return fault.New(fault.Config, "%s", message)
}

// tell is for the operator too, about a table that is read all the same.
func (s *sheet) tell(row int, format string, args ...any) {
	s.Tell(s.refuse(row, format, args...).Error())
}

func (s *sheet) tooWide(row int) error {
	return fault.New(fault.Limit, "%s: the table has more than %d columns; export fewer", s.placeOf(row), maxColumns)
}

func (s *sheet) tooLong(row int) error {
	return fault.New(fault.Limit, "%s: the row is larger than %d MiB; look there for a long list, or an open quote",
		s.placeOf(row), maxRowBytes>>20)
}

// flag returns a setting for this table as it is typed in a shell.
func (s *sheet) flag(format string, args ...any) string {
	setting := s.Prefix + fmt.Sprintf(format, args...)
	if strings.ContainsAny(setting, " \"'$&()*;<>?[\\]`{|}!#") {
		setting = "'" + strings.ReplaceAll(setting, "'", `'\''`) + "'"
	}
	return "--files " + setting
}
