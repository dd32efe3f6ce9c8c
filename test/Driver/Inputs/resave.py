"""resave.py FILE FOLDER: writes FILE again in each way that editors and shells save text."""
import pathlib
import sys

source, folder = map(pathlib.Path, sys.argv[1:])
text = source.read_text(encoding="utf-8")
windows = text.replace("\n", "\r\n")
for name, data in {
    "plain": text.encode(),
    "marked": text.encode("utf-8-sig"),
    "crlf": windows.encode(),
    "powershell": windows.encode("utf-16"),
    "big endian": ("\ufeff" + text).encode("utf-16-be"),
    "ohne Schluß": text.rstrip().encode(),
}.items():
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / source.name).write_bytes(data)
