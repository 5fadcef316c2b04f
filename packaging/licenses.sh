#!/bin/sh
# Prints the licences of Go and of each module that is linked into the binary $1.
# Run it in the checkout that the binary was built from.
set -eu

go=${GO:-go}

# Prints the licence files that stdin lists, which belong to $1 and are in the folder $2.
section() {
    files=$(LC_ALL=C sort)
    if [ -z "$files" ]; then
        echo "cannot find the licence of $1" >&2
        exit 1
    fi
    echo "$files" | while IFS= read -r file; do
        printf '\n======== %s: %s\n\n' "$1" "${file#"$2"/}"
        cat "$file"
    done
}

build=$("$go" version -m "$1")
echo "The every binary contains the software below, each under its own licence."

# Homebrew keeps Go's licence one folder up.
goroot=$("$go" env GOROOT)
[ -f "$goroot/LICENSE" ] || goroot=$(dirname "$goroot")
find "$goroot/" -maxdepth 1 \( -name LICENSE -o -name PATENTS \) | section "$("$go" env GOVERSION)" "$goroot"

echo "$build" | awk '$1 == "dep" { print $2, $3 }' | while read -r module version; do
    folder=$("$go" list -m -f '{{.Dir}}' "$module")
    find "$folder" -type f ! -name '*.go' \
        \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \) |
        section "$module $version" "$folder"
done
