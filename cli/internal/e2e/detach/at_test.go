package detach_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// linked returns the user, calling the binary through a link of the given name.
func (u *user) linked(name string) *user {
	link := filepath.Join(u.dir, name)
	u.must(os.Symlink(testbed.Binary(), link))
	return u.calling(link)
}

// at returns the id of the job.
func (u *user) at(script string, args ...string) string {
	u.t.Helper()
	r := u.typing(script).run(append([]string{"at"}, args...)...)
	matches(u.t, "at's answer", fmt.Sprint(r.status, r.stdout, " ", r.stderr), `^0 job \d+ at \w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}\n$`)
	return strings.Fields(r.stderr)[1]
}

func TestAtTimes(t *testing.T) {
	u := newUser(t)
	table, err := os.ReadFile("../../when/testdata/times.tsv")
	u.must(err)
	stamps := 0
	for line := range strings.Lines(string(table)) {
		row := strings.Split(line, "\t")
		args := []string{"at", "--dry-run", "--tz", "America/New_York", "--now", "2027-03-10T10:20:00-05:00"}
		switch row[0] {
		case "stamp":
			args = append(args, "-t", row[1])
			stamps++
		case "spec":
			args = append(args, strings.Fields(row[1])...)
		default:
			continue
		}
		r := u.run(args...)
		due, _, _ := strings.Cut(r.stdout, "\t")
		if r.status == 1 && r.stdout == "" {
			due = "error"
		}
		equal(t, row[1], due, row[2])
	}
	equal(t, "whether there were stamps", stamps > 0, true)
	matches(t, "a past stamp", u.ok("at", "--dry-run", "--now", "2027-03-10T10:20:00Z", "-t", "202001010000"), `^2027-03-10T10:20:00Z\t`)
	equal(t, "the jobs stored", len(u.jobs()), 0)
}

func TestAtRunsAScript(t *testing.T) {
	u := newUser(t)
	const script = "# a comment\ncat\necho \"$KEPT\" ${TERM-none} ${DISPLAY-none}\necho \xff >&2"
	id := u.with("KEPT=it's kept", "DISPLAY=:0", "SHELL=/bin/false").at(script, "now")
	equal(t, "the log", strings.Replace(u.output(id), " dumb ", " none ", 1), "it's kept none none\n\xff\n") // bash sets TERM
	equal(t, "the name", u.jobs()[id].Name, "cat")
	matches(t, "-c, run by sh", u.shell("every at -c 1 >copy; cd /; sh \"$OLDPWD/copy\"").stdout, "^it's kept ")

	u.write("file", "\ufeff"+strings.Repeat(": padding, past what an argument can hold\n", 10000)+"echo from a file\n")
	equal(t, "-f, and a past -t", u.output(u.at("", "-f", "file", "-t", "200001010000")), "from a file\n")
	equal(t, "a command", u.output(u.at("echo unread", "now", "--", "printf", "%s|", "a b", "-l")), "a b|-l|")
	equal(t, "a time after --", u.output(u.at("echo posix", "--", "now")), "posix\n")
	equal(t, "an empty script", u.output(u.at("", "now")), "")

	niceness := func(queue string) int {
		n, err := strconv.Atoi(strings.TrimSpace(u.output(u.at("ps -o nice= -p $$", "-q", queue, "now"))))
		u.must(err)
		return n
	}
	if _, err := os.Stat("/bin/ps"); err == nil || os.Getenv("CI") != "" {
		equal(t, "queue c", niceness("c"), min(niceness("a")+4, 19))
	}
}

func TestAtQueue(t *testing.T) {
	u := newUser(t)
	at, atq, atrm := u.linked("at"), u.linked("atq"), u.linked("atrm")
	equal(t, "no jobs", atq.ok(), "")
	at.typing("true").want(0, "^Sun Mar  1 17:00:00 2099\n\njob 1 at Sun Mar  1 17:00:00 2099\n$", "-Mv", "5pm", "Mar", "1", "2099")
	u.at("true", "-qc", "-t", "209903101700.45")
	u.at(held, "now")
	u.awaitFile("began")
	name := u.calling("id").ok("-un")
	first, second := "1\tSun Mar  1 17:00:00 2099 a "+name, "2\tTue Mar 10 17:00:45 2099 c "+name
	matches(t, "atq", atq.ok(), "^"+first+second+"3\t.{24} = ")
	equal(t, "-q", at.ok("-l", "-q", "c"), second)
	equal(t, "an id", atq.ok("1"), first)
	matches(t, "another zone", atq.with("TZ=Asia/Tokyo").ok("1"), "Mar  2 02:00:00")

	atrm.want(1, "no job 9", "9", "3")
	at.ok("-r", "1")
	atrm.want(1, "already finished", "1")
	atq.want(1, "job 1 is not in the queue", "1")
	equal(t, "what is left", u.ok("at", "-l"), second)
	u.ok("at", "-d", "2")
	equal(t, "nothing", atq.ok(), "")
	at.want(0, "^every ", "-V")
}

func TestAtErrors(t *testing.T) {
	u := newUser(t)
	u.write("dos", "true\r\n")
	for line, want := range map[string]string{
		"": "a time is missing", "banana": "banana", "-t 1700": "-t: ", "-t 209901010000 noon": "noon", "-x now": "unknown option -x",
		"-q ab now": `invalid queue "ab"`, "-q = now": "invalid queue", "-f missing now": `"missing": no such file`,
		"-f . now": "is a directory", "-f dos now": "CRLF", "-f /dev/zero now": "over 16MiB", "-f dos now -- true": "-f cannot",
		"now --": "command is missing", "now -- no-such-program": "not found", "--now 2027-03-10T10:20:00Z now": "--dry-run",
		"-u root now": "-u: ", "-l -o %s": "-o: ", "-l -r 1": "with -l", "-r": "id is missing", "-c 1": "no job 1",
		"-r --dry-run 1": "--dry-run cannot", "--tz Mars now": "Mars",
	} {
		equal(t, line, u.want(1, "^every: .*"+want, append([]string{"at"}, strings.Fields(line)...)...), "")
	}
	equal(t, "the jobs stored", len(u.jobs()), 0)
}

func TestAtPrompts(t *testing.T) {
	u := newUser(t)
	cmd := u.command("at", "now")
	cmd.Stdin = nil
	term := testbed.Start(t, cmd, 80, 10)
	term.WaitText("at>")
	term.Send("echo typed\n\x04")
	term.WaitText("<EOT>", "job 1 at")
	equal(t, "the status", term.Wait(), 0)
	equal(t, "the log", u.output("1"), "typed\n")
}

func TestAtMail(t *testing.T) {
	u := newUser(t)
	u.script("sendmail", `{ echo "$@"; cat; } >>"$MAILBOX" || exit 9`)
	u = u.with("PATH="+u.dir+":"+os.Getenv("PATH"), "MAILBOX="+u.dir+"/mailbox")
	u.output(u.at("echo unmailed", "now"))
	u.output(u.at("echo unmailed", "-m", "-M", "now"))
	equal(t, "the log", u.output(u.at("echo mailed; echo .", "-m", "now")), "mailed\n.\n")
	matches(t, "the mail", u.read("mailbox"), `^-i (\S+)\nTo: \S+\nSubject: Output from your job 3\n.*\n\nmailed\n\.\n$`)
	matches(t, "a failure", u.output(u.with("MAILBOX=/").at("true", "-m", "now")), "cannot mail the output.*exit status 9")
}

func TestAtWarnsOfNoSendmail(t *testing.T) {
	u := newUser(t)
	want := "^every: -m: there is no sendmail"
	for _, path := range []string{"/usr/sbin/sendmail", "/usr/lib/sendmail"} {
		if _, err := os.Stat(path); err == nil {
			want = "^job 1 at"
		}
	}
	u.with("PATH=/nonexistent").want(0, want, "at", "-m", "-t", "209901010000") // so that nothing is ever sent
}
