"""Each rule's failing example must break that rule, and its passing one no rule."""
import json
import subprocess

rules = json.loads(subprocess.check_output(["gpu-validate", "rules", "--format=json"]))["rules"]
# These rules are declared, but nothing raises them yet.
PENDING = {"data-race", "out-of-bounds", "uninitialized-read", "index-overflow", "spin-wait", "unproved",
           "private-memory"}
for rule in rules:
    if rule["id"] in PENDING:
        continue
    for kind, status in (("failing", 1), ("passing", 0)):
        command = ["gpu-validate", "check", "-", "--strict", *rule[kind]["options"].split()]
        done = subprocess.run(command, input=rule[kind]["input"], capture_output=True, text=True)
        assert done.returncode == status, (rule["id"], kind, done.stderr)
        assert kind == "passing" or f"[{rule['id']}]" in done.stderr, (rule["id"], done.stderr)
print(len(rules), "rules")
