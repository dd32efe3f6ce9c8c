"""refuse.py FILE: for each line `PROJECT => MESSAGE`, check must refuse the project so."""
import pathlib
import subprocess
import sys

wrong = []
for line in pathlib.Path(sys.argv[1]).read_text().splitlines():
    text, message = line.split(" => ")
    pathlib.Path("case.yaml").write_text(text.replace("\\n", "\n") + "\n")
    done = subprocess.run(["gpu-validate", "check", "--project=case.yaml"], capture_output=True,
                          text=True)
    if done.returncode != 2 or message not in done.stderr:
        wrong.append(f"{line}\nexit {done.returncode}: {done.stderr}")
sys.exit("\n".join(wrong) or None)
