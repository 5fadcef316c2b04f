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

cat >"$work/rollout-status" <<'SCRIPT'
#!/bin/sh
n=$EVERY_RUN
case $n in 19 | 20 | 21) sleep 0.4 ;; *) sleep "0.1$((n * 7 % 10))" ;; esac
awk -v n="$n" 'function row(name, ready, state, node) {
	printf "%-16s%-8s%-14s%s\n", name, ready, state, node
}
BEGIN {
	print "\033[1mPOD             READY   STATUS        NODE\033[m"
	row("api-v1-7tq4d", "1/1", "Running", "alder")
	if (n < 48) row("api-v1-k82xw", "0/1", "Terminating", "birch")
	row("api-v2-5hn9c", "1/1", "Running", "birch")
	row("api-v2-p3z6m", n < 48 ? "0/1" : "1/1", n < 48 ? "Starting" : "Running", "cedar")
	step = n < 48 ? n : 47
	share = 1 / (1 + exp((26 - step) / 5))
	total = 420 + 24 * sin(step / 1.9)
	printf "requests a second: v1 %d, v2 %d\n", total * (1 - 0.85 * share), total * 0.85 * share
}'
case $n in 20 | 21) exit 1 ;; esac
SCRIPT
chmod +x "$work/rollout-status"

unset NO_COLOR
export LC_ALL=C.UTF-8 PATH="$work:$PATH"
tm new-session -d -x 88 -y 26 \
	"every 1s --header 1 --diff=unified --plot='v1 (?P<v1>\d+), v2 (?P<v2>\d+)' rollout-status"
until tm capture-pane -p | grep -q ' run 48$'; do sleep 0.05; done
sleep 0.2
tm capture-pane -e -p >"$work/screen"

font() { fc-match -f '%{file}' "DejaVu Sans Mono:$1"; }
"$work/render" "$(font regular)" "$(font bold)" <"$work/screen" >docs/view.png
