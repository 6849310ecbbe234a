"""The engraver: a request on stdin, an engraving on stdout. engraver.h describes both."""

import gc
import gzip
import json
import os
import re
import resource
import sys
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from statistics import mean
from xml.etree.ElementTree import Element, tostring

import sheet as sheets
from notes import Printed, add_beams, lacks_beams, name_notes, time_notes
from request import TICKS, Bar, Request, read_notes, read_request
from transcription import transcribe

OPENING_NOTES = 1200  # More than a screen holds
SAMPLE_NOTES = 300  # By which the height of a line is judged
LEAST_SCALE = 0.78  # To which the notes may shrink, to make room for a second line
ROOMY_LINES = 2.4  # A page with room for so many holds two even where they are tall
MAX_PAGE_HEIGHT = 60000  # Verovio's
NICENESS = 10  # The music comes first, but an opening is brief and awaited
MAX_CPU_S = 300  # In case Verovio never ends
MEASURE_ID = re.compile(r'<g id="m(\d+)"')
HEIGHT = re.compile(r'viewBox="0 0 \d+ (\d+)"')
STYLESHEET = re.compile("<style.*?</style>", re.DOTALL)  # engraving.css has the rules, once
SPACING = {"spacingBraceGroup": 9, "spacingBracketGroup": 8, "spacingStaff": 8, "spacingSystem": 8}
STYLE = {
    "expandNever": True,
    "footer": "none",
    "header": "none",
    "inputFrom": "musicxml",
    "justificationBraceGroup": 0,
    "justificationBracketGroup": 0,
    "justificationStaff": 0,
    "minLastJustification": 0.5,
    "pageMarginBottom": 20,
    "pageMarginRight": 30,
    "pageMarginTop": 30,
    "smuflTextFont": "none",
    "spacingLinear": 0.29,
    "staffLineWidth": 0.2,
    "stemWidth": 0.24,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "svgViewBox": True,
    "xmlIdSeed": 1,
}


def written_sheet(request: Request, sheet: Element) -> tuple[list[int], bool]:
    """Trims a sheet. Returns the score's index of each part left, and whether it was cut short."""
    music = sheets.parts_of(sheet)
    if request.part >= 0:
        sheets.keep_part(sheet, music[request.parts[request.part].written])
        parts = [request.part]
    else:
        written = [part.written for part in request.parts]
        parts = [written.index(i) if i in written else -1 for i in range(len(music))]
    return parts, request.is_opening and sheets.keep_opening(sheet, OPENING_NOTES)


def transcribed_sheet(request: Request) -> tuple[Element, list[int], bool]:
    notes = read_notes(sys.stdin)
    bars = request.bars = [bar._replace(measure=i) for i, bar in enumerate(request.bars)]
    parts = [request.part] if request.part >= 0 else sorted({note.part for note in notes})
    shown = [note for note in notes if note.part in parts]
    if request.is_opening and len(shown) > OPENING_NOTES:
        bars = [bar for bar in bars if bar.quarter * TICKS <= shown[OPENING_NOTES].start]
    sheet = transcribe(notes, bars, {part: request.parts[part].name for part in parts})
    return sheet, parts, len(bars) < len(request.bars)


def finish_notes(sheet: Element, parts: list[int], bars: list[Bar]) -> list[list[Printed]]:
    """Gives the notes IDs, and beams if they need them. Returns those of each measure."""
    music = sheets.parts_of(sheet)
    missing = {bar.measure: bar.missing for bar in reversed(bars)}
    printed: list[list[Printed]] = [[] for _ in range(max(map(len, music)))]
    for i, (element, part) in enumerate(zip(music, parts, strict=True)):
        needs_beams = lacks_beams(element)
        for measure, notes in enumerate(time_notes(element)):
            printed[measure] += name_notes(notes, f"n{i}-{measure}", part)
            if needs_beams:
                add_beams(notes, missing.get(measure, 0))
    return printed


def draw(sheet: Element, layout: dict[str, object]) -> list[str]:
    import verovio  # Here, so that its absence is explained like any other failure

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(STYLE | SPACING | layout)
    if not toolkit.loadData(tostring(sheet, encoding="unicode")):
        raise ValueError("Verovio cannot read it")
    numbers = range(1, toolkit.getPageCount() + 1)
    return [STYLESHEET.sub("", toolkit.renderToSVG(number)) for number in numbers]


def by_lines(width: float, n_lines: int) -> dict[str, object]:
    """Pages of so many lines, each as tall as those are."""
    size = {"pageWidth": round(width), "pageHeight": MAX_PAGE_HEIGHT, "adjustPageHeight": True}
    return size | {"systemMaxPerPage": n_lines}


def choose_layout(sheet: Element, width: int, height: int) -> dict[str, object]:
    """Verovio leaves out a line that does not quite fit, which can be half of a small page. So
    such a page always gets one line or two, and the screen shrinks or centres it."""
    if not height:
        return by_lines(width, 1)
    lines = draw(sheets.copy_opening(sheet, SAMPLE_NOTES), by_lines(width, 1))
    room = height / mean(int(HEIGHT.findall(line)[0]) for line in lines)
    if room >= ROOMY_LINES:
        size = {"pageWidth": width, "pageHeight": height}
        return size | {"shrinkToFit": True, "justifyVertically": True}
    n_lines = 2 if room >= 2 * LEAST_SCALE else 1
    spread = max(1, room / n_lines)  # The staves take up some of what is left
    spacing = {name: round(gap * spread) for name, gap in SPACING.items()}
    return by_lines(width * max(1, n_lines / room), n_lines) | spacing


def read_font() -> str:
    """The font of the musical signs in text, as WOFF2 in Base64."""
    rules = (files("verovio") / "data" / "Leipzig.css").read_text()
    return rules.partition("base64,")[2].partition(")")[0]


def place_bar(bar: Bar, following: Bar | None, page: int, notes: list[list[Printed]]) -> object:
    # A bar starts inside its measure where a repeat sign stands there, but not in a pickup.
    room = 4 * bar.beats / bar.beat_type - bar.missing
    is_inside = page >= 0 and any(note.end > room + 1 / 32 for note in notes[bar.measure])
    return {
        "quarter": bar.quarter,
        "end": following.quarter if following else bar.quarter + room,
        "number": bar.number,
        "measure": bar.measure,
        "offset": bar.missing if is_inside else 0,
        "page": page,
    }


def engrave(request: Request) -> dict[str, object]:
    sheet = sheets.read_sheet(Path(request.path))
    if sheet is None:
        sheet, parts, is_cut = transcribed_sheet(request)
    else:
        parts, is_cut = written_sheet(request, sheet)
    sheets.tidy(sheet)
    for part in sheet.findall("part"):
        sheets.state_staves(part)
    notes = finish_notes(sheet, parts, request.bars)
    pages = draw(sheet, choose_layout(sheet, request.width, request.height))
    pages = pages[:-1] if is_cut and len(pages) > 1 else pages  # The last is not full
    page_of = {int(i): page for page, svg in enumerate(pages) for i in MEASURE_ID.findall(svg)}
    bars = [
        place_bar(bar, following, page_of.get(bar.measure, -1), notes)
        for bar, following in zip_longest(request.bars, request.bars[1:])
    ]
    engraving = {"is_whole": not is_cut, "pages": pages, "bars": bars, "notes": notes}
    return engraving | {"font": read_font()}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_S, MAX_CPU_S))
    gc.disable()  # It would walk the growing document again and again
    sys.stdin.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    request = read_request(sys.stdin, sys.argv[1])
    os.nice(0 if request.is_opening else NICENESS)
    data = json.dumps(engrave(request), separators=(",", ":"), allow_nan=False).encode()
    data = data.replace(b"</", b"<\\/")  # So that it can stand inside a <script>
    sys.stdout.buffer.write(gzip.compress(data, 1) if request.is_gzipped else data)


try:
    main()
except ModuleNotFoundError:
    sys.exit("Verovio is not installed; scripts/install-engraver does that")
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
