"""A BBC BASIC loop beside beebjit's accurate interpreter, and how long run_basic takes."""
from __future__ import annotations

import os
import resource
import statistics
import subprocess
from functools import partial
from pathlib import Path

from rig import Server, Setup, interleave, print_heading, print_row
from vblank_client import ToolError

FIRMWARE = Path(__file__).resolve().parents[1] / "tests/clients/node_modules/jsbeeb/public/roms"
FRAMES = 15_000
CYCLES = FRAMES * 40_000
LOOPS = {
    "Integers": "FOR I%=1 TO 1000:A%=A%+I% AND 255:NEXT",
    "Floating point": "FOR I=1 TO 300:S=S+SQR(I):NEXT",
    "Printing": "FOR I%=1 TO 100:PRINT I%,STR$(I%):NEXT",
}
TWENTY_LINES = "".join(f'{10 * line} A={line}*{line}:PRINT "LINE ";{line},A\n' for line in range(1, 21))


def boot_disc(loop: str) -> bytes:
    """A DFS disc whose !BOOT types the loop in and runs it."""
    text = f"10 REPEAT:{loop}:UNTIL FALSE\rRUN\r".encode()
    names = bytes(8) + b"!BOOT  $"
    details = bytes([0, 0, 0, 0, 0, 8, 0x33, 0x20, 0, 0, 0, 0, len(text), 0, 0, 2])  # *OPT 4,3; 800 sectors; from sector 2
    return b"".join(sector.ljust(256, b"\0") for sector in (names, details, text))


def beebjit_seconds(program: Path, disc: Path) -> float:
    """It looks for its ROMs in the folder that it is started in."""
    options = ["-headless", "-mode", "interp", "-accurate", "-fast", "-opt", "sound:off", "-autoboot", "-0", str(disc)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(program), *options, "-commands", f"breakat {CYCLES};c;q"]
    subprocess.run(command, cwd=program.parent, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def our_seconds(server: Server, disc: Path) -> float:
    server.call("load_rom", path=str(disc), system="bbc-b")
    return server.run("advance_frame", frames=FRAMES)


def report(setup: Setup) -> None:
    beebjit = Path(os.environ["BEEBJIT"]).resolve() if os.environ.get("BEEBJIT") else None
    with Server(setup, *([f"--firmware-dir={FIRMWARE}"] if FIRMWARE.is_dir() else [])) as server:
        try:
            server.call("load_rom", system="bbc-b")
        except ToolError as error:
            print(f"\nThe BBC Micro is left out. {error.message}")
            return
        print_heading("BBC BASIC on the model B: emulated MHz for a CPU second", "Loop", "vblank", "beebjit", "Ratio")
        for name, loop in LOOPS.items():
            disc = setup.scratch / "loop.ssd"
            disc.write_bytes(boot_disc(loop))
            theirs = [partial(beebjit_seconds, beebjit, disc)] if beebjit else []
            times = interleave(setup.rounds, [partial(our_seconds, server, disc), *theirs])
            ours, *other = (CYCLES / 1e6 / statistics.median(each) for each in times)
            print_row(name, f"{ours:.0f}", *([f"{other[0]:.0f}", f"{ours / other[0]:.2f}"] if other else ["", ""]))
        print_heading("run_basic with 20 lines (median of wall time)", "System", "From power-on", "At the prompt")
        for system in ("bbc-b", "bbc-master"):
            runs = []
            for _ in range(15):
                server.call("load_rom", system=system)
                runs.append([server.milliseconds("run_basic", program=TWENTY_LINES) for _ in range(2)])
            print_row(system, *(f"{statistics.median(each):.1f} ms" for each in zip(*runs)))
