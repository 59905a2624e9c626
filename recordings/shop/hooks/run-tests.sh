#!/bin/sh
# Slow on purpose. The demo has
# no repository, so replay is fast.
cd "$CLAUDE_PROJECT_DIR" || exit
[ -e .git ] || exit 0
git diff --quiet && exit 0
make test >/dev/null || exit 2
