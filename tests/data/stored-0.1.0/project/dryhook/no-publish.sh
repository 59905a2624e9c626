#!/bin/sh
grep -q -e --dry-run && exit 0
echo "Only CI publishes." >&2
exit 2
