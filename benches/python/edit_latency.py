"""How soon diagnostics follow an edit, beside the time that ispc takes to compile the file.

Usage: edit_latency.py LANEWRIGHT FILE [FLAGS...]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

EDITS = 21


def main(program: str, file: str, *flags: str) -> None:
    server = subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange(message: dict[str, Any]) -> Any:  # noqa: ANN401
        assert server.stdin and server.stdout
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        return json.loads(server.stdout.read(int(server.stdout.readline().split()[1]) + 2))

    exchange({"id": 1, "method": "initialize", "params": {"initializationOptions": {"flags": flags}}})
    document = {"uri": Path(file).resolve().as_uri(), "version": 0, "text": Path(file).read_text(encoding="utf-8")}
    exchange({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    times = []
    for version in range(1, EDITS + 1):
        change = {"text": f"{document['text']}\nint edited = undeclared_{version};"}
        params = {"textDocument": {"uri": document["uri"], "version": version}, "contentChanges": [change]}
        start = time.perf_counter()
        published = exchange({"method": "textDocument/didChange", "params": params})["params"]["diagnostics"]
        times.append(time.perf_counter() - start)
        assert [f"undeclared_{version}" in one["message"] for one in published if one["severity"] == 1] == [True]
    server.communicate()

    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(["ispc", *flags, file, "-o", Path(folder, "out.o")], check=True, stderr=subprocess.DEVNULL)
        ours, theirs = statistics.median(times), time.perf_counter() - start
    print(f"diagnostics after {1e3 * ours:.0f} ms; ispc takes {1e3 * theirs:.0f} ms, {theirs / ours:.0f}x as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
