"""The Nintendo 64 beside real time and ParaLLEl-N64. That core draws on several threads, so this goes by the clock."""
from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from rig import Server, Setup, interleave, print_heading, print_row
from speed import Core, CoreRun
from workloads import Segments, Workload, extract, has_corpus

CASES = ["n64/m64p-demo", "n64/flappybird", "n64/brew-volley", "n64/squares", "n64/cubes"]
FRAMES_PER_ROUND = 300
FRAMES_PER_SECOND = 60
SOFTWARE_RENDERER = ["parallel-n64-gfxplugin=angrylion", "parallel-n64-rspplugin=cxd4"]
THREADS = ["parallel-n64-angrylion-multithread=off", "parallel-n64-angrylion-multithread=all threads"]


def workloads(setup: Setup) -> list[Workload]:
    if not has_corpus():
        return [Workload("n64-demo", "n64", setup.build / "roms/n64-demo.z64", [{"buttons": [], "frames": 60}], True)]
    return extract(CASES, setup.scratch / "corpus")


def wall_seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(setup: Setup, cores: list[Core], workload: Workload) -> None:
    frames = FRAMES_PER_ROUND * setup.rounds
    with ExitStack() as stack:
        servers = {render: stack.enter_context(Server(setup)) for render in ("last", "all")}
        for server in servers.values():
            server.reach_scene(workload)
        ours = [partial(s.run, "advance_frame", frames=FRAMES_PER_ROUND, render=render) for render, s in servers.items()]
        idle: Segments = [{"buttons": [], "frames": frames}]
        runs = [CoreRun(stack, setup, c, workload, idle, *SOFTWARE_RENDERER, threads) for c in cores for threads in THREADS]
        contestants: list[Callable[[], object]] = [*ours, *(run.play_share for run in runs)]
        times = interleave(setup.rounds, [partial(wall_seconds, work) for work in contestants])
        memory = max(server.peak_megabytes() for server in servers.values())
        if setup.shots:
            stem = setup.shots / workload.name.replace("/", "-")
            servers["all"].call("take_screenshot", path=f"{stem}.png")
            for run in runs[:1]:
                run.play([f"shot:{stem} core.ppm", "4:0"])
    usual, drawn, *theirs = (frames / sum(shares) for shares in times)
    beside = [f"{max(theirs):.0f}", f"{usual / max(theirs):.2f}", f"{drawn / max(theirs):.2f}"] if theirs else [""] * 3
    print_row(workload.name, f"{usual:.0f}", f"{drawn:.0f}", f"{drawn / FRAMES_PER_SECOND:.1f}", *beside, f"{memory:.0f} MB")


def report(setup: Setup) -> None:
    cores = [core for core in (Core(setup, path) for path in setup.cores) if core.name.startswith("ParaLLEl")]
    columns = ["vblank", 'render: "all"', "Times real time", "ParaLLEl-N64", "Ratio", 'Ratio with "all"', "Peak resident"]
    print_heading(f"Nintendo 64: frames per second over {FRAMES_PER_ROUND * setup.rounds} frames", "Scene", *columns)
    for workload in workloads(setup):
        measure(setup, cores, workload)
