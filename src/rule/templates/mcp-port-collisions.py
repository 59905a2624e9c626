#!/usr/bin/env python3
"""A PreToolUse hook: refuses a change to .mcp.json that gives two servers one local port."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

PORT = re.compile(r"(?:localhost:|127\.0\.0\.1:|--port[= ]|\b(?:\w+_)?PORT=)(\d{2,5})\b")


def text_after(change: dict[str, Any]) -> str:
    """The file as it would be after a Write or an Edit."""
    if "content" in change:
        return str(change["content"])
    before = Path(change["file_path"]).read_text(encoding="utf-8-sig")
    return before.replace(change["old_string"], change["new_string"], -1 if change.get("replace_all") else 1)


def ports(server: dict[str, Any]) -> set[str]:
    settings = [f"{name}={value}" for name, value in server.get("env", {}).items()]
    return set(PORT.findall(" ".join(map(str, [server.get("url", ""), *server.get("args", []), *settings]))))


def main() -> int:
    try:
        servers = json.loads(text_after(json.load(sys.stdin)["tool_input"]))["mcpServers"]
    except (OSError, ValueError, KeyError):
        return 0  # There is no list of servers to check.
    owners: dict[str, str] = {}
    for name, server in servers.items():
        for port in ports(server):
            if owners.setdefault(port, name) != name:
                print(f"{owners[port]} and {name} would both use port {port}. Give one a free port.", file=sys.stderr)
                return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
