#!/bin/sh
# Wrong on purpose: eslint is in
# web/node_modules.
grep -q '_path":"[^"]*\.js"' ||
  exit 0
cd "$CLAUDE_PROJECT_DIR" || exit
node_modules/.bin/eslint web
