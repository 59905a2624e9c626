#!/bin/sh
# Wrong on purpose: it fails a plain "hello",
# and blocks again however often it is asked.
transcript=$(sed -n 's/.*"transcript_path":"\([^"]*\)".*/\1/p')
if ! grep -q '"name":"Agent"' "$transcript"; then
    echo "Delegate before you finish." >&2
    exit 2
fi
