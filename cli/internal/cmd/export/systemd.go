package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/every/every/cli/internal/command"
)

var systemdOptions = []string{
	"fixed-rate", "fixed-delay", "cron", "after", "at", "align", "missed", "jitter", "tz", "timeout", "grace", "shell", "name", "quiet",
}

func newSystemd() *target {
	invalid := regexp.MustCompile(`[^A-Za-z0-9:_.-]+`)
	return &target{
		name: "systemd", options: systemdOptions,
		nearest: map[string]string{
			"overlap":    "it never starts a service that is still running: the nearest is --overlap 1",
			"timestamps": "leave it out: the journal has the time of each line",
			"backoff":    "the nearest is --fixed-delay alone",
		},
		validName: regexp.MustCompile(`^[A-Za-z0-9:_][A-Za-z0-9:_.-]*$`), longestName: 255 - len(".service"),
		nameRule:  "a unit's name has letters, digits and :_.-",
		adaptName: func(name string) string { return strings.Trim(invalid.ReplaceAllString(name, "-"), "-.") },
	}
}

// A unitPair is the service and the timer of one job.
type unitPair struct {
	name           string
	service, timer string
	// oneOff says that the timer is to be started, and not enabled: it would run
	// again at each login.
	oneOff bool
}

func exportSystemd(call *command.Call, o *options) error {
	t := newSystemd()
	items, err := gather(call, o, t)
	if err != nil {
		return err
	}
	pairs, err := convertAll(t, items, func(it *item) (unitPair, error) { return units(t, it) })
	if err != nil || len(pairs) == 0 {
		return err
	}
	if o.dir == "" {
		printUnits(call.Console, pairs)
		return nil
	}
	return writeUnits(call.Console, o.dir, pairs)
}

func units(t *target, it *item) (unitPair, error) {
	timer, err := newTimer(t, it)
	if err != nil {
		return unitPair{}, err
	}
	service, err := serviceSettings(it)
	if err != nil {
		return unitPair{}, err
	}
	description := "Description=" + escapeSpecifiers(it.name+", "+it.ScheduleInWords())
	pair := unitPair{name: it.name, oneOff: timer.oneOff}
	// Without the second setting, a sixth start in ten seconds fails.
	pair.service = it.header([]string{"When a run ends, systemd ends whatever it left in the background."}) +
		section("Unit", description, "StartLimitIntervalSec=0") + section("Service", service...)
	pair.timer = it.header(timer.differences) + section("Unit", description) + section("Timer", timer.settings...)
	if !timer.oneOff {
		pair.timer += section("Install", "WantedBy=timers.target")
	}
	return pair, nil
}

func section(name string, settings ...string) string {
	return fmt.Sprintf("\n[%s]\n%s\n", name, strings.Join(settings, "\n"))
}

func escapeSpecifiers(text string) string { return strings.ReplaceAll(text, "%", "%%") }
