package examples

import (
	"bytes"
	"fmt"
	"os"

	"opsemu.example/opsemu/configs"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/design/schema"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
)

const schemaFile = "opsemu.schema.json"

// A Copy is an example in the current folder.
type Copy struct {
	Example
	Written  []string `json:"written"`
	Kept     []string `json:"kept"` // these were there already
	Next     string   `json:"next"` // the command that answers the question
	Warnings []string `json:"warnings"`
}

// Write puts the design, the files that it names and the schema into the current folder. It
// overwrites nothing, and writes nothing if a file of the user's is in the way.
func (e Example) Write() (Copy, error) {
	files, next, err := e.files()
	if err != nil {
		return Copy{}, err
	}
	c := Copy{Example: e, Written: []string{}, Kept: []string{}, Next: next, Warnings: []string{}}
	var missing []save.File
	for _, file := range files {
		if _, err := os.Lstat(file.Path); err != nil {
			missing, c.Written = append(missing, file), append(c.Written, file.Path)
			continue
		}
		switch c.Kept = append(c.Kept, file.Path); {
		case identical(file):
		case file.Path == schemaFile: // only editors read it
			c.Warnings = append(c.Warnings, schemaFile+" is not this release's, "+
				"so an editor may not know every key. To renew it, delete it and run init again.")
		default:
			return Copy{}, fault.Input("%s is there already and differs from the example's, so nothing was written",
				file.Path).Advise("rename it, or run init in another folder")
		}
	}
	return c, save.Files(missing...)
}

// files returns all that the example consists of, and the command that runs it.
func (e Example) files() (files []save.File, next string, err error) {
	name := e.Name + ".yaml"
	text, err := configs.FS.ReadFile(name)
	if err != nil {
		return nil, "", err
	}
	design, err := keys.Parse(text, "yaml")
	if err != nil {
		return nil, "", err
	}
	files = []save.File{{Path: name, Content: linked(text)}}
	for _, need := range needs(design) {
		content, _ := configs.FS.ReadFile(need)
		files = append(files, save.File{Path: need, Content: content})
	}
	if next = "opsemu run " + name; design["sweep"] != nil {
		next = fmt.Sprintf("opsemu sweep %s --out %s", name, e.Name)
	}
	s, err := schema.Design()
	if err != nil {
		return nil, "", err
	}
	var encoded bytes.Buffer
	err = save.JSON(&encoded, s)
	return append(files, save.File{Path: schemaFile, Content: encoded.Bytes()}), next, err
}

// linked ends a design's opening comment with the line that tells editors of the schema.
func linked(design []byte) []byte {
	rest := design
	for bytes.HasPrefix(rest, []byte("#")) {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return fmt.Appendf(nil, "%s#\n# yaml-language-server: $schema=%s\n%s", design[:len(design)-len(rest)], schemaFile, rest)
}

// identical reports whether the disk has the file already. It reads nothing large, and no pipe.
func identical(file save.File) bool {
	if info, err := os.Stat(file.Path); err != nil || info.Size() != int64(len(file.Content)) {
		return false
	}
	content, err := os.ReadFile(file.Path)
	return err == nil && bytes.Equal(content, file.Content)
}
