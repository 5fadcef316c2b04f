package runner

import (
	"slices"
	"strconv"
	"strings"
)

// pagersOff keeps programs that see a terminal from waiting for keys.
var pagersOff = []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "GH_PAGER=cat", "AWS_PAGER=", "BAT_PAGER="}

// environment returns the variables that all the job's runs and hooks share.
func (j *Job) environment() []string {
	env := slices.DeleteFunc(slices.Clone(j.Command.environment()), func(setting string) bool {
		switch variableName(setting) {
		case "EVERY_JOB", "EVERY_ID", "EVERY_RUN", "EVERY_SCHEDULED", "EVERY_FAILURES":
			return true
		}
		return false
	})
	if j.PTY {
		env = withSettings(env, pagersOff)
	}
	if j.Name != "" {
		env = append(env, "EVERY_JOB="+j.Name)
	}
	if j.ID != 0 {
		env = append(env, "EVERY_ID="+strconv.Itoa(j.ID))
	}
	return env
}

// withRun returns a copy of a job's environment with the variables of one run.
func withRun(env []string, run *Run, failures int) []string {
	return slices.Concat(env, []string{
		"EVERY_RUN=" + strconv.Itoa(run.Number),
		"EVERY_SCHEDULED=" + run.Scheduled.Format("2006-01-02T15:04:05.000000000Z07:00"),
		"EVERY_FAILURES=" + strconv.Itoa(failures),
	})
}

func variableName(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}

// withSettings returns env with settings added. Of two with one name, the later
// stands.
func withSettings(env, settings []string) []string {
	if len(settings) == 0 {
		return env
	}
	last := make(map[string]int, len(settings))
	for i, setting := range settings {
		last[variableName(setting)] = i
	}
	merged := make([]string, 0, len(env)+len(last))
	for _, setting := range env {
		if _, replaced := last[variableName(setting)]; !replaced {
			merged = append(merged, setting)
		}
	}
	for i, setting := range settings {
		if last[variableName(setting)] == i {
			merged = append(merged, setting)
		}
	}
	return merged
}
