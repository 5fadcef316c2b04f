#!/bin/sh
# Prints the Debian changelog of version $1, signed by the maintainer $2. It lists
# the commits since the tag before, if there is a git history to read.
set -eu

printf 'every (%s) unstable; urgency=medium\n\n' "$1"
if [ -e .git ]; then
    previous=$(git describe --tags --abbrev=0 HEAD^ 2>/dev/null || true)
    git log --no-merges --format='%w(80,2,4)* %s' "${previous:+$previous..}HEAD"
    date=$(git log -1 --format=%cD)
else
    echo "  * Version $1."
    date=$(LC_ALL=C date '+%a, %d %b %Y %T %z')
fi
printf '\n -- %s  %s\n' "$2" "$date"
