package tabular

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/base/words"
)

const maxWorkbookBytes = 4 << 30

// workbook streams an XLSX file. excelize was measured, and cannot serve: its stream of rows gives no cell's type or
// format, and asking for one loads the whole sheet, which took 338 MB to this reader's 53 for 100,000 rows.
type workbook struct {
	*job
	parts map[string]*zip.File // by their names in lower case
	// formats has the number format of each style, and bold whether its font is.
	formats []numberFormat
	bold    []bool
	// texts holds the shared strings end to end, and ends where each one ends.
	texts, ends *os.File
	contents    struct {
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			IsLeft bool `xml:"fullCalcOnLoad,attr"` // to whatever opens the file
		} `xml:"calcPr"`
	}
}

func readWorkbook(j *job) error {
	w := &workbook{job: j, parts: map[string]*zip.File{}}
	return j.damaged(j.eachFile(w.read), "an XLSX workbook")
}

func (w *workbook) read(_ Part, file *os.File, _ int64) (err error) {
	if err := w.unzip(file); err != nil {
		return err
	}
	if w.texts, err = os.CreateTemp(w.scratch, ""); err != nil {
		return err
	}
	defer discard(w.texts)
	if w.ends, err = os.CreateTemp(w.scratch, ""); err != nil {
		return err
	}
	defer discard(w.ends)
	w.to = 0.1
	sheetParts, err := w.readContents()
	shown := 0
	for _, found := range w.contents.Sheets {
		if !strings.HasSuffix(found.State, "idden") && sheetParts[found.ID] != "" {
			shown++
		}
	}
	for i, found := range w.contents.Sheets {
		hidden := strings.HasSuffix(found.State, "idden")
		s := sheet{job: w.job, sheetName: found.Name, unit: "row"}
		s.end = 0.1 + 0.9*float64(i+1)/float64(len(w.contents.Sheets))
		s.place = Place{Sheet: found.Name, Alone: shown == 1 && !hidden}
		if err == nil && sheetParts[found.ID] != "" {
			err = w.readSheet(s, sheetParts[found.ID], hidden)
		}
	}
	return err
}

func discard(temporary *os.File) {
	_ = temporary.Close()
	_ = os.Remove(temporary.Name()) // what stays is removed with its folder
}

// definedTable is a range that the workbook calls a table.
type definedTable struct {
	Name  string `xml:"displayName,attr"`
	Range string `xml:"ref,attr"`
	// HeaderRows is 0 or, if it is not given, 1.
	HeaderRows string `xml:"headerRowCount,attr"`
	TotalRows  int    `xml:"totalsRowCount,attr"`
}

// readSheet reads the tables that a sheet defines, or else all of it. Several go by their own names.
func (w *workbook) readSheet(s sheet, part string, hidden bool) (err error) {
	wanted := false
	err = s.table(func(s *sheet) error {
		wanted = !hidden || s.Named
		if !wanted {
			s.note("", "it is hidden in the workbook, and is left out; %s confirms that, and %s reads it",
				s.flag("ignore=true"), s.flag("ignore=false"))
		}
		return nil
	})
	if !wanted {
		return err
	}
	p := &sheetReader{book: w}
	if p.stored, err = os.CreateTemp(w.scratch, ""); err != nil {
		return err
	}
	defer discard(p.stored)
	p.sheet = &s
	parse := sync.OnceValue(func() error { return p.parse(part) })
	related, _ := w.relations(part) // most sheets have none
	defined := make([]definedTable, max(len(related["table"]), 1))
	for i, r := range related["table"] {
		if err := w.decode(r.Target, &defined[i]); err != nil {
			return err
		}
	}
	for _, each := range defined {
		if len(defined) > 1 {
			s.place = Place{Sheet: each.Name}
		}
		err := s.table(func(s *sheet) error {
			if err := parse(); err != nil {
				return w.damaged(err, "an XLSX workbook")
			}
			if each.Range == "" || len(defined) == 1 && s.Settings.Header != "" {
				return s.readGrid(p.eachRow)
			}
			return s.readGrid(p.within(s, each, len(defined) == 1))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unzip refuses a workbook by the sizes that it declares. It is a guarantee: archive/zip gives no more than those.
func (w *workbook) unzip(file *os.File) error {
	magic := make([]byte, 4)
	if _, _ = file.ReadAt(magic, 0); string(magic) == "\xd0\xcf\x11\xe0" {
		return w.unsupported()
	}
	archive, err := zip.NewReader(file, w.Size)
	if err != nil {
		return err
	}
	var unpacked int64
	for _, part := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
		unpacked += int64(min(part.UncompressedSize64, maxWorkbookBytes+1))
	}
	if err := w.checkUnpacked(unpacked); err != nil || unpacked <= maxWorkbookBytes {
		return err
	}
	return fault.New(fault.Limit, "%q unpacks to more than %d GiB; save its sheets as CSV",
		w.Name, maxWorkbookBytes>>30)
}

// withXML calls use with a part's decoder. That holds all that it is asked for, so use must renew its allowance.
func (w *workbook) withXML(name string, use func(decoder *xml.Decoder, renew func()) error) error {
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return errMalformed
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	var renewed int64
	input := &watched{Reader: content, after: func(count int64) error {
		if count-renewed > 2*maxRowBytes {
			return fault.New(fault.Limit, "%q has a value larger than %d MiB; remove it", w.Name, maxRowBytes>>20)
		}
		return w.advance(count, int64(part.UncompressedSize64))
	}}
	text := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	decoder := xml.NewDecoder(bufio.NewReaderSize(text, 64<<10))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return use(decoder, func() { renewed = input.count })
}

func (w *workbook) decode(part string, into any) error {
	return w.withXML(part, func(decoder *xml.Decoder, _ func()) error { return decoder.Decode(into) })
}

// element is an XML tag.
type element xml.StartElement

func (e element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walk calls open at each start tag of a part, and finish at each end tag with the text before it. The text of a
// string's runs comes with its end, without the phonetic guide that Japanese ones carry.
func (w *workbook) walk(part string, open func(element), finish func(name string, text []byte) error) error {
	return w.withXML(part, func(decoder *xml.Decoder, renew func()) error {
		var text, runs []byte
		for depth, phonetic := 0, false; ; {
			token, err := decoder.RawToken()
			switch token := token.(type) {
			case xml.StartElement:
				text, depth, phonetic = text[:0], depth+1, phonetic || token.Name.Local == "rPh"
				open(element(token))
			case xml.CharData:
				text = append(text, token...)
			case xml.EndElement:
				name := token.Name.Local
				if name == "t" && !phonetic && len(runs) <= maxRowBytes {
					runs = append(runs, text...)
				} else if name == "si" || name == "is" {
					text, runs = runs, text[:0]
				}
				renew()
				err = finish(name, text)
				text, depth, phonetic = text[:0], depth-1, phonetic && name != "rPh"
			}
			if errors.Is(err, io.EOF) && token == nil && depth == 0 {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// relations returns the parts that a part refers to, by their kinds.
func (w *workbook) relations(of string) (map[string][]relation, error) {
	var list struct{ Relationship []relation }
	dir, name := path.Split(of)
	err := w.decode(dir+"_rels/"+name+".rels", &list)
	found := map[string][]relation{}
	for _, r := range list.Relationship {
		if !path.IsAbs(r.Target) {
			r.Target = path.Join(dir, r.Target)
		}
		r.Target = strings.TrimPrefix(r.Target, "/")
		found[path.Base(r.Type)] = append(found[path.Base(r.Type)], r)
	}
	return found, err
}

// readContents returns the sheets' parts by their ids, having read what they share.
func (w *workbook) readContents() (map[string]string, error) {
	related, err := w.relations("")
	if err != nil || related["officeDocument"] == nil {
		return nil, errMalformed
	}
	main := related["officeDocument"][0].Target
	related, err = w.relations(main)
	err = errors.Join(err, w.decode(main, &w.contents))
	w.from1904 = w.contents.Properties.From1904
	shared := map[string]func(string) error{"styles": w.readStyles, "sharedStrings": w.readSharedStrings}
	for kind, read := range shared {
		if related[kind] != nil && w.parts[strings.ToLower(related[kind][0].Target)] != nil {
			err = errors.Join(err, read(related[kind][0].Target))
		}
	}
	sheets := map[string]string{}
	for _, r := range related["worksheet"] {
		sheets[r.ID] = r.Target
	}
	return sheets, err
}

func (w *workbook) readStyles(part string) error {
	type style struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
		Font uint   `xml:"fontId,attr"`
	}
	var styles struct {
		Custom []style `xml:"numFmts>numFmt"`
		Used   []style `xml:"cellXfs>xf"`
		Fonts  []struct {
			Bold *struct {
				Value string `xml:"val,attr"`
			} `xml:"b"`
		} `xml:"fonts>font"`
	}
	err := w.decode(part, &styles)
	custom := map[int]numberFormat{}
	for _, s := range styles.Custom {
		custom[s.ID] = parseNumberFormat(s.Code)
	}
	for _, s := range styles.Used {
		format, isCustom := custom[s.ID]
		if !isCustom {
			format = builtInFormat(s.ID)
		}
		hasWeight := s.Font < uint(len(styles.Fonts)) && styles.Fonts[s.Font].Bold != nil
		w.bold = append(w.bold, hasWeight && !Has([]string{"0", "false"}, styles.Fonts[s.Font].Bold.Value))
		w.formats = append(w.formats, format)
	}
	return err
}

var escapes = words.Pattern(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape restores each character that XML cannot hold, such as _x000D_.
func unescape(text string) string {
	return escapes().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x000D_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

func (w *workbook) readSharedStrings(part string) error {
	texts, ends := bufio.NewWriter(w.texts), bufio.NewWriter(w.ends) // they keep their errors
	var end uint64
	_ = binary.Write(ends, binary.LittleEndian, end)
	err := w.walk(part, func(element) {}, func(name string, text []byte) error {
		if name != "si" {
			return nil
		}
		size, _ := texts.Write(text)
		end += uint64(size)
		return binary.Write(ends, binary.LittleEndian, end)
	})
	return errors.Join(err, texts.Flush(), ends.Flush())
}

func (w *workbook) sharedString(number string) (string, error) {
	var bounds [16]byte
	index, err := strconv.ParseUint(strings.TrimSpace(number), 10, 32)
	if _, missing := w.ends.ReadAt(bounds[:], 8*int64(index)); err != nil || missing != nil {
		return "", errMalformed
	}
	start, end := binary.LittleEndian.Uint64(bounds[:]), binary.LittleEndian.Uint64(bounds[8:])
	text := make([]byte, end-start)
	_, err = w.texts.ReadAt(text, int64(start))
	return string(text), err
}
