"""Each link in the Markdown files, and each page of the manual that any file names, exists."""

import os
import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r'(?:\]\(|<img src=")(?!\w+:)([^)"\s]+)')
# From the root, so not the end of a URL or of another path.
MANUAL_PATH = re.compile(r"(?<![\w/.-])docs/[\w/.#-]*\w")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


def source_files(root):
    """All but those in hidden and build folders. It asks no git, which a tarball lacks."""
    for folder, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if (name == ".ci" or not name.startswith("."))
            and not Path(folder, name, "CMakeCache.txt").exists()
        ]
        yield from (path for name in names if (path := Path(folder, name)).is_file())


def anchors(page):
    headings = HEADING.findall(page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def exists(target, folder, page):
    name, _, anchor = target.partition("#")
    path = folder / name if name else page
    return path.exists() and (not anchor or anchor in anchors(path))


def dead_ends(root):
    for path in source_files(root):
        text = path.read_text(encoding="utf-8", errors="replace")
        targets = {(target, root) for target in MANUAL_PATH.findall(text)}
        if path.suffix == ".md":
            targets |= {(target, path.parent) for target in LINK.findall(text)}
        for target, folder in targets:
            if not exists(target, folder, path):
                yield f"{path.relative_to(root)}: {target}"


class Links(unittest.TestCase):
    def test_all_lead_somewhere(self):
        self.assertIn(ROOT / "README.md", source_files(ROOT))
        self.assertEqual(sorted(dead_ends(ROOT)), [])

    def test_a_missing_page_or_heading_is_found(self):
        gone = Path("docs", "gone.md")
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "a.md").write_text("# It's here\n[1](#its-here) [2](a.md#gone) [3](b.md)\n")
            (root / "a.c").write_text(f"// See {gone}.\n")
            self.assertEqual(
                sorted(dead_ends(root)), [f"a.c: {gone}", "a.md: a.md#gone", "a.md: b.md"]
            )


if __name__ == "__main__":
    unittest.main()
