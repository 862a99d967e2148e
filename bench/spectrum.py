"""The Spectrum beside Fuse, and the time of a short BASIC program. Both sides start each scene from one snapshot."""
from __future__ import annotations

import statistics
from dataclasses import replace

import speed
from rig import LONG_RUN, Server, Setup, print_heading, print_row
from workloads import Workload, extract, has_corpus

CASES = ["spectrum/miner", "spectrum/snaked", "spectrum/speccysnake", "spectrum/z80full"]
FRAMES_TO_LOAD = 600
PROGRAM = "\n".join(f"{line * 10} PRINT {line};TAB 8;{line}*{line}" for line in range(1, 21))


def scene(server: Server, workload: Workload) -> Workload:
    snapshot = server.scratch / f"{workload.name.replace('/', '-')}.szx"
    server.call("load_rom", path=str(workload.rom), system=workload.system)
    server.run("advance_frame", frames=FRAMES_TO_LOAD)
    server.call("save_state_file", path=str(snapshot))
    return replace(workload, rom=snapshot, approach=[{"buttons": [], "frames": 10}])


def basic_milliseconds(server: Server) -> float:
    """From power-on, so the firmware's start is part of it."""
    server.call("load_rom", system="spectrum-48k")
    elapsed = server.milliseconds("run_basic", program=PROGRAM)
    if "400" not in server.call("read_screen_text")["text"]:
        raise RuntimeError("the BASIC program did not run to its end")
    return elapsed


def report(setup: Setup) -> None:
    cores = [core for core in (speed.Core(setup, path) for path in setup.cores) if "szx" in core.extensions]
    games = [Workload("spectrum-demo", "spectrum-48k", setup.build / "roms/spectrum-demo.rom", [], False)]
    if has_corpus():
        games += extract(CASES, setup.scratch / "corpus")
    columns = ["vblank", 'render: "all"', "Core", "Its speed", "Ratio", 'Ratio with "all"']
    print_heading(f"Spectrum: frames per CPU second over {LONG_RUN} frames", "Scene", *columns)
    with Server(setup) as server:
        for game in games:
            speed.measure(setup, cores, scene(server, game), played=False)
        print_heading("Spectrum: a BASIC program of 20 lines (median of wall time)", "Machine", "run_basic from power-on")
        print_row("spectrum-48k", f"{statistics.median(basic_milliseconds(server) for _ in range(15)):.1f} ms")
