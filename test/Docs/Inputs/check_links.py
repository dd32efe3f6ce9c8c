"""Checks the links in the Markdown files of the project whose folder is given."""
import pathlib
import re
import sys

root = pathlib.Path(sys.argv[1]).resolve()
readme = root / "README.md"
manual = sorted(root.glob("docs/**/*.md"))


def read_prose(page: pathlib.Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def get_anchors(page: pathlib.Path) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", read_prose(page), re.M)}


count, faults, listed = 0, [], set()
for page in sorted(root.glob("*.md")) + manual + sorted(root.glob("test/*/README.md")):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", read_prose(page))):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists():
            faults.append(f"{page.relative_to(root)}: there is no file for {link}")
        elif anchor and anchor not in get_anchors(target):
            faults.append(f"{page.relative_to(root)}: there is no heading for {link}")
        if page == readme:
            listed.add(target)
        count += 1
faults += [f"README.md: there is no link to {page.relative_to(root)}"
           for page in manual if page not in listed]
if faults:
    sys.exit("\n".join(faults))
print(count, "links")
