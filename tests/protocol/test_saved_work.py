"""load_rom's `reload` and `restore`."""
import json
import signal
import struct
import subprocess
import zlib
from pathlib import Path

from harness import ROOT, ServerTest, on_every_system

DEMO = "builtin:snes-demo"
PROGRAM = """
.p816
.zeropage
lives: .res 1
.code
reset:
    lda #3
    sta lives
main_loop:
    jsr lose_life
    bra main_loop
lose_life:
    dec lives
    rts
never_called:
    rts
game_title: .byte "VBLANK"
.segment "HEADER"
    .byte "RELOAD               ", $20, 0, 5, 0, 1, 0, 0
    .word $FFFF, 0
    .res 28
    .word reset, reset
"""


def work_file(sha1, parts, version=1):
    """A work file as docs/labels.md describes it. Each part is one stored zstd block."""
    file = b"vblank work\x1a" + struct.pack("<I", version) + sha1.encode()
    for name, value in parts.items():
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data
        file += bytes([len(name)]) + name.encode() + struct.pack("<II", len(data), len(frame)) + frame
    return file + struct.pack("<I", zlib.crc32(file))


class Reload(ServerTest):
    def build(self, *replacements, symbols="game.sym"):
        """Assembles PROGRAM with some of its text changed."""
        source = PROGRAM
        for old, new in replacements:
            self.assertIn(old, source)
            source = source.replace(old, new)
        (self.folder / "game.s").write_text(source)
        subprocess.run(["ca65", "-g", "game.s"], cwd=self.folder, check=True)
        subprocess.run(["ld65", "-C", ROOT / "roms/snes/lorom.cfg", "-Ln", symbols, "-o", "game.sfc", "game.o"], cwd=self.folder, check=True)

    def test_breakpoints_and_notes_move_with_their_labels(self):
        self.build()
        self.call("load_rom", path="game.sfc")
        before = self.call("get_label_address", label="lose_life")["cpuAddress"]
        self.call("set_breakpoints", breakpoints=[{"startAddress": "never_called", "name": "gone"}, {"startAddress": "lose_life", "condition": "[lives] == 3"}])
        self.call("edit_labels", add={"name": "mine", "wram": 0x400})
        self.call("edit_notes", add=[{"address": "lose_life"}, {"address": "never_called"}])
        self.call("write_memory", address="game_title", text="X")
        self.build(("main_loop:", "nop\nnop\nnop\nmain_loop:"), ("never_called:", "renamed:"))
        reply = self.call("load_rom", reload=True)
        self.assertEqual((reply["breakpointsKept"], [(lost["name"], lost["startAddress"]) for lost in reply["breakpointsLost"]]), (1, [("gone", "never_called")]))
        self.assertIn("ROM edits", reply["warnings"][0])
        stop = self.call("advance_frame", frames=300)
        self.assertEqual((stop["stopReason"], stop["break"]["pc"]), ("breakpoint", before + 3))
        moved, lost = self.call("edit_notes")["notes"]
        self.assertEqual(moved["address"], before + 3)
        self.assertIn("never_called", lost["problem"])
        self.assertEqual(self.call("resolve_address", wram=0x400)["label"], "mine")

    def test_named_symbol_files_are_read_again_and_a_failed_build_changes_nothing(self):
        self.build(symbols="labels.txt")
        (self.folder / "sound.txt").write_text("00:0200 driver\n")
        self.call("load_rom", path="game.sfc")
        self.call("load_labels", path="labels.txt")
        self.call("load_labels", path="sound.txt", cpuType="spc")
        for name in ("build_one", "build_two"):
            self.build(("never_called:", f"{name}:"), symbols="labels.txt")
            self.call("load_rom", reload=True)
            self.assertEqual(self.call("list_labels", filter=name)["matched"], 1)
        self.refused("unknown_label", "get_label_address", label="build_one")
        self.assertEqual(self.call("get_label_address", label="driver")["memoryType"], "spcRam")
        self.advance(3)
        (self.folder / "game.sfc").write_bytes(b"")
        self.refused("invalid_rom", "load_rom", reload=True)
        self.assertEqual(self.advance(1)["frame"], 4)

    def test_a_label_beyond_a_smaller_rom_is_reported(self):
        self.build()
        rom = self.folder / "game.sfc"
        rom.write_bytes(rom.read_bytes() + bytes(0x8000))
        self.call("load_rom", path="game.sfc")
        self.call("edit_labels", add={"name": "far", "prgOffset": 0x9000})
        self.build()
        self.assertEqual(self.call("load_rom", reload=True)["labelsLost"], ["far"])


class Restore(ServerTest):
    def work(self, name="mine"):
        self.call("edit_labels", add={"name": name, "wram": 0x3C0, "comment": "found"})
        self.call("edit_notes", add=[f"about {name}", {"address": "score", "size": 2}])
        self.call("set_breakpoints", breakpoints=[{"startAddress": "never_called", "name": name, "condition": f"[{name}] == 1", "enabled": False}])
        self.call("write_memory", address="unused_data", text=name)
        self.call("edit_cheats", add={"address": "lives", "value": 5, "description": name})
        self.advance(45)

    def everything(self):
        return {
            "labels": self.call("list_labels", max=5000)["labels"],
            "notes": self.call("edit_notes")["notes"],
            "breakpoints": self.call("list_breakpoints")["breakpoints"],
            "cheats": self.call("edit_cheats")["cheats"],
            "log": self.call("get_cdl_statistics"),
            "rom": self.read("unused_data", 16),
            "state": self.state_hash(),
            "picture": self.png(),
        }

    def own_labels(self, **arguments):
        return {row["name"] for row in self.call("list_labels", max=5000, **arguments)["labels"] if row.get("byHand")}

    def restore(self, **arguments):
        return self.call("load_rom", **{"path": DEMO, "restore": True, **arguments})

    @on_every_system
    def test_everything_comes_back_in_another_server(self, system):
        (self.folder / "more.json").write_text('[{"name": "imported", "wram": 900}]')
        self.call("load_labels", path="more.json")
        self.work()
        before = self.everything()
        (self.folder / "more.json").unlink()
        self.restart()
        reply = self.restore(path=f"builtin:{system}-demo")
        self.assertEqual((reply["restored"], reply["frame"], reply["breakpointsLost"]), (True, 45, []))
        self.assertEqual(self.everything(), before)
        self.advance(180)
        self.assertEqual(self.byte("lives"), 5)
        self.assertEqual(self.call("revert_rom_changes")["bytesReverted"], 4)

    def test_every_way_of_closing_saves(self):
        def terminate():
            self.client.process.send_signal(signal.SIGTERM)
            self.client.process.wait(60)
            self.restart()

        ways = {
            "replaced": lambda: self.call("load_rom", path="builtin:nes-demo"),
            "closed": lambda: self.call("close_slot"),
            "stopped": lambda: (self.call("stop"), self.restart()),
            "terminated": terminate,
            "open": lambda: None,
        }
        first = self.restore()
        self.assertEqual((first["restored"], first["frame"]), (False, 0))
        self.assertIn("No work is saved", first["warnings"][0])
        for name, close in ways.items():
            self.call("edit_labels", add={"name": name, "wram": 0x400}, remove=list(self.own_labels()))
            frame = self.advance(2)["frame"]
            close()
            self.assertEqual((self.restore()["frame"], self.own_labels()), (frame, {name}))

    def test_a_session_that_did_not_restore_loses_nothing(self):
        self.call("load_rom", path=DEMO)
        self.work()
        before = self.everything()
        self.call("load_rom", path=DEMO)
        self.call("load_rom", reload=True)
        self.restore()
        self.assertEqual(self.everything(), before)

        self.call("load_rom", path=DEMO)
        self.work("second")
        (previous,) = self.restore()["savedWork"]["otherFiles"]
        self.assertEqual((self.own_labels(), len(self.call("edit_notes")["notes"]), self.read("unused_data", 6)), ({"mine", "second"}, 3, b"second"))
        self.call("load_rom", restoreFrom=previous)
        self.assertEqual(self.everything(), before)

    def test_a_short_run_adds_to_the_saved_code_log(self):
        self.call("load_rom", path=DEMO)
        self.advance(220)
        covered = self.call("get_cdl_statistics")
        self.call("load_rom", path=DEMO)
        self.advance(2)
        self.assertNotEqual(self.call("get_cdl_statistics"), covered)
        self.assertEqual((self.restore()["frame"], self.call("get_cdl_statistics")), (2, covered))

    def test_what_a_restored_session_removes_stays_removed(self):
        self.call("load_rom", path=DEMO)
        self.work()
        self.restore()
        self.call("edit_labels", remove="mine")
        self.call("edit_notes", remove="*")
        self.call("edit_cheats", remove="*")
        self.call("clear_breakpoints")
        self.call("revert_rom_changes")
        self.assertEqual(self.restore()["savedWork"]["parts"], ["state", "codeDataLog"])

    def test_restore_with_a_consoles_name_and_no_path_takes_the_slots_game(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.call("edit_labels", add=[{"name": "mine", "address": 0x300}])
        self.assertEqual(self.call("load_rom", system="nes", restore=True)["path"], "builtin:nes-demo")
        self.assertEqual(self.address_of("mine"), 0x300)

    def test_a_clone_saves_beside_its_source(self):
        self.call("load_rom", path=DEMO)
        self.work()
        before = self.everything()
        self.call("clone_slot", name="trial")
        self.call("close_slot", name="default")
        self.work("trial")
        trial = self.everything()
        self.restart()
        (clone,) = self.restore()["savedWork"]["otherFiles"]
        self.assertEqual(self.everything(), before)
        self.restore(restoreFrom=clone)
        self.assertEqual(self.everything(), trial)
        self.refused("rom_mismatch", "load_rom", path="builtin:nes-demo", restoreFrom=clone)

    def test_the_options_come_back_with_the_state(self):
        self.call("load_rom", path=DEMO, options={"region": "pal"})
        self.work()
        self.restart()
        other = self.restore(options={"region": "ntsc"})
        self.assertEqual((other["frame"], self.own_labels()), (0, {"mine"}))
        self.assertIn("state was left out", other["warnings"][0])
        reply = self.restore()
        self.assertEqual((reply["region"], reply["frame"]), ("pal", 45))

    def test_damaged_work_is_refused_and_kept(self):
        self.call("load_rom", path=DEMO)
        self.work()
        path = Path(self.restore()["savedWork"]["path"])
        whole, before = path.read_bytes(), self.everything()
        for damaged in (b"", whole[: len(whole) // 2], whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]):
            path.write_bytes(damaged)
            self.assertIn(str(path), self.refused("invalid_saved_work", "load_rom", path=DEMO, restore=True).message)
            self.assertEqual((path.read_bytes(), self.everything()), (damaged, before))
        self.restart()
        (aside,) = self.restore()["savedWork"]["otherFiles"]
        self.assertEqual((Path(aside).read_bytes(), self.everything()), (damaged, before))

    def test_a_file_of_version_1(self):
        sha1 = self.call("load_rom", path=DEMO)["romSha1"]
        path = self.results / "work" / f"{sha1}.vbwork"
        path.parent.mkdir(parents=True)
        parts = {
            "labels": {"labels": [{"name": "mine", "wram": 1024, "byHand": True}]},
            "notes": [{"id": 4, "kind": "watch", "address": "mine", "size": 1}],
            "breakpoints": [{"id": 7, "callbackType": "write", "startAddress": "mine", "action": "count"}, {"id": 8, "callbackType": "exec", "startAddress": "gone"}],
            "romEdits": [{"memoryType": "snesPrgRom", "offset": 0x7000, "hex": "1234"}],
            "cheats": [{"memoryType": "snesWorkRam", "offset": 1024, "id": 1, "address": 1024, "value": 9, "compare": -1, "code": "", "description": "nine"}],
            "fromTheFuture": b"kept",
        }
        for bad in (
            work_file(sha1, parts, version=2),
            work_file(sha1, {**parts, "romEdits": [{"memoryType": "snesPrgRom", "offset": 0x7FFF, "hex": "1234"}]}),
            work_file(sha1, {**parts, "cheats": [{"memoryType": "cpu"}]}),
            work_file(sha1, {**parts, "notes": [{"size": "big"}]}),
            work_file(sha1, {**parts, "breakpoints": b"[{"}),
            work_file(sha1, {**parts, "state": b"no state"}),
        ):
            path.write_bytes(bad)
            self.refused("invalid_saved_work", "load_rom", restore=True)
        path.write_bytes(work_file(sha1, parts))
        reply = self.restore()
        self.assertEqual((reply["breakpointsKept"], reply["breakpointsLost"][0]["id"]), (1, 8))
        self.assertEqual((self.call("edit_notes")["notes"][0]["value"], self.read(0x7000, 2, type="prgRom")), (9, b"\x12\x34"))
        self.advance(1)
        self.assertEqual(self.restore()["frame"], 1)
        self.assertIn(b"fromTheFuture", path.read_bytes())

    def test_a_save_that_fails_is_reported(self):
        self.results.mkdir(exist_ok=True)
        (self.results / "work").write_text("in the way")
        self.call("load_rom", path=DEMO)
        self.work()
        self.refused("write_failed", "load_rom", restore=True)
        self.assertEqual(self.own_labels(), {"mine"})
        self.assertIn("was not saved", self.call("load_rom", path=DEMO)["warnings"][0])
