"""Typing, the screen as text and BASIC, on the BBC's own firmware and on OpenSE."""
import functools
import json
import random
import unittest

from harness import BBC_FIRMWARE, OPENSE, ServerTest

COMPUTERS = ["bbc-b", "bbc-master", "bbc-compact", "spectrum-48k"]
needs_firmware = unittest.skipUnless(BBC_FIRMWARE.exists() and OPENSE.exists(), "the firmware is not installed")


def on_each_computer(test):
    @functools.wraps(test)
    def run(self):
        for system in COMPUTERS:
            with self.subTest(system=system):
                self.call("load_rom", system=system)
                test(self, system)

    return run


@needs_firmware
class ComputerTest(ServerTest):
    flags = (f"--firmware-dir={BBC_FIRMWARE}",)

    def until(self, kind, **condition):
        reply = self.call("run_until", condition={"type": kind, **condition}, maxFrames=3000)
        self.assertTrue(reply["met"], reply["text"])
        return reply["text"]

    def rows(self, **arguments):
        return [row.strip() for row in self.call("read_screen_text", **arguments)["rows"]]

    def listing(self):
        return self.call("list_basic")["listing"]


class Typing(ComputerTest):
    @on_each_computer
    def test_it_waits_for_the_boot_and_takes_crlf_and_typographic_quotes(self, system):
        reply = self.call("type_text", text="PRINT \u201cIt\u2019s \u00a35\u201d;6*7\r\n")
        self.assertEqual((reply["stopReason"], reply["charactersTyped"]), ("done", 20))
        self.until("prompt")
        self.assertIn("It's \u00a3542", self.rows())

    @on_each_computer
    def test_no_key_is_dropped_or_doubled_and_case_is_kept(self, system):
        chance = random.Random(system)
        characters = [chr(code) for code in range(33, 127) if chr(code) not in '"`\\']
        for number in (10, 20):
            text = "".join(letter * chance.randrange(1, 3) for letter in chance.sample(characters, len(characters)))
            self.call("type_text", text=f'{number} PRINT "{text}"\n')
            self.until("prompt")
            self.assertIn(f'{number} PRINT "{text}"\n', self.listing())
            self.call("press_keys", keys=["capslock"])

    @on_each_computer
    def test_the_next_line_waits_for_a_slow_command(self, system):
        self.call("type_text", text='FOR i=1 TO 3000:NEXT i\nPRINT "a line that is longer than a keyboard buffer: ";11*11\n')
        self.until("prompt")
        self.assertIn("buffer:121", "".join(self.rows()).replace(" ", ""))

    @on_each_computer
    def test_a_character_without_a_key_is_named_before_anything_is_typed(self, system):
        before = self.state_hash()
        error = self.refused("unsupported_character", "type_text", text="PRINT 1\nPRINT \u00e9")
        self.assertIn("'\u00e9' (U+00E9) in line 2, column 7", error.message)
        self.refused("unknown_key", "press_keys", keys=["shift", "hyper"])
        self.assertEqual(self.state_hash(), before)

    def test_a_breakpoint_ends_the_typing_with_the_keys_up(self):
        self.call("load_rom", system="bbc-b")
        self.call("set_breakpoints", breakpoints=[{"startAddress": 0xFFEE, "condition": "a == 81"}])
        reply = self.call("type_text", text="ABQCD")
        self.assertEqual((reply["stopReason"], reply["charactersTyped"], reply["remaining"]), ("breakpoint", 3, "CD"))
        self.assertEqual(self.call("get_input")["keys"], [])

    @on_each_computer
    def test_keys_go_down_and_up_and_count_as_buttons(self, system):
        self.until("prompt")
        self.assertEqual(self.call("press_keys", keys=["shift"], action="down")["keys"], ["shift"])
        self.assertEqual(self.call("press_keys", keys="q")["keys"], ["shift"])
        self.assertEqual(self.call("press_keys", action="up")["keys"], [])
        self.call("set_input", buttons=["7"], frames=5)
        self.call("play_input", sequence=[{"frames": 10}, {"frames": 5, "buttons": ["7"]}, {"frames": 10}])
        self.assertIn("Q77", self.call("read_screen_text")["text"])

    @on_each_computer
    def test_typing_is_recorded_and_rewound(self, system):
        self.call("record_input", action="start", path="typed.json")
        self.call("type_text", text="PRINT 3*4\n")
        self.call("press_keys", keys=["x"], action="down", frames=3)
        self.call("record_input", action="stop")
        end = self.state_hash()
        self.call("rewind", frames=30)
        self.advance(30)
        self.assertEqual(self.state_hash(), end)
        reply = self.call("play_input_file", path="typed.json", loadStartState=True)
        self.assertEqual((reply["inSync"], reply["stateHash"], self.call("get_input")["keys"]), (True, end, []))

    def test_a_console_says_which_systems_have_a_keyboard(self):
        self.call("load_rom", path="builtin:nes-demo")
        for tool, arguments in [("type_text", {"text": "a"}), ("press_keys", {"keys": ["a"]}), ("list_basic", {}), ("run_basic", {"program": "10 REM"}),
                                ("run_until", {"condition": {"type": "text", "text": "a"}})]:
            self.assertIn("bbc-b", self.refused("unsupported", tool, **arguments).message)


class ScreenText(ComputerTest):
    def test_mode_7_controls_and_scrolling(self):
        self.call("load_rom", system="bbc-b")
        self.call("run_basic", program='FOR I=1 TO 40:PRINT ;I:NEXT\nPRINT CHR$129;"RED"')
        for controls, row in [("space", " RED"), ("question", "?RED"), ("escape", "\\x81RED")]:
            rows = self.call("read_screen_text", controls=controls)["rows"]
            self.assertEqual([rows[0].rstrip(), rows[23].rstrip(), len(rows), len(rows[0])], ["18", row, 25, 40])
        self.refused("invalid_argument", "read_screen_text", mode="51x24")

    def test_the_prompt_is_the_last_rows(self):
        self.call("load_rom", system="bbc-b")
        self.call("type_text", text='FOR I=1 TO 3000:NEXT:INPUT "NAME",N$\n')
        self.assertFalse(self.call("run_until", condition={"type": "prompt", "text": ">"}, maxFrames=20)["met"])
        self.assertTrue(self.until("prompt", text="NAME?").endswith("NAME?"))
        self.assertFalse(self.call("run_until", condition={"type": "prompt"}, maxFrames=20)["met"])
        self.refused("missing_argument", "run_until", condition={"type": "text"})

    def test_a_consoles_tiles_through_a_table(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.advance(40)
        self.call("write_memory", type="vram", address=self.call("get_tilemap_info")["layers"][0]["tilemapAddressBytes"], hex="F1 00 F2 00 F2 01 F1 00")
        (self.folder / "game.tbl").write_text("F1=O\nF2=T\nF201=t\n")
        self.assertIn("OTtO", self.call("read_screen_text", table="game.tbl")["text"])
        self.refused("invalid_argument", "read_screen_text", layer="bg4")


class Basic(ComputerTest):
    @on_each_computer
    def test_a_program_runs_to_its_end_and_lists_back(self, system):
        program = '10 LET s=0\n20 FOR i=1 TO 300: LET s=s+SQR (i)*1.5E0: NEXT i\n30 IF s>0 THEN PRINT "Sum ";INT (s)\n'
        reply = self.call("run_basic", program=program.replace("\n", "\r\n"))
        self.assertEqual((reply["finished"], reply["waitingForInput"]), (True, False))
        self.assertIn("Sum 5208", reply["text"])
        self.assertEqual(self.listing(), program)
        self.assertIn("again", self.call("run_basic", program='PRINT "again"')["text"])
        self.assertEqual(self.listing().replace(" ", ""), '10PRINT"again"\n')

    @on_each_computer
    def test_input_endless_loops_and_half_typed_lines(self, system):
        reply = self.call("run_basic", program="10 INPUT n\n20 PRINT n*n\n30 GOTO 30")
        self.assertEqual((reply["finished"], reply["waitingForInput"]), (False, True))
        self.call("type_text", text="12\n")
        self.until("text", text="144")
        reply = self.call("run_basic", program="10 PRINT 77*2")
        self.assertEqual((reply["finished"], "154" in reply["text"], "warnings" in reply), (True, True, False))
        self.call("type_text", text="PRINT 1")
        self.assertIn("231", self.call("run_basic", program="10 PRINT 77*3")["text"])
        reply = self.call("run_basic", program="10 GOTO 10", maxFrames=20)
        self.assertEqual((reply["stopReason"], reply["finished"]), ("done", False))

    def test_auto_is_not_the_prompt(self):
        for system in COMPUTERS[:3]:
            self.call("load_rom", system=system)
            self.call("type_text", text="AUTO\nREM\n")
            self.assertFalse(self.call("run_until", condition={"type": "prompt"}, maxFrames=20)["met"])
            self.assertIn("154", self.call("run_basic", program="10 PRINT 77*2")["text"])

    def test_basic_is_reached_from_another_language(self):
        self.call("load_rom", system="bbc-master")
        self.until("prompt")
        self.call("write_memory", address=0x28C, data=[self.byte(0x28C) | 0x40])  # as *BASIC does on MOS 3.50
        self.until("prompt")
        self.call("type_text", text="*WORD\n")
        self.until("text", text="Bytes free")
        reply = self.call("run_basic", program="10 PRINT 77*2")
        self.assertEqual((reply["finished"], "154" in reply["text"]), (True, True))

    def test_the_picture_shows_the_programs_last_stroke(self):
        self.call("load_rom", system="bbc-b")
        self.call("run_basic", program="MODE 1:VDU 23,1,0;0;0;0;:MOVE 0,0:MOVE 900,0:PLOT 85,600,900")
        first = self.png()
        self.advance(10)
        self.assertTrue(self.png() == first)

    def stored_program(self, system):
        if system.startswith("bbc"):
            start, end = self.byte(0x18) << 8, int.from_bytes(self.read(0x12, 2), "little")
        else:
            start, end = (int.from_bytes(self.read(address, 2), "little") for address in (23635, 23627))
        return self.read(start, end - start)

    @on_each_computer
    def test_the_tokens_are_those_that_typing_gives(self, system):
        program = (
            '10 TIME=0:PRINT TIME;TIMER,&DEF;"TO"\n20IF A THEN 100 ELSE GOSUB 32767:ON X GOTO 1,300:P.1\n30 DEFPROCPRINT(FOR%):*FX TO\n'
            "40 DATA TO,1\n50 X=FNTO*2:PAGE=HIMEM:ENDING=RND(3)MOD2:REM TO\n"
            if system.startswith("bbc")
            else '10 PRINT AT 1,2;"TO";CHR$65;BIN 101\n30 IF a<=70000 THEN GOTO 10\n40 LET b2=2E3\n'
        )
        self.call("type_text", text=program)
        self.until("prompt")
        typed = self.stored_program(system)
        self.call("run_basic", program="1 REM", run=False)
        self.call("run_basic", program=program, run=False)
        self.assertEqual(self.stored_program(system), typed)
        self.call("run_basic", program=self.listing(), run=False)
        self.assertEqual(self.stored_program(system), typed)

    @on_each_computer
    def test_a_faulty_program_changes_nothing(self, system):
        before = self.state_hash()
        for program, part in [("10 PRINT 1\nPRINT 2", "Row 2"), ("10 REM\n10 REM", "Line 10"), ("99999 REM", "highest"), ("\n", "empty"), ('5 PRINT "\u20ac"', "U+20AC")]:
            self.assertIn(part, self.refused("invalid_program", "run_basic", program=program).message)
        self.refused("too_large", "run_basic", program=("REM " + "x" * 200 + "\n") * 250)
        self.assertEqual(self.state_hash(), before)

    def test_spectrum_spellings(self):
        self.call("load_rom", system="spectrum-48k")
        self.call("run_basic", program='let line=3: goto 20\nprint line;"\\a\\{16}\\{2}\u2588";chr$ 65')
        self.assertEqual(self.listing(), '10 LET line=3: GO TO 20\n20 PRINT line;"\\a\\{16}\\{2}\u2588";CHR$ 65\n')
        self.assertIn("515", self.call("run_basic", program='DEF FN f(x, y$)=x*256+LEN y$\nPRINT FN f(2,"abc")')["text"])
        self.assertIn("needs LET", self.refused("invalid_program", "run_basic", program="10 a=1").message)

    def test_a_long_listing_comes_in_parts(self):
        self.call("load_rom", system="bbc-master")
        program = "".join(f"{number} REM {'x' * 100}\n" for number in range(1, 250))
        (self.folder / "long.bas").write_text(program, encoding="utf-16")
        self.call("run_basic", path="long.bas")
        first = self.call("list_basic")
        self.assertEqual(first["listing"] + self.call("list_basic", fromLine=first["nextLine"])["listing"], program)


class Configuration(ComputerTest):
    def test_options_and_actions_go_through_the_journal(self):
        self.call("load_rom", system="spectrum-48k")
        self.call("record_input", action="start", path="switches.json")
        self.advance(5)
        self.assertEqual(self.call("configure_machine", options={"kempston": False})["options"]["kempston"], "off")
        self.call("set_breakpoints", breakpoints=[{"callbackType": "nmi"}])
        self.call("configure_machine", action="nmi")
        self.assertEqual(self.pc(self.call("advance_frame", frames=2)), 0x66)
        self.call("clear_breakpoints")
        self.advance(2)
        self.call("record_input", action="stop")
        self.assertEqual([event["type"] for event in json.loads((self.results / "switches.json").read_text())["events"]], ["option", "action"])
        end = self.state_hash()
        self.assertEqual(self.call("play_input_file", path="switches.json", loadStartState=True)["stateHash"], end)
        self.call("reset", mode="power")
        self.assertEqual(self.call("configure_machine")["options"]["kempston"], "off")
        self.refused("invalid_argument", "configure_machine", options={"kempston": True}, action="explode")
        self.assertEqual(self.call("configure_machine")["options"]["kempston"], "off")

    def test_snapshots_by_extension(self):
        self.call("load_rom", system="spectrum-48k")
        self.call("run_basic", program='10 PRINT "kept"')
        for name in ("a.szx", "a.Z80", "a.sna"):
            self.call("save_state_file", path=name)
        for name in ("a.szx", "a.Z80", "a.sna"):
            self.call("run_basic", program="20 REM")
            self.call("load_state_file", path=name)
            self.assertEqual(self.listing(), '10 PRINT "kept"\n')
        (self.results / "cut.szx").write_bytes((self.results / "a.szx").read_bytes()[:200])
        before = self.state_hash()
        self.assertTrue(self.client.request("tools/call", {"name": "load_state_file", "arguments": {"path": "cut.szx"}})["result"]["isError"])
        self.assertEqual(self.state_hash(), before)
