package jobfile

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// cutSetting reports whether a trimmed line is "name = value". The name may be
// in quotes, which are removed. The value keeps its own.
func cutSetting(text string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(text, "=")
	name, quoted := unquote(strings.TrimSpace(name))
	ok = ok && name != "" && (quoted || !strings.ContainsFunc(name, unicode.IsSpace))
	return name, strings.TrimSpace(value), ok
}

// unquote removes matching quotes from the ends of s.
func unquote(s string) (inner string, quoted bool) {
	if len(s) >= 2 && isQuote(s[0]) && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1], true
	}
	return s, false
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// set applies a setting to the jobs below it. As in cron, nothing in the value is expanded.
func (p *parser) set(name, value string) error {
	value, quoted := unquote(value)
	if !quoted && value != "" && isQuote(value[0]) {
		return problem.WithHint(fmt.Errorf("the value of %s begins with a quote but does not end with it", quote(name)),
			"put the whole value in matching quotes, and a comment on a line of its own")
	}
	switch name {
	case "SHELL":
		p.job.Shell = value
	case "TZ":
		p.job.TZ = value
	case "MAILTO":
		if value != "" && p.file.MailTo == 0 {
			p.file.MailTo = p.job.Line
		}
	case "CRON_TZ":
		if err := p.setZone(value); err != nil {
			return err
		}
	}
	setting := name + "=" + value
	p.job.Env = append(p.job.Env, setting)
	_, _ = io.WriteString(p.sum, setting+"\x00") // a hash never fails
	p.job.EnvSum = p.sum.Sum64()
	return nil
}

type loadedZone struct {
	loc *time.Location
	err error
}

// setZone takes the forms that TZ takes. Each is looked for once.
func (p *parser) setZone(name string) error {
	zone, ok := p.zones[name]
	if !ok && name != "" {
		zone.loc, zone.err = when.DefaultZone(name, true)
		p.zones[name] = zone
	}
	p.job.Zone = zone.loc
	return zone.err
}
