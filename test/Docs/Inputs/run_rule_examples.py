"""Each rule's failing example must break that rule, and its passing one no rule."""
import json
import subprocess

rules = json.loads(subprocess.check_output(["gpu-validate", "rules", "--format=json"]))["rules"]
for rule in rules:
    if "--baseline=before.json" in rule["failing"]["options"]:
        subprocess.run(["gpu-validate", "check", "-", "--format=json", "-o", "before.json"],
                       input=rule["passing"]["input"], text=True, check=True)
    for kind, status in (("failing", 1), ("passing", 0)):
        command = ["gpu-validate", "check", "-", "--strict", *rule[kind]["options"].split()]
        done = subprocess.run(command, input=rule[kind]["input"], capture_output=True, text=True)
        assert done.returncode == status, (rule["id"], kind, done.stderr)
        assert kind == "passing" or f"[{rule['id']}]" in done.stderr, (rule["id"], done.stderr)
print(len(rules), "rules")
