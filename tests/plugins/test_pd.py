"""[collaparte~] under `pd -batch`. PD_EXTRA names the folder that holds its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EXTRA = Path(os.environ["PD_EXTRA"])
FOLDER = EXTRA / "collaparte~"
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# Messages for the external go to `in`, and whatever it says is printed.
PATCH = r"""#N canvas 0 0 400 400 12;
#X obj 0 0 r in;
#X obj 0 0 collaparte~ ARGUMENTS;
#X obj 0 0 print out;
#X obj 0 0 r sound;
#X obj 0 0 readsf~;
#X obj 0 0 loadbang;
#X msg 0 0 \; pd dsp 1 \; script read script.txt \; script bang;
#X obj 0 0 r script;
#X obj 0 0 qlist;
#X connect 0 0 1 0;
#X connect 1 2 2 0;
#X connect 3 0 4 0;
#X connect 4 0 1 0;
#X connect 5 0 6 0;
#X connect 7 0 8 0;
"""


def run_pd(folder, *arguments):
    command = [
        "pd",
        "-nogui",
        "-batch",
        "-noaudio",
        "-nomidi",
        "-noprefs",
        "-nostdpath",
        "-r",
        "48000",
    ]
    done = subprocess.run(
        [*command, "-path", EXTRA, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=200,
        check=True,
    )
    return done.stderr


def run(arguments, *script):
    """What it said, as lists of words, and all of Pd's log. A line may start with a wait in ms."""
    with tempfile.TemporaryDirectory() as folder:
        for file in FOLDER / "minuet.wav", EXAMPLES / "minuet.mid", EXAMPLES / "minuet.cues":
            (Path(folder) / file.name).symlink_to(file)
        (Path(folder) / "test.pd").write_text(PATCH.replace("ARGUMENTS", arguments))
        (Path(folder) / "script.txt").write_text(
            "".join(f"{line};\n" for line in (*script, "100 pd quit"))
        )
        log = run_pd(folder, "test.pd")
    return [line.split()[1:] for line in log.splitlines() if line.startswith("out: ")], log


def only(said, name):
    return [words[1:] for words in said if words[0] == name]


class External(unittest.TestCase):
    def test_it_follows_the_minuet(self):
        said, _ = run(
            "minuet.mid",
            "in cues minuet.cues",
            "sound open minuet.wav",
            "sound start",
            "26000 in hold",
        )
        states = [state for (state,) in only(said, "state")]
        self.assertEqual((states[0], states[1], states[-1]), ("waiting", "following", "finished"))
        notes = only(said, "note")
        self.assertEqual(len(notes), 101)
        self.assertEqual(
            [float(note[3]) for note in notes], sorted(float(note[3]) for note in notes)
        )
        self.assertEqual(only(said, "beat")[-3:], [["16", "1"], ["16", "2"], ["16", "3"]])
        self.assertIn(["/lights/scene", "2", "noon"], only(said, "cue"))
        self.assertIn(["177", "91", "80"], only(said, "cue-midi"))
        self.assertEqual(only(said, "clock").count(["248"]), 48 * 24)
        self.assertAlmostEqual(float(only(said, "tempo")[1000][0]), 126, delta=25)

    def test_it_takes_notes_and_commands(self):
        notes = [f"in list {pitch} 80" for pitch in (55, 59, 62, 74)]
        notes += [f"{480 if pitch == 67 else 240} in list {pitch} 80" for pitch in (67, 69, 71)]
        said, _ = run("", "in score minuet.mid", "in goto 1", *notes, "100 in restart")
        self.assertEqual([note[0] for note in only(said, "note")][4:], ["67", "69", "57", "71"])
        self.assertEqual(only(said, "position")[-1][1], "1")
        self.assertEqual(only(said, "state")[-1], ["waiting"])

    def test_mistakes_are_reported(self):
        _, log = run(
            "lost.mid", "in start", "in score minuet.mid", "in goto 99", "in dance", "in list 200 1"
        )
        for cause in "lost.mid: No such file", "'start' needs a score", "99", "'dance'", "0 to 127":
            self.assertIn(cause, log)

    def test_the_help_patch_follows_as_it_opens(self):
        with tempfile.TemporaryDirectory() as folder:
            for file in FOLDER.glob("minuet.*"):
                (Path(folder) / file.name).symlink_to(file)
            patch = (FOLDER / "collaparte~-help.pd").read_text()
            count = sum(not line.startswith(("#X connect", "#N")) for line in patch.splitlines())
            (Path(folder) / "help.pd").write_text(
                f"{patch}#X obj 0 0 print state;\n#X obj 0 0 delay 3000;\n#X msg 0 0 \\; pd quit;\n"
                f"#X connect 10 2 {count} 0;\n#X connect 1 0 {count + 1} 0;\n"
                f"#X connect {count + 1} 0 {count + 2} 0;\n"
            )
            log = run_pd(folder, "help.pd")
        self.assertEqual(log.splitlines(), ["state: waiting", "state: following"])


if __name__ == "__main__":
    unittest.main()
