#!/bin/sh
# Makes docs/view.png from the real view, showing made-up data.
# Needs Go, tmux, fontconfig and DejaVu Sans Mono.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
tm() { tmux -u -S "$work/tmux" -f /dev/null "$@"; }
trap 'tm kill-server 2>/dev/null; rm -rf "$work"' EXIT

go build -o "$work/every" .
cp go.mod go.sum "$work"
go get -modfile "$work/go.mod" golang.org/x/image/font/opentype@v0.48.0
go build -modfile "$work/go.mod" -o "$work/render" cli/internal/view/internal/picture/render.go

cat >"$work/queue-status" <<'SCRIPT'
#!/bin/sh
n=$EVERY_RUN
case $n in 19 | 20 | 21) sleep 0.4 ;; *) sleep "0.1$((n * 7 % 10))" ;; esac
awk -v n="$n" 'function row(name, state, colour, jobs, host) {
	printf "%-12s\033[%dm%-12s\033[m%4d   %s\n", name, colour, state, jobs, host
}
BEGIN {
	printf "%d jobs waiting\n\n", 140 + 300 * exp(-((n - 25) / 9) ^ 2) + 18 * sin(n / 1.7)
	print "\033[1mWORKER      STATE       DONE   HOST\033[m"
	row("mail", "running", 32, 1204, "alder")
	if (n >= 48) row("reports", "starting", 33, 0, "cedar")
	row("thumbnails", "running", 32, 310 + 9 * n, "birch")
	row("webhooks", n < 48 ? "running" : "retrying", n < 48 ? 32 : 31, 877, "alder")
}'
case $n in 20 | 21) exit 1 ;; esac
SCRIPT
chmod +x "$work/queue-status"

unset NO_COLOR
export LC_ALL=C.UTF-8 PATH="$work:$PATH"
tm new-session -d -x 88 -y 24 'every 1s --diff --plot queue-status'
until tm capture-pane -p | grep -q ' run 48$'; do sleep 0.05; done
tm capture-pane -e -p >"$work/screen"

font() { fc-match -f '%{file}' "DejaVu Sans Mono:$1"; }
"$work/render" "$(font regular)" "$(font bold)" <"$work/screen" >docs/view.png
