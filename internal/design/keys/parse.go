package keys

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/viper"

	"opsemu.example/opsemu/internal/fault"
)

// Parse reads "yaml", which includes JSON, or "toml".
func Parse(text []byte, format string) (Tree, error) {
	if json.Valid(text) {
		text = jsonEscape.ReplaceAllFunc(text, unescape)
	} else if line := commentInJSON(text); line > 0 {
		return nil, fault.Input("line %d: JSON has no comments", line).
			Advise("remove it, or start it with # as in YAML")
	}
	if err := vet(text, format); err != nil {
		return nil, err
	}
	parse := parseYAML
	if format == "toml" {
		parse = parseTOML
	}
	raw, err := parse(text)
	if err != nil {
		return nil, err
	}
	tree, err := normalize(raw, "")
	if err != nil {
		return nil, err
	}
	return tree.(Tree), nil
}

// parseTOML uses Viper's decoder without a Viper instance, which would hide empty keys and let one
// of two spellings of a key win silently.
func parseTOML(text []byte) (Tree, error) {
	decoder, err := viper.NewCodecRegistry().Decoder("toml")
	if err != nil {
		return nil, err
	}
	raw := Tree{}
	if err := decoder.Decode(text, raw); err != nil {
		return nil, syntaxError(err, text)
	}
	return raw, nil
}

var stringOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/`)

// commentInJSON returns the line of the first comment in text that is JSON but for its comments, or 0.
func commentInJSON(text []byte) (line int) {
	if !bytes.Contains(text, []byte("//")) && !bytes.Contains(text, []byte("/*")) {
		return 0
	}
	bare := stringOrComment.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return nil
	})
	if !json.Valid(bare) {
		return 0
	}
	same := 0
	for same < len(bare) && bare[same] == text[same] {
		same++
	}
	return 1 + bytes.Count(text[:same], []byte("\n"))
}

// jsonEscape matches the two escapes of JSON that the YAML decoder lacks, a slash and a surrogate
// pair, and the escaped backslash that could pass for the start of one.
var jsonEscape = regexp.MustCompile(`\\\\|\\/|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)

func unescape(escape []byte) []byte {
	var char string
	json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &char) // it comes from valid JSON
	return []byte(strings.ReplaceAll(char, `\`, `\\`))
}

const backslashRemedy = `a backslash in double quotes starts an escape; write a Windows path with / or \\, ` +
	"or put it in single quotes"

var badEscape = regexp.MustCompile(`escape|hexa?decimal|non-hex|unicode point`)

func syntaxError(err error, text []byte) error {
	message := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), "unmarshal errors:", "")), " ")
	if located, ok := err.(interface{ Position() (row, column int) }); ok {
		row, _ := located.Position()
		message = fmt.Sprintf("line %d: %s", row, message)
	}
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	remedy := "mend the syntax there, and start a comment or a title with #"
	switch {
	case strings.Contains(message, "already"):
		remedy = "keep one"
	case badEscape.MatchString(message):
		remedy = backslashRemedy
	case strings.Contains(message, "cannot unmarshal") || strings.HasPrefix(message, "yaml") && has("[switch]"):
		message, remedy = "this is no design in YAML or JSON", "write sections of keys, as in switch: {inputs: 16}, "+
			"or end a TOML file's name in .toml"
	case has("```"):
		remedy = "remove the lines of ```"
	case has(":\u00a0") || has("=\u00a0") || has("\n\u00a0"):
		remedy = "replace the no-break spaces, which come with text from a web page, by plain ones"
	case has("\n\t") && strings.HasPrefix(message, "yaml") && !bytes.HasPrefix(text, []byte("{")):
		remedy = "indent with spaces, not tabs"
	case strings.Contains(message, "toml: expected newline"):
		remedy = `put a value with a unit in quotes, as in rate = "100Gbps"`
	}
	return fault.Input("%.300s; %s", message, remedy)
}
