"""Holds the import rules of docs/develop/architecture.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# What each folder may include, beside itself, base/ and the public headers.
HOST = {"remote", "io"}
MAY_INCLUDE = {
    "base": set(),
    "score": set(),
    "gpu": set(),
    "follow": {"gpu", "score"},
    "conduct": {"score"},
    "render": {"score"},
    "engine": {"follow", "conduct", "render", "score"},
    "io": set(),
    "remote": {"io"},
    "jack_client": HOST,
    "offline": HOST,
    "plugins": HOST,
    "python": HOST,
    "cli": {"jack_client", "offline"} | HOST,
}
LIBRARY = {"base", "score", "gpu", "follow", "conduct", "render", "engine"}
NOT_IN_LIBRARY = re.compile(r"lo/|sys/socket|netdb|termios")


def includes(folder):
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in {".c", ".h", ".cu", ".cuh", ".cpp"}:
            for match in re.finditer(r'^\s*#\s*include ([<"])(.*?)[>"]', path.read_text(), re.M):
                yield path.relative_to(ROOT), match[1] == '"', match[2]


class Imports(unittest.TestCase):
    def test_folders_include_only_those_below(self):
        n_checked = 0
        for folder, allowed in MAY_INCLUDE.items():
            for path, is_ours, header in includes(folder):
                if is_ours:
                    n_checked += 1
                    with self.subTest(f"{path}: {header}"):
                        self.assertIn(
                            header.split("/")[0], allowed | {folder, "base", "collaparte"}
                        )
        self.assertGreater(n_checked, 500)

    def test_only_the_jack_client_includes_jack(self):
        users = {f for f in MAY_INCLUDE for _, _, h in includes(f) if h.startswith("jack/")}
        self.assertEqual(users, {"jack_client"})

    def test_the_library_has_no_sockets_or_terminal(self):
        found = [(p, h) for f in LIBRARY for p, _, h in includes(f) if NOT_IN_LIBRARY.match(h)]
        self.assertEqual(found, [])

    def test_public_headers_include_no_private_ones(self):
        found = [h for _, is_ours, h in includes("include") if is_ours and "collaparte/" not in h]
        self.assertEqual(found, [])


if __name__ == "__main__":
    unittest.main()
