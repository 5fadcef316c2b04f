package spool

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

// fullRecord has every field of version 2, as it was released. Add to it; change nothing.
const fullRecord = `{
	"version": 2, "state": "running", "cancelling": true, "retired": true, "resumed": true, "requested": 4, "after": [1, 2],
	"due": "2027-01-02T03:04:06Z", "started": "2027-01-02T03:04:01Z",
	"progress": {"runs": 3, "exit": 7, "next": "2027-01-02T03:04:05Z", "failures": 2, "repeats": 1,
		"first_output": "18446744073709551615", "last_output": "5"},
	"last": {"run": 3, "exit": 7, "started": "2027-01-02T03:04:01Z", "stopped": true},
	"first_failure": {"run": 2, "exit": 9}, "output_cut": true,
	"ending": {"state": "failed", "exit": 7, "reason": "a goal"}, "exit": 7, "reason": "why", "log_error": "disk full",
	"name": "backup", "options": [{"name": "timeout", "value": "1m"}], "words": ["echo", {"base64": "/w=="}],
	"dir": "/home/a", "umask": 18, "environ_crc32": 3318301209, "zone": "Europe/Berlin", "deadline": "2027-02-01T00:00:00Z",
	"limit": 5, "queue": "b", "mail": {"sendmail": "/usr/sbin/sendmail", "to": "a"}, "batch": {"load": 1.5},
	"source": {"file": "/home/a/jobs", "line": 2, "key": "aafc74b07543fa6a", "defaults": "--timeout 1m"}, "user": "b"
}`

func TestEveryStoredFieldSurvivesARewrite(t *testing.T) {
	withScript := strings.Replace(fullRecord, `"words": ["echo", {"base64": "/w=="}]`, `"script": true`, 1)
	for _, stored := range []string{fullRecord, withScript} {
		var r Record
		must(t, r.decode([]byte(stored)))
		written, err := r.encode()
		must(t, err)
		if got, want := compact(t, written), compact(t, []byte(stored)); got != want {
			t.Errorf("written as\n%s\nwant\n%s", got, want)
		}
	}
}

func TestFullRecordHasEveryField(t *testing.T) {
	var r Record
	must(t, r.decode([]byte(fullRecord)))
	r.Script = true // it cannot stand beside words
	var check func(v reflect.Value)
	check = func(v reflect.Value) {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct || v.Type() == reflect.TypeFor[time.Time]() {
			return
		}
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" && value.IsZero() {
				t.Errorf("fullRecord lacks %s.%s", v.Type().Name(), field.Name)
			}
			check(value)
		}
	}
	check(reflect.ValueOf(r))
}

func compact(t *testing.T, data []byte) string {
	var out bytes.Buffer
	must(t, json.Compact(&out, data))
	return out.String()
}
