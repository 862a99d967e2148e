"""vblank test."""
import hashlib
import json
import struct
import zlib
from unittest import skipUnless
from xml.etree import ElementTree

from harness import OPENSE, ROMS, CommandTest, Picture, sega_logger

DEMO = {"path": "builtin:sms-demo", "steps": [{"frames": 40}]}


def shape_of(picture, x=0, y=0, width=None, height=None):
    width, height, order = width or picture.width, height or picture.height, {}
    numbers = [order.setdefault(picture.pixel(x + i, y + j), len(order)) for j in range(height) for i in range(width)]
    return hashlib.sha1(struct.pack(f"<HH{len(numbers)}I", width, height, *numbers)).hexdigest()[:16]


def rgba_png(picture, change):
    rows = b"".join(b"\0" + b"".join(struct.pack(">I", change(picture.pixel(x, y), y) << 8 | 255) for x in range(picture.width))
                    for y in range(picture.height))
    parts = {b"IHDR": struct.pack(">IIBBBBB", picture.width, picture.height, 8, 6, 0, 0, 0), b"gAMA": struct.pack(">I", 100000),
             b"IDAT": zlib.compress(rows), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
                                           for name, body in parts.items())


class Cases(CommandTest):
    def setUp(self):
        super().setUp()
        self.file, self.failures = self.folder / "suite/cases.jsonl", self.folder / "vblank-failures"
        self.file.parent.mkdir()

    def write(self, cases):
        self.file.write_text("".join(json.dumps({"id": name, **DEMO, **case}) + "\n" for name, case in cases.items()))

    def run_cases(self, *flags, status=0):
        """The verdict of each case."""
        self.output = self.vblank("test", "suite/cases.jsonl", *flags, status=status, complains=status == 2).stdout
        return {line[8:]: line[:8].strip() for line in self.output.splitlines()[:-1] if line[0] != " "}

    def expect(self, passing, failing, **fields):
        self.write({f"{verdict}{i}": {"expect": expect, **fields}
                    for verdict, group in (("ok", passing), ("FAILED", failing)) for i, expect in enumerate(group)})
        verdicts = self.run_cases(status=1)
        self.assertEqual(list(verdicts.values()), ["ok"] * len(passing) + ["FAILED"] * len(failing), self.output)

    def screen(self, frames):
        self.call("load_rom", path=DEMO["path"])
        self.advance(frames)
        return self.picture()

    def test_shapes(self):
        now, later = self.screen(40), shape_of(self.screen(45))
        self.expect([{"shape": shape_of(now), "size": [256, 192]}, {"shapes": ["0" * 16, later], "window": 5},
                     {"shape": shape_of(now, 8, 4, 50, 20), "crop": [8, 4, 50, 20]}, {"alive": True}],
                    [{"shape": later}, {"shapes": [later], "window": 4}, {"shape": later, "crop": [250, 0, 9, 9]}])

    def test_reference_pictures(self):
        screen = self.screen(40)
        (self.file.parent / "near.png").write_bytes(rgba_png(screen, lambda colour, y: colour ^ 0x070707))
        (self.file.parent / "off.png").write_bytes(rgba_png(screen, lambda colour, y: colour ^ (0x08 if y < 48 else 0)))
        self.expect([{"picture": "near.png"}, {"picture": "off.png", "min_match": 0.75}],
                    [{"picture": "off.png", "min_match": 0.76}, {"picture": "none.png"}])
        sheet = Picture((self.failures / "FAILED0.compared.png").read_bytes())
        self.assertEqual([sheet.pixel(9, 9) ^ 8, sheet.pixel(260 + 9, 9)], [screen.pixel(9, 9)] * 2)
        self.assertEqual([sheet.pixel(520, y) == 0xFF0000 for y in (47, 48)], [True, False])
        self.assertEqual(self.call("load_state_file", path=str(self.failures / "FAILED0.mss"))["frame"], 40)

    def test_memory_expressions_and_lua(self):
        lives = "emu.read(emu.getLabelAddress('lives').address, emu.getLabelAddress('lives').memType)"
        (self.file.parent / "check.lua").write_text(f"return {lives} == 3")
        self.expect([{"memory": {"address": "game_title", "hex": "56 42 4C"}}, {"expression": ["[lives] == 3", "frame == 40"]},
                     {"expression": "[lives] == 2", "within": 200}, {"lua": f"{lives} == 3"}, {"lua": "check.lua"},
                     {"lua": f"local n = {lives}\nreturn n == 2", "within": 200}],
                    [{"memory": {"type": "prgRom", "address": 0, "hex": "0000"}}, {"expression": ["1", "[lives] == 2"]},
                     {"lua": "1 == 2"}, {"lua": "assert(false, 'why')"}, {"lua": "local x = 1"},
                     {"expression": "1", "lua": "false"}])
        self.assertIn("why", self.output)

    def test_presses_move_the_player(self):
        self.screen(40)
        moved = self.byte("player_x") + 20
        self.expect([{"expression": f"[player_x] == {moved}"}], [{"expression": f"[player_x] < {moved}"}],
                    steps=[{"frames": 40}, {"press": ["right"], "frames": 10}, {"frames": 5}])

    def test_the_log_and_a_blank_screen(self):
        (self.file.parent / "log.sms").write_bytes(sega_logger("All <tests> passed\n"))
        self.expect([{"log": "<tests> passed", "within": 50}], [{"log": "<TESTS>", "within": 50}, {"alive": True}], path="log.sms", steps=[])

    @skipUnless(OPENSE.exists(), "opense-basic is not installed")
    def test_typing_and_screen_text_on_a_bare_computer(self):
        self.expect([{"text": "6170", "within": 100}], [{"text": "6171", "within": 100}],
                    path=None, system="spectrum-48k", steps=[{"frames": 100}, {"type": "print 1234*5\n"}])
        self.assertIn('ends "6170', self.output)

    def test_crashes_time_outs_and_junit(self):
        rom = bytearray((ROMS / "snes-demo.sfc").read_bytes())
        rom[int.from_bytes(rom[0x7FFC:0x7FFE], "little") - 0x8000] = 0xDB  # STP
        (self.file.parent / "stops.sfc").write_bytes(rom)
        true = {"expect": {"expression": "1"}}
        self.write({'a<&">\x01': {**true, "steps": []}, "crash": {**true, "path": "stops.sfc"}, "lost": {**true, "path": "none.sfc"},
                    "other": {**true, "sha1": "0" * 40}, "typo": {"expect": {"expression": "[livs]"}}})
        self.run_cases("--junit=out/junit.xml", status=1)
        suite = ElementTree.parse(self.folder / "out/junit.xml").getroot()[0]
        self.assertEqual([suite.get(count) for count in ("tests", "failures", "errors")], ["5", "1", "3"])
        self.assertEqual([case[0].tag if len(case) else case.get("name") for case in suite], ['a<&">\\x01', "failure"] + ["error"] * 3)
        self.assertIn("STP", suite[1][0].get("message"))
        self.assertIn(str(self.failures / "crash.png"), suite[1][1].text)
        self.write({"long": {**true, "steps": [{"frames": 10**9}]}, "loop": {"steps": [], "expect": {"lua": "while true do end"}}})
        self.assertEqual(self.run_cases("--timeout=0.2", status=1), {"long": "FAILED", "loop": "FAILED"})

    def test_update_changes_only_what_it_must(self):
        self.write({"new": {}, "bytes": {"expect": {"memory": {"address": "lives", "hex": "09"}}}, "png": {"expect": {"picture": "p/a.png"}},
                    "true": {"expect": {"expression": "1"}}, "false": {"expect": {"expression": "0", "shape": "0" * 16}}})
        before = ["# a comment", ""] + self.file.read_text().splitlines()
        self.file.write_bytes("".join(line + "\r\n" for line in before).encode())
        self.run_cases(status=2)
        self.assertEqual(list(self.run_cases("--update", status=1).values()), ["updated"] * 3 + ["ok", "FAILED"])
        after = self.file.read_bytes().decode().split("\r\n")
        self.assertEqual(after[:2] + after[4:], before[:2] + before[4:] + [""])
        self.assertEqual([json.loads(line)["expect"] for line in after[2:4]],
                         [{"shape": shape_of(self.screen(40)), "size": [256, 192]}, {"memory": {"address": "lives", "hex": "03"}}])
        self.assertEqual(list(self.run_cases(status=1).values()), ["ok"] * 4 + ["FAILED"])

        self.file.write_text(after[2].replace("40", "41", 1))
        self.run_cases(status=1)
        self.assertTrue((self.failures / "new.expected.png").read_bytes() == self.png())
        self.file.write_text(after[2])
        self.run_cases()
        self.assertEqual(list(self.failures.glob("new*")), [])

    def test_shards_filters_and_tiers(self):
        self.write({name: {"steps": [], "tier": "stretch" if name == "b1" else "must", "expect": {"expression": "1"}}
                    for name in ("a1", "a2", "a3", "b1", "b2")})
        self.assertEqual([list(self.run_cases(f"--shard={i}/2")) for i in (1, 2)], [["a1", "a3", "b2"], ["a2", "b1"]])
        self.assertEqual(self.run_cases("--shard=6/6"), {})
        self.assertEqual(list(self.run_cases("--filter=b*", "--tier=must", "--jobs=1")), ["b2"])
        for flags in "--shard=0/2", "--shard=3/2", "--shard=1", "--filter=c*", "--update --shard=1/2", "--timeout=soon", "none.jsonl":
            self.run_cases(*flags.split(), status=2)

    def test_every_faulty_line_is_reported_and_nothing_runs(self):
        good = {"id": "a", **DEMO, "expect": {"expression": "1"}}
        faults = [{}, {"id": "b", "expect": {}}, {"id": "c", "expect": {"shap": "1"}}, {"id": "d", "steps": [{"frames": -1}]},
                  {"id": "e", "system": "amiga"}, {"id": "f", "expect": {"log": ""}}, {"id": "g", "expect": {"shape": "12"}},
                  {"id": "h", "expect": {"memory": {"address": 0, "hex": "123"}}}, {"id": None}]
        self.file.write_text("\n".join([json.dumps({**good, **fault}) for fault in [{}] + faults] + ["", "[]", '{"id": ']))
        done = self.vblank("test", "suite/cases.jsonl", status=2)
        self.assertEqual([int(line.split(":")[2]) for line in done.stderr.splitlines()], [*range(2, 11), 12, 13])
        self.assertEqual(done.stdout, "")
        self.file.write_text(json.dumps([good], indent=2))
        self.assertRegex(self.vblank("test", "suite/cases.jsonl", status=2).stderr, "^.*JSON array.*\n$")
        self.file.write_text("\n")
        self.assertIn("no cases", self.vblank("test", "suite/cases.jsonl", status=2).stderr)
