"""vblank beside libretro cores, in frames per CPU second."""
from __future__ import annotations

import statistics
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from rig import LONG_RUN, Server, Setup, interleave, print_heading, print_row
from workloads import Segments, Workload

JOYPAD_BITS = {name: bit for bit, name in enumerate("b y select start up down left right a x l r".split())}
JOYPAD_BITS.update({"1": JOYPAD_BITS["b"], "2": JOYPAD_BITS["a"]})


class Core:
    def __init__(self, setup: Setup, path: Path) -> None:
        self.command = [str(setup.build / "libretro_host"), str(path.resolve())]
        asked = subprocess.run(self.command, capture_output=True, text=True, check=False)
        if asked.returncode:
            sys.exit(f"{asked.stderr}Give CORES the paths of libretro cores (.so files).")
        extensions, name = asked.stdout.splitlines()
        self.extensions, self.name = extensions.split("|"), " ".join(name.split())


class CoreRun:
    """A core at a scene. It plays the measured frames once, a share in each round, since it may be slow."""

    def __init__(
        self, stack: ExitStack, setup: Setup, core: Core, workload: Workload, segments: Segments, *options: str
    ) -> None:
        self.name = core.name
        command = [*core.command, str(workload.rom), str(setup.scratch), *options]
        pipe = subprocess.PIPE
        self.host = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        )
        frames = self.steps(segments)
        size = -(-len(frames) // setup.rounds)
        self.shares = iter([frames[index * size : (index + 1) * size] for index in range(setup.rounds)])
        self.clock = 0.0
        self.play(self.steps(workload.approach))

    @staticmethod
    def steps(segments: Segments) -> list[str]:
        masks = [(sum(1 << JOYPAD_BITS[name] for name in part["buttons"]), part["frames"]) for part in segments]
        return [f"1:{mask}" for mask, frames in masks for _ in range(frames)]

    def play(self, steps: list[str]) -> float:
        assert self.host.stdin and self.host.stdout
        print(*steps, "time", sep="\n", file=self.host.stdin, flush=True)
        answer = self.host.stdout.readline()
        if not answer:
            sys.exit(f"{self.name} crashed or refused the game. Try by hand: {self.host.args!r}")
        before, self.clock = self.clock, float(answer)
        return self.clock - before

    def play_share(self) -> float:
        return self.play(next(self.shares))


def measure(setup: Setup, cores: list[Core], workload: Workload, played: bool) -> None:
    segments = workload.pad_input(LONG_RUN) if played else [{"buttons": [], "frames": LONG_RUN}]
    name = workload.name + (", pad in use" if played else "")
    with ExitStack() as stack:
        server = stack.enter_context(Server(setup))

        def ours(render: str) -> float:
            server.reach_scene(workload)
            if played:
                return server.run("play_input", sequence=segments, render=render)
            return server.run("advance_frame", frames=LONG_RUN, render=render)

        fitting = [core for core in cores if workload.rom.suffix[1:].lower() in core.extensions]
        runs = [CoreRun(stack, setup, core, workload, segments) for core in fitting]
        times = interleave(setup.rounds, [partial(ours, "last"), partial(ours, "all"), *(r.play_share for r in runs)])
        if setup.shots:
            stem = setup.shots / name.replace("/", "-")
            server.call("take_screenshot", path=f"{stem}.png")
            for run in runs:
                run.play([f"shot:{stem} {run.name.replace('/', '-')}.ppm", "2:0"])
    usual, drawn = (LONG_RUN / statistics.mean(mine) for mine in times[:2])
    for run, shares in zip(runs, times[2:]):
        theirs = LONG_RUN / sum(shares)
        ratios = (f"{usual / theirs:.2f}", f"{drawn / theirs:.2f}")
        print_row(name, f"{usual:.0f}", f"{drawn:.0f}", run.name, f"{theirs:.0f}", *ratios)
    if not runs:
        print_row(name, f"{usual:.0f}", f"{drawn:.0f}", "none given", "", "", "")


def report(setup: Setup) -> None:
    cores = [Core(setup, path) for path in setup.cores]
    title = f"Frames per CPU second over {LONG_RUN} frames"
    print_heading(title, "Scene", "vblank", 'render: "all"', "Core", "Its speed", "Ratio", 'Ratio with "all"')
    for workload in setup.workloads:
        measure(setup, cores, workload, played=False)
        if workload.is_gameplay:
            measure(setup, cores, workload, played=True)
