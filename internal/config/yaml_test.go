package config

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestWhatPastingLeavesIsNamed(t *testing.T) {
	const clean = "version: 1\nconnections:\n  shop:\n    dsn: shop.db\n    fence:\n      tables:\n" +
		"        users:\n          hide: [pay, ssn]\n          rows: tenant = :tenant AND name <> 'A B'\n"
	for _, c := range []struct{ from, to, says string }{
		{"version", "```yaml\nversion", "line 1: this is a Markdown code fence"},
		{"version", "Here it is:\n\n~~~\nversion", "line 3: this is a Markdown code fence"},
		{"B'\n", "B'\n```\n", "line 10: this is a Markdown code fence"},
		{"  ", "\u00a0\u00a0", "line 3: there is a no-break space"},
		{"          rows", "        \u00a0 rows", "line 9: there is a no-break space"},
		{"dsn: ", "dsn:\u00a0", "line 4: there is a no-break space"},
		{"shop.db", "shop.db\u00a0", "line 4: there is a no-break space"},
		{"shop.db", "shop.db\u00a0# ours", "line 4: there is a no-break space"},
		{", ssn", ",\u202fssn", "line 8: there is a no-break space"},
		{"= :", "=\u00a0:", "line 9: there is a no-break space"},
		{" AND", " -- ours\n            AND", "line 9: YAML joins the lines"},
		{"tenant = :tenant AND", ">\n            tenant = :tenant -- ours\n            AND", "line 9: YAML joins the lines"},
		{"tenant = :tenant AND", "|\n            tenant = :tenant -- ours\n            AND", ""},
		{"'A B'", "'A--B'\n            AND true -- it's ours", ""},
		{"rows: tenant", "rows: 'id = 1 -- the viewer''s own' #", ""},
		{"rows: tenant", `rows: "id = 1 -- see \"policy\"" #`, ""},
		{"rows: tenant", `rows: "id = 1 -- caf\u00e9" #`, ""},
		{"rows: tenant", "rows: 'id = 1 -- it''s ours\n            AND true' #", "line 9: YAML joins the lines"},
		{"A B", "A\u00a0B", ""},
		{"A B", "A B\u00a0", "line 9: this filter holds a character that cannot be seen"},
		{"A B", "\u200eA B", "line 9: this filter holds a character that cannot be seen"},
		{"A B", "A\u00adB", "line 9: this filter holds a character that cannot be seen"},
		{"A B", "\u3000", ""},
		{"A B", "അവന്\u200d", ""},
		{"A B", "می\u200cخواهم", ""},
		{"rows: tenant", `rows: "name <> 'A\u00a0'" #`, ""},
		{"rows: tenant", "rows: ! tenant", "line 9: YAML would drop the !"},
		{"rows: tenant", "rows:\n            ! tenant", "line 10: YAML would drop the !"},
		{"      tables", "---\n---\n      tables", "line 7: a second YAML document"},
		{"B'\n", "B'\n---\n", ""},
		{"shop.db", "my\u00a0shop.db # 10\u00a0GB", ""},
	} {
		for _, saved := range []encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		} {
			content, _ := saved.NewEncoder().Bytes([]byte(strings.ReplaceAll(clean, c.from, c.to)))
			_, err := Parse("paddock.yaml", content)
			if (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("with %q in %s: got %v; want %q", c.to, saved, err, c.says)
			}
		}
	}
}
