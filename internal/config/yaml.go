package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock/paddock/internal/base/fault"
)

func parseYAML(path string, content []byte) (*yaml.Node, error) {
	var document, next yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(content))
	err := documents.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, fault.New(fault.Config, "%s is empty; it needs `version: %d` and a connection", path, Version)
	}
	for err == nil {
		err = documents.Decode(&next)
		if err == nil && !isNull(next.Content[0]) {
			return nil, fault.New(fault.Config, "%s, line %d: a second YAML document starts here; remove the ---",
				path, next.Line)
		}
	}
	if !errors.Is(err, io.EOF) {
		problem, next := strings.TrimPrefix(err.Error(), "yaml: "), "check the indentation and quotes there, and use spaces, not tabs"
		if strings.Contains(problem, "anchor") {
			problem, next = "a value starts with * but names no anchor", "put it in quotes" // the library would quote it
		} else if strings.Contains(problem, "expected ','") {
			next = "within [ ] or { }, close the bracket, and put quotes around text that holds ? : , or brackets"
		} else if strings.Contains(problem, "UTF-") || strings.Contains(problem, "control characters") {
			next = "save it as plain UTF-8 text"
		}
		return nil, fault.New(fault.Config, "%s is not valid YAML: %s; %s", path, problem, next)
	}
	if at := negated.FindIndex(content); at != nil {
		return nil, fault.New(fault.Config, "%s, line %d: YAML would drop the ! that starts this condition; write NOT",
			path, 1+bytes.Count(content[:at[1]-1], []byte("\n")))
	}
	return document.Content[0], checkText(path, content, document.Content[0])
}

// odd are the characters that look like a space, or like nothing, and that YAML takes for part of a word.
const odd = `[\x{a0}\x{2000}-\x{200b}\x{202f}\x{2060}\x{3000}]`

var (
	oddSpace = regexp.MustCompile(odd)
	// oddInValue allows one between the words of a sentence, and oddInLine looks where YAML needs a plain space.
	oddInValue = regexp.MustCompile(`^` + odd + `|` + odd + `(#|$)`)
	oddInLine  = regexp.MustCompile(`^([ -]*|[^#"']*[:,\[{] *)` + odd + `|^[^#"']*` + odd + `\s*([:,\]}#]|$)`)
	// unseen is what makes a row filter's text equal no stored value: a character with no width, unless it joins the
	// letters of another script, or an odd space at an edge of a longer text.
	unseen = regexp.MustCompile(`[ -~]\p{Cf}|[^\P{Cf}\x{200c}\x{200d}][ -~]|'` + odd + `[^']|[^']` + odd + `'`)
	// negated finds a ! before a space. YAML drops it without a trace, and MySQL's condition becomes its opposite.
	negated    = regexp.MustCompile(`(?m)^(?:[^#'"\n]*[ {,])?(?:rows|where):\s+!\s`)
	sqlComment = regexp.MustCompile(`'[^']*'|(--.*)`)
	codeFence  = regexp.MustCompile("^ {0,3}(```|~~~)")
)

// pastedFault names what a web page or a chat leaves in text that is copied from it, for a config that has failed.
func pastedFault(path string, content []byte) error {
	for i, line := range strings.Split(string(content), "\n") {
		if codeFence.MatchString(line) {
			return fault.New(fault.Config, "%s, line %d: this is a Markdown code fence, not YAML; "+
				"remove it, its twin, and any text outside them", path, i+1)
		}
		if oddInLine.MatchString(line) {
			return oddSpaceAt(path, i+1)
		}
	}
	return nil
}

// isWritten reports whether content has the text, as it is or as it is escaped within either kind of quotes.
func isWritten(content []byte, text string) bool {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	spellings := []string{
		text, strings.ReplaceAll(text, "'", "''"), inner(strconv.Quote(text)), inner(strconv.QuoteToASCII(text)),
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return bytes.Contains(content, []byte(spelling)) })
}

// checkText fails for an odd space that would silently become part of a name, a path or a row filter, and for an SQL
// comment that is longer than it was written, as it would silently take in the lines that YAML has joined to it.
func checkText(path string, content []byte, node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && oddInValue.MatchString(node.Value) {
		return oddSpaceAt(path, node.Line)
	}
	isJoined := func(found []string) bool { return !isWritten(content, found[1]) }
	isPasted := func(text string) bool { return bytes.Contains(content, []byte(text)) }
	for i, child := range node.Content {
		key, value := node.Content[i-i%2].Value, resolved(child)
		comments := sqlComment.FindAllStringSubmatch(value.Value, -1)
		unquoted, _, _ := strings.Cut(value.Value, "'")
		switch {
		case node.Kind != yaml.MappingNode || !slices.Contains([]string{"rows", "sql", "where", "measure"}, key):
		case key == "rows" && oddSpace.MatchString(unquoted):
			return oddSpaceAt(path, child.Line)
		case key == "rows" && slices.ContainsFunc(unseen.FindAllString(value.Value, -1), isPasted):
			return fault.New(fault.Config, "%s, line %d: this filter holds a character that cannot be seen, as in text "+
				"copied from a web page; type it again, or if it is meant, escape it as in \"\\u00a0\"",
				path, child.Line)
		case value.Style != yaml.LiteralStyle && slices.ContainsFunc(comments, isJoined):
			return fault.New(fault.Config, "%s, line %d: YAML joins the lines of this SQL, so its -- comment would "+
				"take in those that follow; write `%s: |`, with the SQL indented below it", path, child.Line, key)
		}
		if err := checkText(path, content, child); err != nil {
			return err
		}
	}
	return nil
}

func oddSpaceAt(path string, line int) error {
	return fault.New(fault.Config, "%s, line %d: there is a no-break space, or another that only looks like a space, "+
		"as in text copied from a web page; type a plain space there, or put the value in quotes", path, line)
}
