#compdef every

# Completion of every(1) for zsh, to put in $fpath as _every or to source.
# Nothing on the line is ever run or expanded.
#
# The helpers share the local variables of _every.

# A row is a scope, a letter, a name, a value and a description; "-" is none. The
# scope is a subcommand, "every" for none, "any" for all, or "first" for the
# subcommands themselves. A value in brackets is optional, and one in lower case
# lists the choices.
typeset -g _every_table='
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

# Sets name and value to those of the option $1 in the present scope.
_every_lookup() {
    local row
    for row in ${(f)_every_table}; do
        set -- "$1" ${=row}
        name=$4 value=$5
        [[ $2 == ($scope|any) && ($1 == "$3" || $1 == "$4") ]] && return
    done
    name=- value=-
    return 1
}

# Reads a word of options. Sets wanted to the kind of value that it leaves to the
# next word, if any.
_every_option() {
    local name value attached letters=${1#-}
    if [[ $1 == --* ]]; then
        _every_lookup "${1%%=*}"
        [[ $1 == *=* ]] && attached=yes
    else
        while [[ -n $letters ]] && _every_lookup "-$letters[1]"; do
            letters=$letters[2,-1]
            [[ $value == - || $value == \[* && $scope == every && $letters != \=* ]] || break
        done
        attached=$letters
    fi
    [[ -n $attached || $value == (-|\[*) ]] || wanted=$value
    case $name in
    --fixed-rate | --fixed-delay | --cron) schedule=repeating ;;
    --after | --initial-delay | --at | --file) schedule=${schedule:-single} ;;
    esac
    [[ $name == --file ]] && file=yes
}

# Sets interval to how many of $1 and $2 make up INTERVAL, and fails if none does.
_every_interval() {
    local unit='((nano|micro|milli|)second(s|)|([num]|)sec(s|)|millis|min(ute|)(s|)|(hour|day|week)(s|)|hrs|wks)'
    local number='([0-9]##(.[0-9]#|)|.[0-9]##)'
    local duration="($number #($unit|([num]|)s|[mhdw]|hr|wk|)(,| |and)#)##"
    set -- "${1:l}" "${2:l}"
    if [[ $1 == $~number && $2 == $~unit ]]; then
        interval=2
    elif [[ $1 == $~duration || $1 == $~unit && $schedule != repeating || $1 == [+-]#(.|)[0-9]* && -z $schedule ]]; then
        interval=1
    else
        return 1
    fi
}

# Offers the names in the scopes that match $3, under the tag $1 and the title $2.
_every_names() {
    local row
    local -a fields offers
    for row in ${(f)_every_table}; do
        fields=(${=row})
        [[ $fields[1] == $~3 ]] && offers+=(${^${fields[2,3]:#-}}":$fields[5,-1]")
    done
    _describe -t $1 $2 offers
}

# Completes a value of the kind $1.
_every_value() {
    local -a expl offers
    case $1 in
    FILE) _files ;;
    DIR) _files -/ ;;
    PROG) _command_names -e ;;
    ZONE)
        offers=(UTC ${(f)"$(awk '!/^#/ { print $3 }' ${TZDIR:-/usr/share/zoneinfo}/zone.tab 2>/dev/null)"})
        _wanted zones expl 'time zone' _multi_parts / offers
        ;;
    *[[:lower:]]*) _wanted values expl value compadd -- ${(s:,:)${1//[][]}} ;;
    *) _message -e values $1 ;;
    esac
}

# Completes the command that begins at words[$1], as if it began the line.
_every_command() {
    if (($1 == CURRENT)); then
        _command_names -e
    elif [[ $words[$1] == *[^[:alnum:]_./~+-]* || $words[$1,-1] == *[\`\(]* ]]; then
        _files # another command's completion may be less careful with what it is given
    else
        shift $(($1 - 1)) words
        ((CURRENT -= $1 - 1))
        _normal
    fi
}

# Offers the detached jobs whose state matches $1, with their names and states.
_every_jobs() {
    local folder=$HOME/.local/state/every
    [[ $XDG_STATE_HOME == /* ]] && folder=$XDG_STATE_HOME/every
    local -a offers records=(${EVERY_STATE_DIR:-$folder}/jobs/<->/job.json(Nn))
    offers=(${(f)"$(LC_ALL=C awk -F '"' -v states=$1 'match($0, /"state":"[a-z]+/) {
        state = substr($0, RSTART + 9, RLENGTH - 9)
        depth = split(FILENAME, path, "/")
        gsub(/[^ -~]/, "?", $6)
        if (state ~ states) print path[depth - 1] ":" $6 ", " state
    }' $records /dev/null 2>/dev/null)"})
    _describe -V -t jobs job offers
}


_every() {
    local -a given=("${(@Q)words[1,CURRENT-1]}") offers
    local scope=first name value wanted schedule file
    local i=2 interval=0 operands=0

    # To complete a path, zsh would run a substitution in it.
    [[ $words[CURRENT] == *(\`|\$\()* ]] && return 1

    if [[ $given[2] == [^-]* ]] && _every_lookup "$given[2]"; then
        scope=$given[2] i=3
    else
        scope=every
    fi
    for (( ; i < CURRENT; i++)); do
        if [[ -n $wanted ]]; then
            wanted=
        elif [[ $given[i] == -- && $scope == (every|watch|at) ]]; then
            _every_command $((i + 1))
            return
        elif [[ $given[i] == -[^0-9.]* ]]; then
            _every_option "$given[i]"
        elif [[ $scope == every ]] && ((!interval)) && _every_interval "$given[i]" "$given[i+1]"; then
            i=$((i + interval - 1)) schedule=repeating
        elif [[ $scope == (every|watch) ]]; then
            _every_command $i
            return
        else
            ((operands++))
        fi
    done

    if [[ -n $wanted ]]; then
        _every_value $wanted
    elif [[ $PREFIX == -*=* ]]; then
        _every_lookup "${PREFIX%%=*}" && [[ $value != - ]] && compset -P 1 '*=' && _every_value $value
    elif [[ $PREFIX == -* ]]; then
        _every_names options option "($scope|any)"
    elif ((CURRENT == 2)); then
        _every_names commands 'subcommand, or an interval such as 2s' first
    else
        case $scope:$operands in
        every:*)
            if [[ -z $schedule ]]; then
                _message -e intervals 'an interval such as 2s'
            else
                [[ -z $file ]] && _command_names -e
            fi
            ;;
        watch:*) _command_names -e ;;
        logs:0 | wait:0) _every_jobs . ;;
        cancel:*) _every_jobs 'pending|running' ;;
        at:*) [[ $given[3] == -[lrdc] ]] && _every_jobs 'pending|running' ;;
        completion:0) _every_value bash,zsh,fish ;;
        man:0) offers=('1:the command' '5:job files') && _describe -t sections section offers ;;
        *) return 1 ;;
        esac
    fi
}

if [[ $funcstack[1] == _every ]]; then
    _every "$@"
else
    compdef _every every
fi
