package run

const examples = `every runs a command on a schedule.

Examples:
  every 2s date                                    at a fixed rate
  every -d kubectl get pods                        full screen, changes lit up
  every --until-success --for 30s -q pg_isready    wait for it
  every -c 200 --failures --summary ./test         hunt a flaky test
  every weekday at 8:30 --detach ./report          in place of cron`

// shortHelp, the common options and shortFooter fit a screen of 80 by 24.
const shortHelp = examples

const shortFooter = `every --help lists all the options and commands, and every man is the manual.`

const help = examples + `

Usage:
  every INTERVAL|CALENDAR [options] [--] COMMAND...
  every [options] [--] COMMAND...
  every --file FILE [options]

Several words are a program and its arguments; one word is a line for sh.
DUR is like 500ms, 1.5s, 1h30m or 2d; a bare number is seconds.`

const footer = `Exit status: 0 if a goal was met, 124 if time ran out first, else the last
run's (1 if that is 0 and a goal is unmet). 125 is an error of every's own;
126 and 127 mean that the program cannot be run, or found.`
