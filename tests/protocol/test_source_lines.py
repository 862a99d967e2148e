"""Source lines from ca65, WLA-DX, sjasmplus and DWARF: as addresses, in replies, and as coverage."""
import re
import shutil
import subprocess
from pathlib import Path

from harness import ROMS, ROOT, ServerTest

# UxROM: two banks that run at $8000, and a fixed one. `generated` stands in for a C compiler's output.
PROGRAM = """\
.macro select_bank number
    lda #number
    sta bank_numbers + number
.endmacro
.macro pair value
    .byte value, value
.endmacro
SPEED = 3
.segment "HEADER"
    .byte "NES", $1A, 4, 0, $20, 0
.segment "ZEROPAGE"
count: .res 1
.segment "BANK0"
.include "first/bank.s"
.segment "BANK1"
.include "second/bank.s"
.segment "CODE"
reset:
    ldx #$FF
    txs
    ; the main loop
@again:
    select_bank 1
    jsr in_second
    select_bank 0
    jsr in_first
    jsr generated
    jmp @again
bank_numbers:
    .byte 0, 1
    pair 7
    .res 2
.proc unused
    nop
inner:
    rts
.endproc
.dbg file, "game-logic.c", 40, 0
.proc generated
.dbg line, "game-logic.c", 2
    lda count
    sta $300
.dbg line, "game-logic.c", 3
    rts
.dbg line
.endproc
.segment "VECTORS"
    .word reset, reset, reset
"""
LAYOUT = """
MEMORY {
    ZP: start = 0, size = $100;
    INES: start = 0, size = 16, fill = yes;
    B0: start = $8000, size = $4000, fill = yes;
    B1: start = $8000, size = $4000, fill = yes;
    B2: start = $8000, size = $4000, fill = yes;
    FIXED: start = $C000, size = $4000, fill = yes;
}
SEGMENTS {
    ZEROPAGE: load = ZP, type = zp;
    HEADER: load = INES;
    BANK0: load = B0;
    BANK1: load = B1;
    CODE: load = FIXED;
    VECTORS: load = FIXED, start = $FFFA;
}
"""
WLA = """\
[information]
version 3
[labels]
02:8000 far
[addr-to-line mapping v2]
00000000 00:0000 0000 0001:0001:0000000a
00000001 00:0001 0001 0001:0001:0000000b
00000003 00:0003 0003 0001:0001:0000000c
00004000 01:0000 8000 0002:0001:00000010 ; bank 1, in slot 2
[source files v2]
0001:0001 1234abcd src\\main.asm
0002:0001 1234abcd src/far away.asm
"""
OLD_WLA = "[labels]\n00:8000 start\n[source files]\n0000 1234abcd main.asm\n[addr-to-line mapping]\n80:8004 0000:0000001f\n"
SLD = """\
|SLD.data.version|1
||K|KEYWORDS|WPMEM
game.asm|1||0|-1|-1|Z|pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152
game.asm|2||0|-1|40000|D|SPEED
game.asm|2||0|-1|40000|L|,SPEED,,+equ,+used
game.asm|3||0|2|32768|L|music,,,+module
game.asm|4||0|3|49152|F|music.play
game.asm|4||0|3|49152|L|music,play,
game.asm|5:2:9||0|3|49152|T|
game.asm|6|macros.inc|20|3|49155|T|
game.asm|7||0|3|49156|L|music,play,loop,+local
game.asm|9||0|0|49152|T|
"""


def line_of(text, part):
    return next(number for number, line in enumerate(text.splitlines(), 1) if part in line)


def main(part):
    return f"main.s:{line_of(PROGRAM, part)}"


class LinesTest(ServerTest):
    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return str(path)

    def row(self, address):
        return self.call("get_disassembly", address=address, rowCount=1)["rows"][0]

    def break_at(self, address):
        self.call("set_breakpoints", breakpoints=[{"startAddress": address, "callbackType": "exec"}])
        return self.call("advance_frame", frames=300)

    def coverage(self):
        """For each file: whether each line ran, and each function."""
        reply = self.call("save_cdl", path="run.info")
        files = {}
        for record in Path(reply["path"]).read_text().split("end_of_record\n")[:-1]:
            lines = {int(line): int(ran) for line, ran in re.findall(r"^DA:(\d+),(\d)$", record, re.M)}
            self.assertIn(f"LF:{len(lines)}\nLH:{sum(lines.values())}\n", record)
            functions = {name: int(ran) for ran, name in re.findall(r"^FNDA:(\d),(.*)$", record, re.M)}
            files[Path(re.search(r"^SF:(.*)$", record, re.M)[1])] = lines, functions
        self.assertEqual(reply["coverage"]["lines"], sum(len(lines) for lines, _ in files.values()))
        return files


class Ca65Test(LinesTest):
    def build(self, program=PROGRAM, debug_file="out/game.dbg"):
        self.write("src/main.s", program)
        self.write("src/first/bank.s", "in_first:\n    inc count\n    rts\n")
        self.write("src/second/bank.s", "in_second:\n\n    dec count ; down\n    rts\n")
        self.write("game-logic.c", "void generated(void) {\n    copy = count;\n}\n")
        self.write("out/layout.cfg", LAYOUT)
        subprocess.run(["ca65", "-g", "src/main.s", "-o", "out/game.o"], cwd=self.folder, check=True)
        subprocess.run(["ld65", "-C", "out/layout.cfg", "-o", "out/game.nes", "--dbgfile", debug_file, "out/game.o"], cwd=self.folder, check=True)

    def load(self, **arguments):
        return self.call("load_rom", path=str(self.folder / "out/game.nes"), **arguments)

    def test_lines_and_labels_know_their_banks(self):
        self.build()
        self.assertEqual([(file["format"], file["invalidRows"]) for file in self.load()["symbols"]], [("dbg", 0)])
        for address in "second/bank.s:1", "src\\second\\bank.s:3", f"{self.folder}/src/second/bank.s:3", "in_second", "01:8000":
            row = self.row(address)
            self.assertEqual((row["addressHex"], row["source"]), ("01:8000", "second/bank.s:3"), address)
        self.assertEqual(self.row("first/bank.s:2+2")["source"], "first/bank.s:3")
        self.assertEqual(self.call("evaluate", expressions=["SPEED", "count", "main.s:1 - reset"])["values"], [3, 0, 3])
        stop = self.break_at("first/bank.s:2")
        self.assertEqual((stop["cpu"]["pcHex"], stop["cpu"]["pcSourceText"]), ("00:8000", "inc count"))
        self.assertEqual((stop["break"]["pcSource"], stop["break"]["pcSourceText"]), ("first/bank.s:2", "inc count"))
        frame = self.call("get_callstack")["frames"][0]
        self.assertEqual((frame["targetSource"], frame["sourceSource"]), ("first/bank.s:2", main("jsr in_first")))

    def test_the_caller_of_a_macro_and_the_line_of_c_are_shown(self):
        self.build()
        self.load()
        for address in main("the main loop"), main("sta bank_numbers"):
            self.assertEqual(self.row(address)["source"], main("select_bank 1"))
        self.assertEqual(self.row(main("sta $300"))["source"], "game-logic.c:2")
        self.assertEqual(self.run_to("game-logic.c:1")["cpu"]["pcSourceText"], "copy = count;")
        self.advance(2)
        sources = {row["name"]: row.get("pcSource") for row in self.call("get_profiler_data")["rows"]}
        self.assertEqual((sources["generated"], sources["in_second"]), ("game-logic.c:2", "second/bank.s:3"))

    def test_bad_lines_say_what_to_write(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.assertIn("load_labels", self.refused("invalid_address", "get_disassembly", address="main.s:3").message)
        self.refused("invalid_argument", "save_cdl", path="run.info")
        self.build()
        self.load()
        for address, advice in [("bank.s:2", "second/bank.s"), ("mian.s:2", "'main.s'"), ("nothing/like.it:2", "game-logic.c"), ("main.s:0", "from 1"),
                                ("main.s:900", "last line"), ("main.s:1F", "decimal"), ("main.s:" + "9" * 30, "decimal")]:
            self.assertIn(advice, self.refused("invalid_address", "get_disassembly", address=address).message)

    def test_coverage_has_only_lines_with_code(self):
        self.build()
        self.load()
        self.advance(2)
        files = self.coverage()
        lines, functions = files[self.folder / "src/main.s"]
        expected = {"ldx #$FF": 1, "select_bank 0": 1, "lda #number": 1, "nop": 0, "the main loop": None, ".byte 0, 1": None, "pair 7": None,
                    ".res 2": None, ".res 1": None, ".word reset": None, '"NES"': None}
        self.assertEqual({part: lines.get(line_of(PROGRAM, part)) for part in expected}, expected)
        self.assertEqual(functions, {"reset": 1, "unused": 0})
        self.assertEqual(files[self.folder / "game-logic.c"], ({2: 1, 3: 1}, {"generated": 1}))

    def test_lines_follow_a_reload_a_clone_and_a_restore(self):
        self.build(debug_file="other.dbg")
        self.load(symbols=[str(self.folder / "other.dbg")])
        self.assertEqual(self.break_at(main("txs"))["cpu"]["pcHex"], "03:C002")
        self.build(PROGRAM.replace("ldx #$FF", "ldx $1234"), debug_file="other.dbg")
        self.call("load_rom", reload=True)
        self.assertEqual(self.call("advance_frame")["cpu"]["pcHex"], "03:C003")
        self.restart()
        self.assertEqual(self.load(restore=True)["cpu"]["pcSource"], main("txs"))
        self.call("clone_slot", name="copy")
        self.assertEqual(self.call("get_callstack", slot="copy")["pcSource"], main("txs"))
        self.call("load_labels", path=self.write("plain.sym", "00:0010 other\n"), replace=True, slot="copy")
        self.assertNotIn("pcSource", self.call("get_callstack", slot="copy"))

    def test_text_outside_the_root_is_not_read(self):
        self.build()
        self.restart(f"--root={self.folder / 'out'}")
        self.load()
        cpu = self.run_to(main("txs"))["cpu"]
        self.assertEqual((cpu["pcSource"], cpu.get("pcSourceText")), (main("txs"), None))

    def test_damaged_files_change_nothing(self):
        self.build()
        self.load()
        text = (self.folder / "out/game.dbg").read_text()
        for damaged, advice in [(text[: text.index("\nspan")], "cut off"), (text.replace("start=0x", "start=x", 1), "damaged"), (text.replace("major=2", "major=3"), "version 2")]:
            self.assertIn(advice, self.refused("invalid_labels", "load_labels", path=self.write("bad.dbg", damaged), replace=True).message)
        self.assertEqual(self.row("reset")["source"], main("ldx #$FF"))
        self.assertEqual(self.call("load_labels", path=self.write("bad.dbg", re.sub(r"(\nline.*span=)", r"\g<1>9999", text, count=1)))["invalidRows"], 1)


class DemoTest(LinesTest):
    def check_demo(self, rom):
        self.assertEqual([file["invalidRows"] for file in self.call("load_rom", path=str(rom))["symbols"] if "sourceLines" in file], [0])
        self.advance(30)
        source = self.row("lose_life")["source"]
        cpu = self.break_at(source)["cpu"]
        self.assertEqual((cpu["pcLabel"], cpu["pcSource"]), ("lose_life", source))
        self.assertIn("lives", cpu["pcSourceText"])
        files = self.coverage()
        self.assertTrue(any(ROOT / "roms" in path.parents for path in files))
        functions = {name: ran for _, named in files.values() for name, ran in named.items()}
        self.assertEqual([functions.get(name) for name in ("update_player", "never_called", "unused_data")], [1, 0, None])

    def test_ca65(self):
        for name, layout in ("snes-demo.sfc", "snes/lorom.cfg"), ("nes-demo.nes", "nes/demo/mmc3.cfg"):
            with self.subTest(name):
                rom = self.folder / name
                subprocess.run(["ld65", "-C", ROOT / "roms" / layout, "-o", rom, "--dbgfile", rom.with_suffix(".dbg"), (ROMS / name).with_suffix(".o")], check=True)
                self.check_demo(rom)

    def test_dwarf(self):
        self.check_demo(ROMS / "n64-demo.z64")

    def test_damaged_dwarf_leaves_the_symbols(self):
        elf = bytearray((ROMS / "n64-demo.elf").read_bytes())
        table, count = int.from_bytes(elf[32:36], "big"), int.from_bytes(elf[48:50], "big")
        for header in range(table, table + 40 * count, 40):
            kind, start = (int.from_bytes(elf[header + at : header + at + 4], "big") for at in (4, 16))
            if kind == 0x7000001E:  # SHT_MIPS_DWARF
                elf[start : start + 8] = b"\x7f" * 8
        (self.folder / "game.elf").write_bytes(elf)
        report = self.call("load_rom", path=shutil.copy(ROMS / "n64-demo.z64", self.folder / "game.z64").as_posix())["symbols"][0]
        self.assertIn("DWARF", report["skipped"][0]["reason"])
        self.assertNotIn("source", self.row("never_called"))


class OtherAssemblersTest(LinesTest):
    def test_wla(self):
        (self.folder / "game.sms").write_bytes(bytes.fromhex("f3 18fe 01").ljust(0x10000, b"\0"))
        self.write("game.sym", WLA)
        self.write("src/main.asm", "\n" * 9 + "di\n-: jr -\ntable: .db 1\n")
        report = self.call("load_rom", path=str(self.folder / "game.sms"))["symbols"][0]
        self.assertEqual((report["parsed"], report["sourceLines"], report["invalidRows"]), (1, 4, 0))
        row = self.row("far away.asm:16")
        self.assertEqual((row["addressHex"], row["source"]), ("01:8000", "far away.asm:16"))
        self.assertNotIn("source", self.row("far"))
        cpu = self.advance(1)["cpu"]
        self.assertEqual((cpu["pcSource"], cpu["pcSourceText"]), ("main.asm:11", "-: jr -"))
        self.assertEqual(self.coverage()[self.folder / "src/main.asm"][0], {10: 1, 11: 1})
        report = self.call("load_labels", path=self.write("bad.sym", WLA.replace("0002:0001:", "0003:0001:")))
        self.assertEqual([row["line"] for row in report["skipped"]], [9])

    def test_first_version_of_wla(self):
        self.call("load_rom", path="builtin:snes-demo")
        self.call("load_labels", path=self.write("old.sym", OLD_WLA))
        self.assertEqual(self.row("main.asm:31")["addressHex"], "80:8004")
        self.assertEqual(self.row("00:8004")["source"], "main.asm:31")

    def test_sld(self):
        self.call("load_rom", path="builtin:spectrum-128k-demo")
        report = self.call("load_labels", path=self.write("game.sld", SLD), replace=True)
        self.assertEqual((report["format"], report["parsed"], report["invalidRows"]), ("sld", 3, 0))
        for address, expected in [("music.play", ("03:C000", "game.asm:5")), ("game.asm:8", ("00:C000", "game.asm:9")), ("macros.inc:20", ("03:C003", "game.asm:6"))]:
            row = self.row(address)
            self.assertEqual((row["addressHex"], row["source"]), expected)
        self.assertEqual(self.row("music.play.loop")["addressHex"], "03:C004")
        self.assertTrue(self.call("list_labels", filter="SPEED")["labels"][0]["constant"])
        self.assertEqual(self.call("load_labels", path=self.write("cut.sld", SLD[:-10]))["skipped"][0]["line"], 12)
        self.refused("invalid_labels", "load_labels", path=self.write("new.sld", SLD.replace("version|1", "version|2")))
