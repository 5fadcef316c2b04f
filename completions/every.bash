# Completion of every(1), for bash 3.2 and later, with or without bash-completion.
# Nothing on the line is ever run or expanded.
#
# The helpers share the local variables of _every.

# A row is a scope, a letter, a name, a value and a description; "-" is none. The
# scope is a subcommand, "every" for none, "any" for all, or "first" for the
# subcommands themselves. A value in brackets is optional, and one in lower case
# lists the choices.
_every_table='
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

# Sets words to the words up to the cursor, without their quotes, and starts to
# the place of each in COMP_WORDS, where bash has also cut them at = and :.
_every_words() {
    local line=${COMP_LINE:0:COMP_POINT} i piece n=-1
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if ((n < 0)) || [[ $line == [[:space:]]* ]]; then
            n=$((n + 1))
            starts[n]=$i
        fi
        line=${line#"${line%%[![:space:]]*}"}
        piece=${COMP_WORDS[i]}
        ((i < COMP_CWORD)) || piece=$line
        line=${line:${#piece}}
        words[n]+=${piece//[\\\'\"]/}
    done
}

# Sets name and value to those of the option $1 in the present scope.
_every_lookup() {
    local in letter
    while read -r in letter name value _; do
        [[ $in == "$scope" || $in == any ]] && [[ $1 == "$letter" || $1 == "$name" ]] && return
    done <<<"$_every_table"
    name=- value=-
    return 1
}

# Reads a word of options. Sets wanted to the kind of value that it leaves to the
# next word, if any.
_every_option() {
    local name value attached='' letters=${1#-}
    if [[ $1 == --* ]]; then
        _every_lookup "${1%%=*}"
        [[ $1 == *=* ]] && attached=yes
    else
        while [[ $letters ]] && _every_lookup "-${letters:0:1}"; do
            letters=${letters:1}
            [[ $value == - || $value == \[* && $scope == every && $letters != =* ]] || break
        done
        attached=$letters
    fi
    [[ $attached || $value == - || $value == \[* ]] || wanted=$value
    case $name in
    --fixed-rate | --fixed-delay | --cron) schedule=repeating ;;
    --after | --initial-delay | --at | --file) schedule=${schedule:-single} ;;
    esac
    [[ $name == --file ]] && file=yes
}

# Prints how many of $1 and $2 make up INTERVAL.
_every_interval() {
    local unit='(nano|micro|milli)?seconds?|[num]?secs?|millis|min(ute)?s?|hours?|hrs|days?|weeks?|wks'
    local number='[0-9]*\.?[0-9]+\.?'
    local duration="^($number *($unit|[num]?s|[mhdw]|hr|wk)?(,| |and)*)+\$" numeric='^[+-]*\.?[0-9]'
    unit="^($unit)\$" number="^$number\$"
    shopt -s nocasematch
    if [[ $1 =~ $number && $2 =~ $unit ]]; then
        echo 2
    elif [[ $1 =~ $duration || $1 =~ $unit && $schedule != repeating || $1 =~ $numeric && ! $schedule ]]; then
        echo 1
    else
        echo 0
    fi
}

# Offers those of the lines on stdin, each a word and perhaps a description, that
# begin with $1. Descriptions are added only when bash is about to list them.
_every_offer() {
    local word about i width=0 abouts=()
    while read -r word about; do
        if [[ $word && $word == "$1"* ]]; then
            COMPREPLY+=("$word") abouts+=("$about")
            ((${#word} > width)) && width=${#word}
        fi
    done
    [[ ${#COMPREPLY[@]} -gt 1 && ${COMP_TYPE-} == [36]3 ]] || return 0
    for i in "${!COMPREPLY[@]}"; do
        [[ ${abouts[i]} ]] && COMPREPLY[i]=$(printf '%-*s  (%s)' "$width" "${COMPREPLY[i]}" "${abouts[i]}")
    done
}

# Prints the names in the scopes $1 and $2, with their descriptions.
_every_names() {
    local in letter name about
    while read -r in letter name _ about; do
        [[ $in == "$1" || $in == "${2-$1}" ]] || continue
        [[ $name == - || $cur == "$letter" && $letter != - ]] && name=$letter
        echo "$name $about"
    done <<<"$_every_table"
}

# Leaves the word to bash, which completes a file. bash 3 does that for any word
# that gets no offer.
_every_files() { compopt -o default 2>/dev/null; }

# Completes $2, a value of the kind $1.
_every_value() {
    case $1 in
    FILE) _every_files ;;
    DIR) compopt -o dirnames 2>/dev/null ;;
    PROG) _every_program "$2" ;;
    ZONE) _every_offer "$2" < <(echo UTC && awk '!/^#/ { print $3 }' "${TZDIR:-/usr/share/zoneinfo}/zone.tab" 2>/dev/null) ;;
    *[[:lower:]]*) _every_offer "$2" <<<"${1//[][,]/$'\n'}" ;;
    esac
}

_every_program() {
    if [[ $1 == *[/~]* ]]; then
        _every_files
    else
        _every_offer "$1" < <(compgen -c -- "$1")
    fi
}

# Completes the command that begins at words[$1], as if it began the line.
_every_command() {
    local program=${words[$1]} i spec
    if (($1 == last)); then
        _every_program "$cur"
        return
    fi
    # Another command's completion may be less careful with what it is given.
    if [[ $program == *[![:alnum:]_./~+-]* || ${words[*]:$1} == *[\`\(]* ]]; then
        _every_files
        return
    fi
    for spec in _comp_command_offset _command_offset; do
        if declare -F "$spec" >/dev/null; then
            "$spec" "${starts[$1]}"
            return
        fi
    done

    program=${program##*/}
    if ! spec=$(complete -p -- "$program" 2>/dev/null); then
        _every_files
        return
    fi
    local line=$COMP_LINE
    for ((i = 0; i < ${starts[$1]}; i++)); do
        line=${line#*"${COMP_WORDS[i]}"}
    done
    line=${line#"${line%%[![:space:]]*}"}
    COMP_POINT=$((COMP_POINT - ${#COMP_LINE} + ${#line})) COMP_LINE=$line
    COMP_WORDS=("${COMP_WORDS[@]:i}") COMP_CWORD=$((COMP_CWORD - i))
    _every_follow "$program" "${spec% *}"
}

# Completes for the program $1 by $2, which is what "complete -p" says of it.
_every_follow() {
    local rest=$2 previous=${COMP_WORDS[COMP_CWORD - 1]}
    while [[ $rest == *" -o "* ]]; do
        rest=${rest#* -o }
        compopt -o "${rest%% *}" 2>/dev/null
    done
    eval "set -- \"\$1\" ${2#complete}" # bash has quoted this, and none of it is from the line
    local program=$1 actions=()
    shift
    while (($#)); do
        case $1 in
        -F) "$2" "$program" "$typed" "$previous"; return ;;
        -C) _every_offer '' < <(COMP_LINE=$COMP_LINE COMP_POINT=$COMP_POINT "$BASH" -c "$2 \"\$@\"" - "$program" "$typed" "$previous"); return ;;
        esac
        actions+=("$1")
        shift
    done
    while IFS= read -r rest; do
        COMPREPLY+=("$rest")
    done < <(compgen "${actions[@]}" -- "$typed")
}

# Prints the id, name and state of each detached job whose state matches $1.
_every_jobs() {
    local folder=${HOME-}/.local/state/every
    [[ ${XDG_STATE_HOME-} == /* ]] && folder=$XDG_STATE_HOME/every
    shopt -u failglob # this runs in a subshell
    LC_ALL=C awk -F '"' -v states="$1" 'match($0, /"state":"[a-z]+/) {
        state = substr($0, RSTART + 9, RLENGTH - 9)
        depth = split(FILENAME, path, "/")
        gsub(/[^ -~]/, "?", $6)
        if (state ~ states) print path[depth - 1] " " $6 ", " state
    }' "${EVERY_STATE_DIR:-$folder}"/jobs/*/job.json /dev/null 2>/dev/null
}


_every() {
    local words=() starts=() typed=${2-${COMP_WORDS[COMP_CWORD]}}
    _every_words
    local last=$((${#words[@]} - 1))
    local cur=${words[last]} scope=first i=1 name value
    local wanted='' schedule='' file='' interval=0 operands=0
    COMPREPLY=()
    compopt +o default 2>/dev/null

    if ((last > 1)) && [[ ${words[1]} != -* ]] && _every_lookup "${words[1]}"; then
        scope=${words[1]} i=2
    else
        scope=every
    fi
    for (( ; i < last; i++)); do
        if [[ $wanted ]]; then
            wanted=
        elif [[ ${words[i]} == -- && $scope =~ ^(every|watch|at)$ ]]; then
            _every_command $((i + 1))
            return
        elif [[ ${words[i]} == -[!0-9.]* ]]; then
            _every_option "${words[i]}"
        elif [[ $scope == every ]] && ((interval == 0)) &&
            interval=$(_every_interval "${words[@]:i:last - i}" '') && ((interval > 0)); then
            i=$((i + interval - 1)) schedule=repeating
        elif [[ $scope == every || $scope == watch ]]; then
            _every_command $i
            return
        else
            operands=$((operands + 1))
        fi
    done

    if [[ $wanted ]]; then
        _every_value "$wanted" "$cur"
    elif [[ $cur == -*=* ]]; then
        # bash replaces only what follows the =, unless COMP_WORDBREAKS lacks it.
        _every_lookup "${cur%%=*}" && [[ $COMP_WORDBREAKS == *=* ]] && _every_value "$value" "${cur#*=}"
    elif [[ $cur == -* ]]; then
        _every_offer "$cur" < <(_every_names "$scope" any)
    elif ((last == 1)); then
        _every_offer "$cur" < <(_every_names first)
    else
        case $scope:$operands in
        every:*) [[ $schedule && ! $file ]] && _every_program "$cur" ;;
        watch:*) _every_program "$cur" ;;
        logs:0 | wait:0) _every_offer "$cur" < <(_every_jobs .) ;;
        cancel:*) _every_offer "$cur" < <(_every_jobs 'pending|running') ;;
        at:*) [[ ${words[2]} == -[lrdc] ]] && _every_offer "$cur" < <(_every_jobs 'pending|running') ;;
        completion:0) _every_value bash,zsh,fish "$cur" ;;
        man:0) _every_offer "$cur" <<<$'1 the command\n5 job files' ;;
        esac
    fi
    return 0
}

complete -o default -F _every every
