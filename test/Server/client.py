"""A small editor that talks to `gpu-validate lsp`."""

import json
import pathlib
import subprocess
from typing import Any, Optional

Message = dict[str, Any]


def apply_edits(text: str, edits: list[Message]) -> str:
    lines = text.splitlines(keepends=True)
    for edit in sorted(
        edits,
        key=lambda each: tuple(each["range"]["start"][key] for key in ("line", "character")),
        reverse=True,
    ):
        start = edit["range"]["start"]
        assert start == edit["range"]["end"], edit
        units = lines[start["line"]].encode("utf-16-le")
        cut = 2 * start["character"]
        before, after = units[:cut], units[cut:]
        lines[start["line"]] = (
            before.decode("utf-16-le") + edit["newText"] + after.decode("utf-16-le")
        )
    return "".join(lines)


class Editor:
    def __init__(self, root: pathlib.Path, **options: Any) -> None:
        self.root = root
        self.server = subprocess.Popen(
            ["gpu-validate", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.texts: dict[str, str] = {}
        self.published: dict[str, Message] = {}
        self.count = 0
        self.request(
            "initialize", rootUri=root.as_uri(), capabilities={}, initializationOptions=options
        )
        self.notify("initialized")

    def write(self, data: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self) -> Message:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        message: Message = json.loads(self.server.stdout.read(length))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        return message

    def notify(self, method: str, **params: Any) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def ask(self, method: str, **params: Any) -> None:
        self.count += 1
        self.send(
            json.dumps(
                {"jsonrpc": "2.0", "id": self.count, "method": method, "params": params}
            ).encode()
        )

    def answer(self, number: int) -> Message:
        while (message := self.receive()).get("id") != number:
            pass
        return message

    def request(self, method: str, **params: Any) -> Any:
        self.ask(method, **params)
        return self.answer(self.count)["result"]

    def identify(self, name: str) -> Message:
        return {"uri": (self.root / name).as_uri()}

    def edit(self, name: str, text: Optional[str] = None) -> None:
        """Opens the file, or replaces its text."""
        text = (self.root / name).read_bytes().decode() if text is None else text
        self.count += 1
        document = dict(self.identify(name), version=self.count)
        if name in self.texts:
            self.notify(
                "textDocument/didChange", textDocument=document, contentChanges=[{"text": text}]
            )
        else:
            self.notify(
                "textDocument/didOpen", textDocument=dict(document, languageId="", text=text)
            )
        self.texts[name] = text

    def close(self, name: str) -> None:
        del self.texts[name]
        self.notify("textDocument/didClose", textDocument=self.identify(name))

    def hover(self, name: str, word: str) -> str:
        before = self.texts[name][: self.texts[name].index(word)].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}
        result = self.request(
            "textDocument/hover", textDocument=self.identify(name), position=position
        )
        return str(result["contents"]["value"]) if result else ""

    def diagnostics(self, name: str) -> list[Message]:
        # A hover is answered only when the file has been checked.
        for each in self.texts:
            self.hover(each, "")
        return list(self.published.get(self.identify(name)["uri"], {}).get("diagnostics", []))

    def codes(self, name: str) -> list[Optional[str]]:
        return [each.get("code") for each in self.diagnostics(name) if each["severity"] <= 2]

    def mend(self, name: str) -> Optional[str]:
        """The text after the action for the first race, if there is one."""
        race = next(each for each in self.diagnostics(name) if each.get("code") == "data-race")
        actions = self.request(
            "textDocument/codeAction",
            textDocument=self.identify(name),
            range=race["range"],
            context={"diagnostics": [race]},
        )
        if not actions:
            return None
        return apply_edits(
            self.texts[name], actions[0]["edit"]["changes"][self.identify(name)["uri"]]
        )

    def stop(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        self.server.communicate()
        return self.server.returncode
