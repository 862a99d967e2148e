"""vblank run for CI: --pass, --fail, --timeout, and what a failure leaves."""
import json

from harness import CommandTest, Picture, sega_logger
from test_video import Video


class Verdicts(CommandTest):
    def run_rom(self, text, *flags, status=0):
        (self.folder / "game.sms").write_bytes(sega_logger(text))
        (self.folder / "game.sym").write_text("00:0000 start\n00:0020 print\n")
        return self.vblank("run", "game.sms", *flags, status=status)

    def test_the_first_verdict_in_the_log_ends_the_run(self):
        done = self.run_rom("one\nall passed\nFAIL\n", "--pass=never", "--pass", "passed", "--fail=FAIL")
        self.assertEqual((done.stdout, done.stderr), ("Passed: all passed\nRan 0 frames\n", ""))
        self.run_rom("fail\n", "--fail=FAIL", "--frames=3")
        self.assertFalse((self.folder / "vblank-failures").exists())
        self.run_rom("passed, FAIL\n", "--pass=passed", "--fail=FAIL", status=1)
        self.assertIn("never said: passed", self.run_rom("one\n", "--pass=passed", "--frames=3", status=1).stderr)

    def test_a_failure_leaves_a_backtrace_the_log_and_a_state(self):
        done = self.run_rom("one\nFAIL 7\nall passed\n", "--pass=passed", "--fail=FAIL", "--artifacts=out", status=1)
        backtrace, log = "#0  00:0026 in print+6\n#1  00:0003 in start+3\n", "0 [sdsc] one\n0 [sdsc] FAIL 7\n"
        self.assertIn(f"FAIL 7\nBacktrace:\n{backtrace}The log ends:\n", done.stderr)
        self.assertIn(log, done.stderr)
        self.assertIn(backtrace, (self.folder / "out/game.failure.txt").read_text())
        self.assertTrue((self.folder / "out/game.failure.log").read_text().endswith(log))
        self.assertEqual(Picture((self.folder / "out/game.failure.png").read_bytes()).width, 256)
        self.assertEqual(self.call("load_rom", path="game.sms", saveStatePath="out/game.failure.mss")["cpu"]["pcLabel"], "print+8")

    def test_a_folder_that_cannot_be_written_loses_no_backtrace(self):
        done = self.run_rom("FAIL\n", "--fail=FAIL", "--artifacts=game.sms/out", status=1)
        self.assertRegex(done.stderr, "(?s)in print.*--artifacts")

    def test_a_time_out_exits_with_124(self):
        done = self.run_rom("one\n", "--pass=passed", "--timeout=0.3", "--state-out=end.mss", status=124)
        self.assertIn("in start+6", done.stderr)
        self.assertTrue((self.folder / "vblank-failures/game.failure.mss").exists())
        self.assertGreater(json.loads((self.folder / "end.mss.json").read_text())["frame"], 0)
        for code in "while true do end", "emu.addEventCallback(function() while true do end end, emu.eventType.endFrame)":
            (self.folder / "hangs.lua").write_text(code)
            self.run_rom("", "--script=hangs.lua", "--timeout=0.2", status=124)
        self.run_rom("", "--gdb-port=0", "--await-debugger", "--timeout=0.1", status=124)
        self.run_rom("", "--frames=2", "--timeout=100")

    def test_options_and_video(self):
        self.run_rom("", "--frames=5", "--option", "region=pal", "--avi=run.avi")
        video = Video(self.folder / "run.avi")
        self.assertEqual((len(video.frames), round(video.fps)), (5, 50))
        self.run_rom("", "--option=colour=red", status=1)
        for flag in "--option=pal", "--avi=run.mp4", "--timeout=0", "--timeout=nan", "--await-debugger", "--pass=":
            self.run_rom("", flag, status=2)
