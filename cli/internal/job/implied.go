package job

import "github.com/every/every/cli/internal/flags"

// Implied returns the schedule that options stand for when they name none.
func Implied(settings flags.Settings) (schedule flags.Setting, ok bool) {
	switch {
	case settings.Has(scheduling...):
		return schedule, false
	case settings.Has(viewing...), settings.Has(goals...):
		schedule = flags.Setting{Name: "fixed-delay", Value: "2s"}
	case settings.Has("count", "until-failure", "stop-on"):
		schedule = flags.Setting{Name: "fixed-rate", Value: "0"}
	case settings.Has("timeout", "detach") && !settings.Has("for", "until", "changes"):
		schedule = flags.Setting{Name: "after", Value: "0"}
	default:
		return schedule, false
	}
	schedule.Label = "the default " + flags.Dashed(schedule.Name)
	return schedule, true
}

// withSchedule returns settings that have a schedule: their own, or else the one
// that they imply. words is the command, for the error if there is neither.
func withSchedule(settings flags.Settings, words []string) (flags.Settings, error) {
	if settings.Has(scheduling...) {
		return settings, nil
	}
	schedule, ok := Implied(settings)
	if !ok {
		return nil, missingSchedule(settings, words)
	}
	return append(flags.Settings{schedule}, settings...), nil
}
