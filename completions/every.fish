# Completion of every(1) for fish.
# Nothing on the line is ever run or expanded.

# A row is a scope, a letter, a name, a value and a description; "-" is none. The
# scope is a subcommand, "every" for none, "any" for all, or "first" for the
# subcommands themselves. A value in brackets is optional, and one in lower case
# lists the choices.
set -g __every_table '
first  -  watch              -       stand in for watch(1)
first  -  at                 -       stand in for at(1)
first  -  list               -       list detached jobs
first  -  logs               -       print the output of a detached job
first  -  wait               -       wait for a detached job, and exit with its status
first  -  cancel             -       cancel detached jobs
first  -  resume             -       start the keeper if jobs are waiting
first  -  clean              -       delete finished jobs and their logs
first  -  completion         -       print the completion script for a shell
first  -  man                -       show the manual
every  -  --fixed-rate       DUR     run at this interval, without drift
every  -n --fixed-delay      DUR     run this long after the last run ended
every  -  --cron             EXPR    run on a calendar
every  -  --after            DUR     make the first or only run after this long
every  -  --initial-delay    DUR     another name for --after
every  -  --at               TIME    make the first or only run at this time
every  -  --align            -       put a fixed rate on the multiples of the clock
every  -  --missed           once,skip,all  which missed runs to make up
every  -  --overlap          N       allow this many runs at once
every  -  --jitter           DUR     put each run off by a random time
every  -  --backoff          MAX     double the wait after each failure, up to this
every  -  --tz               ZONE    the time zone
every  -  --dry-run          -       print the next due times, and run nothing
every  -  --now              RFC3339 make the dry run as of this instant
every  -c --count            N       stop after this many runs
every  -  --for              DUR     stop this long after launch
every  -  --until            TIME    stop at this time
every  -  --until-success    -       stop when a run exits zero
every  -  --until-failure    -       stop when a run exits non-zero
every  -  --until-match      RE      stop when a line of output matches
every  -  --until-change     -       stop when the output changes
every  -  --until-stable     N       stop when the output has repeated this often
every  -  --ignore           RE      leave this text out of comparisons
every  -t --timeout          DUR     stop a run that takes longer
every  -  --grace            DUR     wait this long between stop and SIGKILL
every  -  --shell            PROG    run the command with this shell
every  -  --stdin            none,inherit,replay  what a run reads
every  -  --pty              -       capture output through a pseudo-terminal
every  -  --no-pty           -       capture output through pipes
every  -  --foreground       -       give each run the terminal from its start
every  -  --name             NAME    name the job in output and listings
every  -  --on-change        LINE    run this shell line after the output changes
every  -  --on-failure       LINE    run this shell line after a run fails
every  -  --shutdown         interrupt,wait,kill  what the first signal does to a run
every  -  --keep-delayed     -       after a signal, still make single runs
every  -  --keep-periodic    -       after a signal, let repeating jobs go on
every  -  --shutdown-timeout DUR     after a signal, wait at most this long
every  -q --quiet            -       print no output and no countdown
every  -v --verbose          -       add a line on each run, and a summary
every  -  --last             -       print only the output of the final run
every  -  --changes          -       print only output that has changed
every  -  --timestamps       -       begin each line with the time
every  -  --json             -       print one JSON object a run
every  -  --color            auto,always,never  when to colour messages
every  -  --max-output       SIZE    hold at most this much of one run
every  -w --watch            -       show the output full screen
every  -d --diff             [word,line,permanent]  full screen, with changes lit up
every  -  --plot             [RE]    full screen, with a graph of a number
every  -  --history          SIZE    keep this much past output in the view
every  -  --detach           -       store the job, print its id and return
every  -f --file             FILE    run the jobs in a file
every  -j --workers          N       allow this many runs at once, over all jobs
every  -V --version          -       print the version
watch  -n --interval         DUR     wait this long between runs
watch  -p --precise          -       start runs at a fixed rate
watch  -d --differences      [permanent]  light up changes
watch  -g --chgexit          -       exit when the output changes
watch  -q --equexit          N       exit when the output has repeated this often
watch  -e --errexit          -       freeze when a run fails, and exit at the next key
watch  -b --beep             -       beep when a run fails
watch  -c --color            -       show the colours of the output
watch  -C --no-color         -       hide the colours of the output
watch  -f --follow           -       add each output below the last
watch  -r --no-rerun         -       do not run again when the window is resized
watch  -s --shotsdir         DIR     where the s key saves the output
watch  -t --no-title         -       hide the header
watch  -w --no-wrap          -       cut long lines at the edge
watch  -x --exec             -       run the words as they are, with no shell
watch  -v --version          -       print the version
at     -f -                  FILE    read the script from a file
at     -t -                  STAMP   run at [[CC]YY]MMDDhhmm[.ss]
at     -q -                  QUEUE   use or list this queue
at     -m -                  -       also mail the output
at     -M -                  -       send no mail
at     -v -                  -       show the time before reading the script
at     -l -                  -       list the jobs that have not finished
at     -r -                  -       cancel jobs
at     -d -                  -       another name for -r
at     -c -                  -       print jobs as shell scripts
at     -  --tz               ZONE    the time zone
at     -  --dry-run          -       print the due time, and store nothing
at     -  --now              RFC3339 make the dry run as of this instant
at     -V --version          -       print the version
list   -  --json             -       print one JSON object a job
logs   -f --follow           -       go on printing until the job ends
any    -h --help             -       print the help
'

# Prints the rows in the scopes that match a pattern, less the scope, with tabs
# between the columns.
function __every_rows -a scopes
    string split \n -- $__every_table | string replace -rf -- "^(?:$scopes) +(\S+) +(\S+) +(\S+) +" '$1\t$2\t$3\t'
end

# Prints the name and the value of an option, or "-" for each if there is none.
function __every_lookup -a scope option
    for row in (__every_rows "$scope|any")
        set -l fields (string split \t -- $row)
        if contains -- "$option" $fields[1 2]
            printf '%s\n' $fields[2 3]
            return
        end
    end
    printf '%s\n' - -
    return 1
end

# Reads a word of options. Prints the name of the last, and the kind of value that
# it leaves to the next word, if any.
function __every_option -a scope word
    set -l option - -
    set -l attached
    if string match -q -- '--*' $word
        set attached (string split -m1 = -- $word)
        set option (__every_lookup $scope $attached[1])
        set -e attached[1]
    else
        set attached (string split '' -- $word)[2..-1]
        while set -q attached[1]; and set option (__every_lookup $scope -$attached[1])
            set -e attached[1]
            if string match -q -- '[*' $option[2]
                test $scope = every -a "x$attached[1]" != x=; or break
            else if test $option[2] != -
                break
            end
        end
    end
    printf '%s\n' $option[1]
    set -q attached[1]; or string match -rv -- '^[-[]' $option[2]
end

# Prints how many of first and second make up INTERVAL, and fails if none does.
function __every_interval -a schedule first second
    set -l unit '(nano|micro|milli)?seconds?|[num]?secs?|millis|min(ute)?s?|hours?|hrs|days?|weeks?|wks'
    set -l number '(\d++\.?\d*+|\.\d++)'
    if string match -qr -- "^$number\$" "$first"; and string match -qri -- "^($unit)\$" "$second"
        echo 2
    else if string match -qri -- "^($number *($unit|[num]?s|[mhdw]|hr|wk)?(,| |and)*)+\$" "$first"
        echo 1
    else if test "$schedule" != repeating; and string match -qri -- "^($unit)\$" "$first"
        echo 1
    else if test -z "$schedule"; and string match -qr -- '^[+-]*\.?\d' "$first"
        echo 1
    else
        return 1
    end
end

# Prints the names in the scopes that match a pattern, with their descriptions.
function __every_names -a scopes
    for row in (__every_rows $scopes)
        set -l fields (string split \t -- $row)
        printf '%s\n' (string match -v -- - $fields[1 2])\t$fields[4]
    end
end

# fish completes files for a command that it does not know.
function __every_files -a typed
    complete --do-complete="__every_unknown $typed"
end

# Prints the values of a kind, for a word that has been typed so far.
function __every_value -a kind typed
    switch $kind
        case FILE
            __every_files "$typed"
        case DIR
            __every_files "$typed" | string match -- '*/'
        case PROG
            complete --do-complete="$typed"
        case ZONE
            set -l zones /usr/share/zoneinfo
            set -q TZDIR; and set zones $TZDIR
            echo UTC
            awk '!/^#/ { print $3 }' $zones/zone.tab 2>/dev/null
        case '*'
            string match -ra -- '[a-z]+' $kind
    end
end

# Completes a command, given as its words, as if it began the line.
function __every_command
    set -l typed (commandline -ct)
    # Another command's completion may be less careful with what it is given.
    if string match -qr -- '[^\w./~+-]' "$argv[1]"; or string match -qr -- '[`(]' $argv "$typed"
        __every_files "$typed"
    else
        set -l line (string escape -- $argv) "$typed"
        complete --do-complete="$line"
    end
end

# Prints the id, name and state of each detached job whose state matches a pattern.
function __every_jobs -a states
    set -l folder $HOME/.local/state/every
    string match -q -- '/*' "$XDG_STATE_HOME"; and set folder $XDG_STATE_HOME/every
    test -n "$EVERY_STATE_DIR"; and set folder $EVERY_STATE_DIR
    set -l records $folder/jobs/*/job.json
    env LC_ALL=C awk -F '"' -v states=$states 'match($0, /"state":"[a-z]+/) {
        state = substr($0, RSTART + 9, RLENGTH - 9)
        depth = split(FILENAME, path, "/")
        gsub(/[^ -~]/, "?", $6)
        if (state ~ states) print path[depth - 1] "\t" $6 ", " state
    }' $records /dev/null 2>/dev/null
end


function __every_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l typed (commandline -ct)
    set -l scope every
    set -l count (count $words)
    if string match -qr -- '^[a-z]' "$words[1]"; and __every_lookup first $words[1] >/dev/null
        set scope $words[1]
        set -e words[1]
    end

    set -l wanted
    set -l schedule
    set -l file
    set -l interval
    set -l operands 0
    while set -q words[1]
        if set -q wanted[1]
            set wanted
        else if test "x$words[1]" = x--; and contains $scope every watch at
            __every_command $words[2..-1]
            return
        else if string match -qr -- '^-[^\d.]' $words[1]
            set -l option (__every_option $scope $words[1])
            set wanted $option[2]
            switch $option[1]
                case --fixed-rate --fixed-delay --cron
                    set schedule repeating
                case --after --initial-delay --at --file
                    set -q schedule[1]; or set schedule single
            end
            contains -- --file $option[1]; and set file yes
        else if test $scope = every -a -z "$interval"; and set interval (__every_interval "$schedule" $words)
            test $interval = 2; and set -e words[1]
            set schedule repeating
        else if contains $scope every watch
            __every_command $words
            return
        else
            set operands (math $operands + 1)
        end
        set -e words[1]
    end

    if set -q wanted[1]
        __every_value $wanted "$typed"
    else if string match -q -- '-*=*' "$typed"
        set -l parts (string split -m1 = -- $typed)
        printf '%s\n' $parts[1]=(__every_value (__every_lookup $scope $parts[1])[2] $parts[2])
    else if string match -q -- '-*' "$typed"
        __every_names "$scope|any"
    else if test $count = 0
        __every_names first
    else
        switch $scope:$operands
            case 'every:*'
                test -n "$schedule" -a -z "$file"; and __every_command
            case 'watch:*'
                __every_command
            case logs:0 wait:0
                __every_jobs .
            case 'cancel:*'
                __every_jobs 'pending|running'
            case 'at:*'
                string match -qr -- '^-[lrdc]$' (commandline -opc); and __every_jobs 'pending|running'
            case completion:0
                printf '%s\n' bash zsh fish
            case man:0
                printf '%s\t%s\n' 1 'the command' 5 'job files'
        end
    end
end

complete -c every -f -a '(__every_complete)'
