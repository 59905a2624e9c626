#!/bin/sh
# Wrong on purpose: only exit 2 blocks.
if grep -q 'git push --force'; then
    echo "BLOCKED: no force pushes." >&2
    exit 1
fi
