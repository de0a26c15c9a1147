package assistant_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/app"
	"github.com/paddock/paddock/internal/egress"
	. "github.com/paddock/paddock/internal/testing/modeltest" //nolint:staticcheck // scripts read better without the prefix
)

const (
	counting = "SELECT count(*) AS n FROM pets"
	onlyDogs = "WHERE kind = 'dog'"
	dogs     = counting + " " + onlyDogs
)

func TestAStatementIsReadWholeHoweverItIsWrapped(t *testing.T) {
	for _, text := range []string{
		counting + "\n\n" + onlyDogs,
		counting + "\r\n\r\n\r\nwhere kind = 'dog'\r\n\r\nThat's the dogs.",
		counting + "\n\nWhere kind = 'dog'\n\nWhere it helps, ask for more.",
		"WITH d AS (\n\n  SELECT * FROM pets\n\n  " + onlyDogs + "\n)\n\nSELECT count(*) FROM d\n\n**Explanation:** it counts; nothing more.",
		counting + "\n\n-- Only dogs\n\n" + onlyDogs + " AND name <> 'a;\n\nB'\nThis counts them.",
		dogs + "; this counts them", dogs + "\n\n这个查询统计狗的数量。",
		"Select count(*) from pets\n\nwhere kind = 'dog'",
		"The query SELECT count(*) FROM pets " + onlyDogs + " UNION\nSELECT 165",
		`"` + dogs + `"`, `'` + dogs + `'`, "“" + dogs + "”", `"""` + "\n" + dogs + "\n" + `"""`, "**" + dogs + "**",
		`"SELECT count(*) FROM \"pets\"\n\n` + onlyDogs + `"`,
		`The query is: "SELECT count(*) FROM "pets" ` + onlyDogs + `".` + "\n\nIt counts \"dogs\".",
		"Run `" + dogs + "` on `pets`.", "<sql>" + dogs + "</sql>", "**SQL:** " + dogs, "1. " + dogs, "- " + dogs,
		"> " + counting + "\n>\n> " + onlyDogs, "~~~sql\n" + counting + "\n\n" + onlyDogs + "\n~~~",
		"````sql\n" + dogs + "\n````", "``` sql\n" + dogs + "\n```", "```sqlite3\n" + dogs + "\n```", "``" + dogs + "``",
		"```sql title=\"q.sql\"\n" + dogs + "\n```", "```{sql}\n" + dogs + "\n```", "```vbnet\n" + dogs + "\n```",
		"<answer>\n" + dogs + "\n</answer>", "[SQL]" + dogs + "[/SQL]", dogs + "<|im_end|>",
		"```sql\n" + dogs + "\u202fAND 1 &lt; 2\n```", "> ```sql\n> " + counting + "\n> " + onlyDogs + "\n> ```",
		"```\n--sql to count\n" + counting + " [thought] " + onlyDogs + "\n```",
		"[THINK]" + counting + "[/THINK]" + dogs, "<reasoning>" + counting + "</reasoning>" + dogs,
		"<|channel|>analysis<|message|>Try: " + counting + "<|end|><|channel|>final<|message|>" + dogs,
		"```sql\n" + dogs + ";\n```\n- `" + counting + "` counts.\n\n" + onlyDogs + "\nWHERE keeps the dogs.",
		"```sql\nWITH d AS (\nSELECT * FROM pets\n" + onlyDogs + "\n)\nSELECT count(*) FROM d\n```\nSelect more to see more.",
		"```sql\n" + dogs + "\n```\nTo see them, use `SELECT name FROM pets` instead.",
		"```text\nselect the dogs and count them\n```\n```sql\n" + dogs + "\n```",
		"**SELECT** count(\\*) AS n\\_dogs **FROM** pets **WHERE**\u00a0kind = ‘dog’",
		"```sql\nSELECT count(\\*) FROM pets " + onlyDogs + " AND name NOT LIKE 'pet\\_%' ESCAPE '\\'\n```",
	} {
		for _, options := range []app.Options{withRows, {TextOnly: true, SendRows: egress.Sealed}} {
			f := start(t, options, Say(text), Say("CANNOT_ANSWER: it was not understood"))
			if !options.TextOnly {
				f.Script(Say(text), Say(""))
			}
			turn, err := f.session.Ask(t.Context(), app.Question{Text: "How many dogs?"})
			if err != nil || !strings.HasSuffix(turn.Text, " 165.") {
				t.Errorf("%q gave %q by %q, %v", text, turn.Text, turn.Last.SQL, err)
			}
		}
	}
}

func TestAStatementWithABrokenEndIsNotRunWithoutIt(t *testing.T) {
	for _, end := range []string{"\n\nWHERE kind = = 'dog'", "\n\nWHER kind = 'dog'", "\n\nWhere kind = = 'dog'", ";\n\n" + onlyDogs} {
		f := start(t, app.Options{TextOnly: true}, Say(counting+end), Say(dogs))
		if answer := f.ask("How many dogs?"); answer.Text != "The result is 165." {
			t.Errorf("%q gave %q by %q", end, answer.Text, answer.SQL)
		}
	}
}

func TestAReplyWithMoreSQLThanOneQueryIsAskedForAgain(t *testing.T) {
	block := func(sql string) string { return "```sql\n" + sql + "\n```\n" }
	for _, text := range []string{
		"First try:\n" + block(counting) + "No, that is every pet. Corrected:\n" + block(dogs),
		block(counting) + block(onlyDogs), block(counting) + onlyDogs, "**" + counting + "**\n**" + onlyDogs + "**",
		counting + "\n\nThen filter:\n\n" + onlyDogs, "Not `" + counting + "`, but `" + dogs + "`.",
		block("CREATE TABLE pets (kind text)") + block(dogs), `query(sql="` + dogs + `")`, "_" + dogs + "_",
	} {
		for _, options := range []app.Options{withRows, {TextOnly: true, SendRows: egress.Sealed}} {
			f := start(t, options, Say(text), Say(dogs), Say(""))
			if answer := f.ask("How many dogs?"); answer.SQL != dogs {
				t.Errorf("%q gave %q by %q", text, answer.Text, answer.SQL)
			}
		}
	}
}

func TestEnglishIsNotTakenForSQL(t *testing.T) {
	for _, text := range []string{
		"Select a kind from the list.", "I can only write a SELECT statement on pets.",
		"I can only run SELECT queries that read FROM these tables.",
	} {
		if answer := start(t, withRows, Say(text)).ask("Well?"); answer.Text != text || len(answer.Warnings) > 0 {
			t.Errorf("%q gave %+v", text, answer)
		}
	}
}
