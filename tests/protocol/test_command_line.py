"""vblank run, vblank call, and the flags."""
import json
import os
import pty
import re
import signal
import subprocess
import wave

from harness import ROMS, VBLANK, CommandTest, Picture, systems

DEMO = "builtin:nes-demo"


class Run(CommandTest):
    def test_it_gives_the_servers_picture_on_every_system(self):
        for system in systems():
            done = self.vblank("run", "--rom", system["demo"], "--frames=40", "--screenshot", "out/last.png")
            self.assertEqual((done.stdout, done.stderr), ("Ran 40 frames\n", ""))
            self.call("load_rom", path=system["demo"])
            self.assertEqual((self.folder / "out/last.png").read_bytes(), self.png("advance_frame", frames=40, screenshot=True))

    def test_states_carry_a_run_on(self):
        self.vblank("run", DEMO, "--frames", "30", "--state-out", "half.mss")
        (self.folder / "half.mss.json").unlink()
        self.vblank("run", DEMO, "--frames", "30", "--state-in", "half.mss", "--state-out", "whole.mss")
        self.call("load_rom", path=DEMO)
        self.advance(60)
        self.assertEqual(self.state_hash(), self.call("load_state_file", path="whole.mss")["stateHash"])

    def test_sound_region_saves_and_the_flags_without_effect(self):
        self.vblank("run", DEMO, "--frames=100", "--region=pal", "--wav=all.wav", "--save-dir=saves", "--deterministic", "--gpu")
        self.vblank("run", DEMO, "--frames=100", "--wav=part.wav", "--wav-seconds=1", "--interpreter", "--expansion", "--homebrew")
        for name, seconds in ("all.wav", 2), ("part.wav", 1):
            with wave.open(str(self.folder / name)) as sound:
                self.assertAlmostEqual(sound.getnframes() / sound.getframerate(), seconds, delta=0.03)
        self.assertEqual(len(list((self.folder / "saves").iterdir())), 1)

    def test_a_name_that_is_not_utf8(self):
        name = os.fsdecode(b"caf\xe9.nes")
        (self.folder / name).write_bytes((ROMS / "nes-demo.nes").read_bytes())
        self.vblank("run", name, "--frames=9", "--screenshot", name + ".png", "--state-out", name + ".mss", "--save-dir=.")
        self.assertEqual(Picture((self.folder / (name + ".png")).read_bytes()).width, 256)
        self.assertEqual(self.results_of("--rom", name, "get_rom_info", "list_slots", "get_log", "list_states", '{"dir": "./"}')[0]["system"], "nes")

    def test_failures_exit_with_1(self):
        self.assertIn("nothing.sfc", self.vblank("run", "nothing.sfc", status=1).stderr)
        self.vblank("run", DEMO, "--state-in=nothing.mss", status=1)
        (self.folder / "taken").mkdir()
        self.vblank("run", DEMO, "--frames=1", "--screenshot=taken", "--state-out=kept.mss", status=1)
        self.assertTrue((self.folder / "kept.mss").exists())

    def test_a_crash_exits_with_1_and_keeps_the_picture(self):
        rom = bytearray((ROMS / "snes-demo.sfc").read_bytes())
        rom[int.from_bytes(rom[0x7FFC:0x7FFE], "little") - 0x8000] = 0xDB  # STP
        (self.folder / "stops.sfc").write_bytes(rom)
        self.vblank("run", "stops.sfc", "--frames=10", "--screenshot=last.png", status=1)
        self.assertTrue((self.folder / "last.png").exists())

    def on_terminal(self, *words):
        terminal, other_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen([VBLANK, "run", DEMO, *words], cwd=self.folder, env=self.environment,
                                   stdout=subprocess.DEVNULL, stderr=other_end)
        self.addCleanup(process.kill)
        os.close(other_end)
        return process, terminal

    def test_a_terminal_gets_a_progress_bar(self):
        process, terminal = self.on_terminal("--frames=50")
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(terminal, 4096)
        self.assertRegex(shown, rb"\r\[#+\.+\] +2% 1/50 frames.*\r\[#+\] 100% 50/50 frames")
        self.assertEqual(process.wait(200), 0)

    def test_ctrl_c_ends_a_run_and_keeps_its_outputs(self):
        for words, status in ([], 0), (["--frames=1000000000"], 1):
            process, terminal = self.on_terminal(f"--state-out={status}.mss", *words)
            self.assertIn(b"frame", os.read(terminal, 4096))
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(200), status)
            self.assertGreater(json.loads((self.folder / f"{status}.mss.json").read_text())["frame"], 0)


class Call(CommandTest):
    def test_it_prints_a_line_for_each_call(self):
        results = self.results_of("load_rom", json.dumps({"path": DEMO}), "advance_frame", "advance_frame", '{"frames": 4}')
        self.assertEqual([result["frame"] for result in results], [0, 1, 5])

    def test_it_stops_at_the_first_failure(self):
        results = self.results_of("list_slots", "advance_frame", "list_slots", status=1)
        self.assertEqual((len(results), results[1]["error"]["code"]), (2, "no_rom"))
        self.assertEqual(len(self.results_of("stop", '{"exitCode": 9}', "list_slots", status=9)), 1)

    def test_a_misspelt_tool_is_found_before_anything_runs(self):
        done = self.vblank("call", "list_slots", "advance_fame", status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("advance_frame", done.stderr)


class Flags(CommandTest):
    def test_information(self):
        self.assertEqual(self.vblank("--version").stdout, f"vblank {self.client.server['serverInfo']['version']}\n")
        for words in ["--help"], ["-h"], ["help"], ["run", "--help"]:
            self.assertIn("--state-out FILE", self.vblank(*words).stdout)
        manual = self.vblank("tools").stdout
        for tool in self.call("get_capabilities")["tools"]:
            self.assertIn(tool, manual)

    def test_the_man_page_and_the_completions_have_every_flag_of_the_help(self):
        flags = set(re.findall(r"^  --(\S+)", self.vblank("--help").stdout, re.M))
        self.assertEqual(set(re.findall(r"^\.B \\&--(\S+)", self.vblank("man").stdout.replace("\\-", "-"), re.M)), flags)
        self.assertEqual(set(re.findall(r"^    '\*?--([\w-]+)", self.vblank("completion", "zsh").stdout, re.M)), flags)
        self.assertEqual(set(re.findall(r"' -l (\S+)", self.vblank("completion", "fish").stdout)), flags)
        self.vblank("completion", "csh", status=2)
        script = self.vblank("completion", "bash").stdout

        def complete(*words):
            ask = 'COMP_WORDS=(vblank "$@") COMP_CWORD=$#; _vblank; echo "${COMPREPLY[@]}"'
            return subprocess.run(["bash", "-c", script + ask, "bash", *words], capture_output=True, text=True, check=True).stdout.split()

        commands = set(re.findall(r"^  vblank \[?([a-z]+)", self.vblank("--help").stdout, re.M))
        self.assertEqual(set(complete("")), commands)
        self.assertEqual({flag[2:] for command in commands for flag in complete(command, "--")}, flags | {"help"})
        self.assertEqual(complete("run", "--region", "=", "p") + complete("call", "step_b") + complete("run", "--rom", ""), ["pal", "step_back"])

    def test_windows_paths_under_wsl(self):
        self.environment["WSL_DISTRO_NAME"] = "Debian"
        for path in "Q:\\No such\\game.sfc", "q:/No such/game.sfc":
            self.assertIn(" /mnt/q/No such/game.sfc", self.vblank("run", path, status=1).stderr)
        for host in "wsl$", "wsl.localhost":
            path = f"\\\\{host}\\Debian" + str(self.folder / "last.png").replace("/", "\\")
            self.assertEqual(self.results_of("--rom", DEMO, "take_screenshot", json.dumps({"path": path}))[0]["path"], str(self.folder / "last.png"))
        del self.environment["WSL_DISTRO_NAME"]
        self.assertNotIn("/mnt/q", self.vblank("run", "Q:\\game.sfc", status=1).stderr)

    def test_wrong_usage_exits_with_2(self):
        for words in ("fly", "--tools=some", "--tools", "--verbose=1", "--frames=1", "--history-mb=-1", "--", "-", "run",
                      "run a b", "run a --frames=x", "run a --frames -1", "run a --region=mars", "run a --wav-seconds=1",
                      "run a --screenshot --frames=1", "call", "call pause {", "call pause []", "--mcp-savestateslot=1",
                      "tools x"):
            self.assertEqual(self.vblank(*words.split(), status=2).stdout, "")
        self.assertIn("--frames", self.vblank("run", DEMO, "--frame=1", status=2).stderr)

    def test_start_up_flags_in_both_spellings(self):
        self.call("load_rom", path=DEMO)
        self.advance(12)
        self.call("save_state_file", number=2)
        self.restart("--mcp-server", "--mcp-rom", DEMO, "--mcp-savestateslot=2", "--mcp-video", "--mcp-audio", "--mcp-input", "--mcp-http-port=0",
                     "--firmware-dir=a", "--firmware-dir", "~/b", "--mcp-lib-dir=c;d")
        self.assertEqual(self.call("get_rom_info")["frame"], 12)
        found = self.call("get_capabilities")
        self.assertEqual(found["firmwareDirs"] + found["libDirs"], [str(self.folder / name) for name in "abcd"])
        self.assertEqual(found["flags"], {"video": True, "audio": True, "input": True, "scriptIo": False, "turboDefault": False})
        self.vblank("--mcp-rom=nothing.sfc", status=1)

    def test_another_roms_state_at_the_start_is_a_warning(self):
        self.call("load_rom", path=DEMO)
        state = self.call("save_state_file", path="other.mss")["path"]
        info = self.results_of("--mcp-rom=builtin:sms-demo", "--mcp-savestatepath", state, "get_rom_info")[0]
        self.assertIn("another ROM", info["startupWarning"])

    def test_pictures_stay_true_with_history_off(self):
        pictures = []
        for flags in [], ["--history-mb=0"]:
            self.restart(*flags)
            self.call("load_rom", path=DEMO)
            self.advance(1795)
            self.call("step_scanline", count=262 * 5 + 100)
            pictures.append(self.png())
        self.assertEqual(*pictures)
