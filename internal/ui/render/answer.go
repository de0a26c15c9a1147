package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock/paddock/internal/ask/assistant"
	"github.com/paddock/paddock/internal/base/words"
	"github.com/paddock/paddock/internal/result/format"
	"github.com/paddock/paddock/internal/result/table"
	"github.com/paddock/paddock/internal/result/vector"
)

const (
	// answerRows keeps an answer's sentence and chart on the screen together with its table.
	answerRows    = 25
	maxChartWidth = 90
)

// Answer returns the warnings, the sentence, the notes, the table, the chart, the SQL and a footer.
func (s Style) Answer(answer *assistant.Answer) string {
	wrong, notes := remarks(answer)
	parts := []string{s.Warnings(wrong) + s.Prose(answer.Text, s.Bold)}
	for _, line := range notes {
		parts[0] += "\n" + s.Prose(line, s.Dim)
	}
	if result := answer.Result; result != nil && len(result.Rows) > 0 {
		parts = append(parts, s.Preview(format.Result(result)))
	}
	if answer.Chart != nil {
		if lines := answer.Chart.Lines(answer.Result, min(cmp.Or(s.Width, 80), maxChartWidth)-1, s.series); len(lines) > 0 {
			parts = append(parts, strings.Join(lines, "\n"))
		}
	}
	if answer.Metric != nil && answer.Metric.Why != nil && answer.Metric.Why.Waterfall != nil {
		parts = append(parts, strings.TrimRight(s.Waterfall(answer.Metric.Why), "\n"))
	}
	if answer.SQL != "" {
		parts = append(parts, eachLine(table.Printable(vector.Abridge(answer.SQL)), s.Dim))
	}
	return strings.Join(append(parts, s.Prose(Footer(answer), s.Dim)), "\n\n") + "\n"
}

// remarks returns the warnings that go before an answer's sentence, and the quiet lines that follow it.
func remarks(answer *assistant.Answer) (wrong []table.Warning, lines []string) {
	for _, mended := range answer.Mended {
		lines = append(lines, "Mended: "+mended)
	}
	for _, warning := range answer.Warnings {
		if warning.Level == table.Note {
			lines = append(lines, "Note: "+warning.Message)
		} else {
			wrong = append(wrong, warning)
		}
	}
	if answer.Metric != nil {
		lines = append(lines, answer.Reading)
	} else if answer.Reading != "" {
		lines = append(lines, "Read as:\n  "+strings.ReplaceAll(answer.Reading, "\n", "\n  "))
	}
	return wrong, lines
}

// Warnings returns each on a line of its own.
func (s Style) Warnings(warnings []table.Warning) (text string) {
	for _, warning := range warnings {
		text += s.Prose("Warning: "+warning.Message, s.Caution) + "\n"
	}
	return text
}

// Prose makes text printable, wraps it to the width, and marks it.
func (s Style) Prose(text string, mark func(string) string) string {
	return eachLine(ansi.Wrap(table.Printable(text), s.Width, ""), mark)
}

func eachLine(text string, mark func(string) string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = mark(lines[i])
	}
	return strings.Join(lines, "\n")
}

// Preview returns the first rows of a result.
func (s Style) Preview(result *table.Result) string {
	rows, hint := cmp.Or(s.PreviewRows, answerRows), cmp.Or(s.RestHint, "--format csv gives them all")
	if s.Width == 0 || len(result.Rows) <= rows {
		return s.Table(result)
	}
	first := &table.Result{Columns: result.Columns, Rows: result.Rows[:rows]}
	return s.Table(first) + "\n" + s.Dim("… and "+words.Count(len(result.Rows)-rows, "more row")+"; "+hint)
}

// Table returns every row of a result.
func (s Style) Table(result *table.Result) string {
	lines := result.Lines(s.Width)
	lines[0], lines[1] = s.Bold(lines[0]), s.Dim(lines[1])
	return strings.Join(lines, "\n")
}

// Footer says which model answered, with what, and in how long.
func Footer(answer *assistant.Answer) string {
	usage := answer.Usage
	elapsed := fmt.Sprintf("%.1f s", float64(usage.ElapsedMS)/1000)
	if answer.Verified {
		return "Verified question · no model called · " + elapsed
	}
	if usage.Model == "" {
		return "No model called · " + elapsed
	}
	tokens := "tokens not reported"
	if usage.InputTokens+usage.OutputTokens > 0 {
		tokens = fmt.Sprintf("%s in, %d out", words.Count(usage.InputTokens, "token"), usage.OutputTokens)
	}
	rows := "no rows sent"
	if usage.RowsSent {
		rows = "rows sent"
	}
	parts := []string{fmt.Sprintf("%s (%s)", usage.Model, usage.Provider), tokens, rows, elapsed}
	footer := strings.Join(parts, " · ")
	if usage.Caveat != "" {
		footer += "\n" + usage.Caveat
	}
	return footer
}

// AnswerMarkdown returns an answer as a Markdown document.
func AnswerMarkdown(answer *assistant.Answer) string {
	wrong, notes := remarks(answer)
	parts := append(warningsInMarkdown(wrong), inert(answer.Text))
	for _, line := range notes {
		parts = append(parts, strings.ReplaceAll(inert(line), "\n", "  \n"))
	}
	if answer.Result != nil {
		parts = append(parts, strings.TrimSuffix(format.Result(answer.Result).Markdown(), "\n"))
	}
	if answer.Chart != nil {
		if lines := answer.Chart.Lines(answer.Result, 80, nil); len(lines) > 0 {
			parts = append(parts, codeBlock("text", strings.Join(lines, "\n")))
		}
	}
	if answer.SQL != "" {
		parts = append(parts, codeBlock("sql", table.Printable(vector.Abridge(answer.SQL))))
	}
	return strings.Join(append(parts, inert(Footer(answer))), "\n\n") + "\n"
}

// ResultMarkdown returns a result as a Markdown table, under its warnings.
func ResultMarkdown(result *table.Result) string {
	return strings.Join(append(warningsInMarkdown(result.Warnings()), result.Markdown()), "\n\n")
}

func warningsInMarkdown(warnings []table.Warning) (paragraphs []string) {
	for _, warning := range warnings {
		paragraphs = append(paragraphs, "> **Warning:** "+inert(warning.Message))
	}
	return paragraphs
}

func inert(text string) string { return table.EscapeMarkdown(table.Printable(text)) }

// codeBlock uses a fence that the code cannot close.
func codeBlock(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + code + "\n" + fence
}
