"""Each rule's failing example must break that rule, and its passing one no rule."""
import json
import subprocess
import sys

rules = json.loads(subprocess.check_output(["gpu-validate", "rules", "--format=json"]))["rules"]
faults = []
for rule in rules:
    if "--baseline=before.json" in rule["failing"]["options"]:
        subprocess.run(["gpu-validate", "check", "-", "--format=json", "-o", "before.json"],
                       input=rule["passing"]["input"], text=True, check=True)
    for kind, status in (("failing", 1), ("passing", 0)):
        command = ["gpu-validate", "check", "-", "--strict", *rule[kind]["options"].split()]
        done = subprocess.run(command, input=rule[kind]["input"], capture_output=True, text=True)
        if done.returncode != status or (status and f"[{rule['id']}]" not in done.stderr):
            faults.append(f"the {kind} example of {rule['id']} ends with status "
                          f"{done.returncode}:\n{done.stderr}")
if faults:
    sys.exit("\n".join(faults))
print(len(rules), "rules")
