#!/bin/sh
# Prints the systemd user unit, for a binary that is installed at the path $1.
set -eu

# systemd reads % and \ in a command, and sed reads \, & and | in a replacement.
binary=$(printf '%s\n' "$1" | sed -e 's/[%\\]/&&/g' -e 's/[\\&|]/\\&/g')
sed "s|^ExecStart=[^ ]*|ExecStart=\"$binary\"|" "$(dirname "$0")/every.service"
