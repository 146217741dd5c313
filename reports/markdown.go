package reports

import (
	"io"
	"regexp"
	"strings"
)

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&#~$:]|^\\s*[-+=]")
	// A number and a point would begin a list, and GitHub makes a link of www. and what follows.
	pointed = regexp.MustCompile(`(?i)(^\s*\d+|www)([.)])`)
	// No escape keeps GitHub from making a mention or a link to an issue. A word joiner, which cannot be seen, does.
	mention = strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "\n", " ", "\r", " ")
)

func asMarkdown(text string) string {
	text = markup.ReplaceAllStringFunc(mention.Replace(strings.TrimSpace(text)),
		func(mark string) string { return `\` + mark })
	return pointed.ReplaceAllString(text, `$1\$2`)
}

// Markdown writes GitHub's and GitLab's kind, for a pull request or a job's summary.
func (d Document) Markdown(out io.Writer) error {
	parts := []string{"### grind: " + asMarkdown(d.Title)}
	row := func(cells []string) (text string) {
		for _, cell := range cells {
			text += "| " + asMarkdown(cell) + " "
		}
		return text + "|"
	}
	for _, b := range d.shown() {
		if b.Heading != "" {
			parts = append(parts, "#### "+asMarkdown(b.Heading))
		}
		for _, line := range b.Lines {
			line = asMarkdown(line)
			if b.Class == warning {
				line = "> " + line
			}
			parts = append(parts, line)
		}
		if len(b.Table.Rows) > 0 {
			left := b.leftColumns()
			rows := []string{
				row(b.Table.Header),
				strings.Repeat("|---", left) + strings.Repeat("|---:", len(b.Table.Header)-left) + "|",
			}
			for _, cells := range b.Table.Rows {
				rows = append(rows, row(cells))
			}
			parts = append(parts, strings.Join(rows, "\n"))
		}
	}
	_, err := io.WriteString(out, strings.Join(parts, "\n\n")+"\n")
	return err
}
