package tabular

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paddock/paddock/internal/base/words"
)

const bufferBytes = 256 << 10

// watched is a reader that tells how much it has given after each read.
type watched struct {
	io.Reader
	count int64
	after func(count int64) error
}

func (w *watched) Read(into []byte) (int, error) {
	n, err := w.Reader.Read(into)
	w.count += int64(n)
	if stop := w.after(w.count); stop != nil {
		return 0, stop
	}
	return n, err
}

var otherFormat = words.Pattern(
	`^(PK\x03\x04|.{1,4}\x11|PAR1\x15|SQLite format 3|\x1f|%PDF-|(?i:<!doctype|<html|<\?xml))`)

// eachText visits each part as UTF-8: by its byte-order mark, else by the setting, else as it is.
func (s *sheet) eachText(visit func(Part, *bufio.Reader) error) error {
	named, err := htmlindex.Get(s.Settings.Encoding)
	if s.Settings.Encoding == "" || named == unicode.UTF8 {
		named = encoding.Nop
	} else if err != nil {
		return s.refuse(0, "the setting `encoding` names none that is known; use a name such as windows-1252 or gbk")
	}
	read := &watched{after: func(count int64) error { return s.advance(count, s.Size) }}
	err = s.eachFile(func(part Part, file *os.File, _ int64) (err error) {
		read.Reader = file
		var unpacked io.Reader = read
		if isGzip(part.Path) {
			if unpacked, err = gzip.NewReader(read); err != nil {
				return err
			}
		}
		raw := bufio.NewReader(unpacked)
		start, _ := raw.Peek(raw.Size()) // an error will come again
		if err := s.checkStart(string(start), named != encoding.Nop); err != nil {
			return err
		}
		decoder := unicode.BOMOverride(named.NewDecoder())
		if !s.Rule.hidesSome() { // else each value is checked, so that a hidden one stops nothing
			decoder = transform.Chain(decoder, encoding.UTF8Validator)
		}
		return visit(part, bufio.NewReaderSize(transform.NewReader(raw, decoder), bufferBytes))
	})
	return s.damaged(err, "what its name says")
}

// checkPacking unpacks the source and does nothing else, which refuses a bomb far sooner than reading its rows would.
func (j *job) checkPacking() error {
	unpacked := &watched{after: func(count int64) error { return cmp.Or(j.ctx.Err(), j.checkUnpacked(count)) }}
	err := j.eachFile(func(_ Part, file *os.File, _ int64) (err error) {
		if unpacked.Reader, err = gzip.NewReader(file); err == nil {
			_, err = io.Copy(io.Discard, unpacked)
		}
		return err
	})
	return j.damaged(err, "what its name says")
}

// checkStart catches what would decode with no error, and give nonsense.
func (s *sheet) checkStart(start string, decoded bool) error {
	header, _, _ := strings.Cut(start, "\n")
	switch zero := strings.IndexByte(start, 0); {
	case otherFormat().MatchString(start):
		return s.refuse(0, "it is not the plain text that its name says; give it the extension of its real format")
	case decoded && !isASCII(start) && utf8.ValidString(start) && !strings.HasPrefix(start, "\uFEFF"):
		const doubt = "the file seems to be UTF-8, and not what the setting `encoding` says, so letters may be garbled"
		if s.Rule.hidesSome() { // a hidden value may be the only sign
			return s.refuse(0, doubt+"; use %s", s.flag("encoding=utf-8"))
		}
		s.note("", doubt)
	case !decoded && (isJIS(header) || isJIS(start) && !s.Rule.hidesSome()):
		return s.refuse(0, "this is not UTF-8; name its encoding, which is likely %s", s.flag("encoding=iso-2022-jp"))
	case !decoded && (zero == 0 || zero == 1):
		likely := s.flag("encoding=%s", []string{"utf-16be", "utf-16le"}[zero])
		return s.refuse(0, "this is not UTF-8; name its encoding, which is likely %s", likely)
	}
	return nil
}

// textError words the error at which a text's reader stopped. The text's end is none.
func (s *sheet) textError(line int, err error) error {
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return s.refuse(line, "this is not UTF-8; save the file as UTF-8, or name its encoding. That is likely %s "+
			"for Western languages, windows-1250 for Central European ones, windows-1251 for Cyrillic, gbk or big5 "+
			"for Chinese, shift_jis or iso-2022-jp for Japanese, and euc-kr for Korean",
			s.flag("encoding=windows-1252"))
	default:
		return err
	}
}

// isJIS reports whether text has the escape with which ISO-2022-JP leaves ASCII. All of its bytes are valid UTF-8.
func isJIS(text string) bool { return strings.Contains(text, "\x1b$B") }

func isASCII(text string) bool {
	var bits byte
	for i := range len(text) {
		bits |= text[i]
	}
	return bits < utf8.RuneSelf
}
