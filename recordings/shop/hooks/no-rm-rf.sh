#!/bin/sh
# Wrong on purpose: it knows
# only one spelling.
if grep -q 'rm -rf'; then
  echo "Ask before deleting." >&2
  exit 2
fi
