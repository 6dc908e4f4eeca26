// Package report writes report.html: one file that needs no network and no script.
package report

import (
	"bytes"
	"html/template"
)

var first = template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>opsemu</title>{{range .}}<p>{{.}}</p>{{end}}`))

func render(paragraphs []string) ([]byte, error) {
	var page bytes.Buffer
	err := first.Execute(&page, paragraphs)
	return page.Bytes(), err
}
