"""--root: no path leads out, whoever names it."""
import json
import shutil

from harness import ROMS, ServerTest
from http_harness import HttpTest

GAME = next(ROMS.rglob("nes-demo.nes"))


class OverHttp(HttpTest):
    def setUp(self):
        super().setUp()
        self.inside, self.outside = self.folder / "in", self.folder / "in-other"
        for folder in (self.inside, self.outside, self.results):
            folder.mkdir(exist_ok=True)
        shutil.copy(GAME, self.inside / "game.nes")
        shutil.copy(GAME, self.outside / "secret")
        (self.inside / "link").symlink_to(self.outside / "secret")
        (self.inside / "door").symlink_to(self.outside)
        (self.inside / "dangling").symlink_to(self.outside / "new")
        self.restart(cwd=self.inside)
        self.call("load_rom", path="game.nes")

    def test_every_tool_that_takes_a_path(self):
        demo = {"path": "game.nes"}
        uses = [("load_rom", "path", {}), *[("load_rom", name, demo) for name in ("patch", "saveFile", "saveStatePath", "restoreFrom")],
                *[(tool, "path", {}) for tool in "load_labels load_cdl save_cdl load_state_file save_state_file play_input_file "
                  "take_screenshot start_trace load_script".split()],
                ("list_states", "dir", {}), ("write_memory", "path", {"address": 0}), ("dump_memory", "path", {"type": "workRam"}),
                ("read_memory", "table", {"address": 0, "length": 1}), ("save_labels", "path", {"format": "mlb"}),
                ("record_input", "path", {"action": "start"})]
        ways = [self.outside / "secret", self.outside / "absent", self.inside / "../in-other/secret", self.inside / "link",
                self.inside / "door/secret", self.inside / "door/new/new", self.inside / "dangling",
                self.inside / "new/../../in-other/new", "../in-other/secret", "~/in-other/secret"]
        for tool, name, others in uses:
            for way in ways:
                with self.subTest(tool=tool, argument=name, path=way):
                    self.refused("outside_root", tool, **{**others, name: str(way)})
        self.refused("outside_root", "record_media", action="start", path=str(self.inside / "door/new.wav"))
        self.refused("outside_root", "load_rom", symbols=["link"], **demo)
        self.assertEqual([path.name for path in self.outside.iterdir()], ["secret"])
        self.assertEqual((self.outside / "secret").read_bytes(), GAME.read_bytes())

    def test_paths_that_the_server_derives(self):
        (self.outside / "words").write_text("al 000010 .private_name\n")
        (self.inside / "game.lbl").symlink_to(self.outside / "words")
        self.assertEqual(self.call("load_rom", path="game.nes")["labelCount"], 0)
        self.call("save_state_file", path="kept.mss")
        (self.results / "kept.mss").rename(self.outside / "kept.mss")
        for name in ("screenshots", "linked"):
            (self.results / name).symlink_to(self.outside)
        self.assertNotIn("kept.mss\"", json.dumps(self.call("list_states")["states"]))
        self.refused("outside_root", "take_screenshot", label="shot")
        self.assertIn("may leave", json.dumps(self.call("run_script", code='return select(2, emu.mcp.writeFile("linked/new", "x"))')))
        self.assertEqual(sorted(path.name for path in self.outside.iterdir()), ["kept.mss", "secret", "words"])

    def test_what_stays_allowed(self):
        (self.inside / "alias.nes").symlink_to("game.nes")
        (self.outside / "recipes").mkdir()
        (self.outside / "recipes/mine.lua").write_text("return 42")
        (self.folder / "shortcut").symlink_to(self.inside)
        self.restart(f"--root={self.folder}/shortcut", f"--save-dir={self.folder}/saves", f"--mcp-lib-dir={self.outside}")
        self.call("load_rom", path="in/alias.nes")
        self.call("take_screenshot", path=str(self.inside / "new/folder/shot.png"))
        self.call("save_state_file", path="mine.mss")
        self.call("load_state_file", path="mine.mss")
        self.assertEqual(self.call("run_recipe", name="mine")["result"], 42)
        self.assertTrue(self.call("self_test")["ok"])
        self.call("load_rom", path="builtin:snes-demo")
        self.advance(40)
        self.refused("outside_root", "take_screenshot", path=str(self.folder / "saves/shot.png"))
        self.assertEqual([path.name for path in (self.folder / "saves").glob("snes*")], ["snes-demo.srm"])


class OnStdio(ServerTest):
    def test_there_is_a_limit_only_when_asked_for(self):
        self.call("load_rom", path=str(GAME))
        self.restart("--root=.")
        self.refused("outside_root", "load_rom", path=str(GAME))
