"""seeds.py FOLDER: gathers the seeds, a folder for each target. Binary ones are made here."""

import io
import shutil
import struct
import sys
import zipfile
from pathlib import Path

WRITTEN = Path(__file__).parent / "seeds"


def chunk(tag, body):
    return tag + struct.pack(">I", len(body)) + body


def smf(kind, division, *tracks):
    header = chunk(b"MThd", struct.pack(">HHH", kind, len(tracks), division))
    return header + b"".join(chunk(b"MTrk", bytes.fromhex(t + "00ff2f00")) for t in tracks)


def midi_files():
    meta = "00ff03014d 00ff510307a120 00ff580401021808 60ff580403021808 00ff060141 8140ff51030f4240"
    tune = "00c028 00903c40 603c00 003e50 30e00050 30803e00 00904040 00434f 8300b07b00"
    band = "00ff040150 00b1407f 00913040 60813000 00b14000 00992440 10892400 00d120 00a13010"
    kits = "00f00843104c00007e00f7 00f00a41104212401115010af7 00b2007f 00c200 00922440 60822400"
    plain = smf(0, 96, meta + tune + band)
    yield smf(1, 96, meta, tune, band)
    yield smf(2, 0xE728, tune, meta + kits)
    yield b"RIFF\0\0\0\0RMIDdata" + struct.pack("<I", len(plain)) + plain


def mxl_files():
    index = '<container><rootfiles><rootfile full-path="a.xml"/></rootfiles></container>'
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr(zipfile.ZipInfo("META-INF/container.xml"), index, method)
            score = (WRITTEN / "musicxml/timewise.xml").read_bytes()
            members.writestr(zipfile.ZipInfo("a.xml"), score, method)
        yield archive.getvalue()


def npy_files():
    for version, kind, order, shape in [
        (1, "<f4", False, (3, 4)),
        (1, ">i2", True, (2, 3, 4)),
        (2, "<f2", True, (9, 5)),
        (3, ">u8", False, (5,)),
        (1, "|b1", False, ()),
    ]:
        header = repr({"descr": kind, "fortran_order": order, "shape": shape}).encode() + b"\n"
        length = struct.pack("<H" if version == 1 else "<I", len(header))
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(96))


def audio_files():
    samples = bytes(range(200)) * 4
    for stated in len(samples), 0:  # A recorder that dies leaves 0
        form = struct.pack("<4sI2H2I2H", b"fmt ", 16, 1, 2, 8000, 32000, 4, 16)
        header = struct.pack("<4sI4s", b"RIFF", 36 + stated, b"WAVE") + form
        yield header + struct.pack("<4sI", b"data", stated) + samples
    rate = bytes.fromhex("400bfa00000000000000")  # 8000, in 80 bits
    common = chunk(b"COMM", struct.pack(">HIH", 1, 400, 16) + rate)
    yield chunk(b"FORM", b"AIFF" + common + chunk(b"SSND", bytes(8) + samples))
    yield struct.pack(">4s5I", b".snd", 24, len(samples), 3, 8000, 1) + samples


def osc_packets():
    def padded(text):
        return text + bytes(4 - len(text) % 4)

    def bundle(*elements):
        return b"#bundle\0" + bytes(8) + b"".join(chunk(b"", e) for e in elements)

    messages = [
        padded(b"/collaparte/" + verb) + padded(types) + arguments
        for verb, types, arguments in [
            (b"goto", b",i", struct.pack(">i", 2)),
            (b"goto", b",dh", struct.pack(">dq", 2, 3)),
            (b"goto/2", b",fF", struct.pack(">f", 1)),
            (b"goto", b",sb", padded(b"mark:A") + chunk(b"", b"blob")),
            (b"mark", b",ctm", struct.pack(">iqi", 65, 1, 0)),
        ]
    ]
    return [*messages, bundle(bundle(*messages[:2]), padded(b"/collaparte/hold"))]


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(WRITTEN, folder)
    made = {
        "midi": midi_files(),
        "mxl": mxl_files(),
        "npy": npy_files(),
        "audio": audio_files(),
        "osc_control": osc_packets(),
        "haar": [b"binary \n" + struct.pack("<ii6f", 3, 2, *range(6))],
        "musicxml": [(WRITTEN / "musicxml/timewise.xml").read_text().encode("utf-16")],
        "cues": [(WRITTEN / "cues/show.cues").read_text().encode("utf-16")],
    }
    for target, seeds in made.items():
        (folder / target).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / target / f"made-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
