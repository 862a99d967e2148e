"""The BBC Micro and the Masters under Acorn's firmware: keys, screen text, booting and the small devices."""
import unittest

from harness import BBC_FIRMWARE, ServerTest

MODELS = ("bbc-b", "bbc-master", "bbc-compact")
EVERY_CHARACTER = "".join(map(chr, range(35, 127))).replace("`", "£") + "!"


def sideways_rom():
    """Its service entry counts calls at $70."""
    return bytes.fromhex("000000 4c1380 82 0e 01") + b"PROBE\0(C)\0" + bytes.fromhex("e670 60")


@unittest.skipUnless(BBC_FIRMWARE.is_dir(), "scripts/install-packages test gets the BBC's firmware")
class BbcTest(ServerTest):
    flags = (f"--firmware-dir={BBC_FIRMWARE}",)

    def each_model(self, models=MODELS):
        for system in models:
            self.call("load_rom", system=system)
            yield system

    def screen(self, **arguments):
        return self.call("read_screen_text", **arguments)

    def enter(self, line, frames=20):
        """Types a line, and returns the screen's rows without their spaces at either end."""
        self.call("type_text", text=line + "\n")
        self.call("advance_frame", frames=frames)
        return [row.strip() for row in self.screen()["rows"]]

    def test_every_character_is_typed_from_power_on(self):
        for system in self.each_model():
            self.assertIn(f'>PRINT"{EVERY_CHARACTER}"{EVERY_CHARACTER}', "".join(self.enter(f'PRINT"{EVERY_CHARACTER}"')), system)

    def test_letter_case_is_kept_and_the_locks_are_left_as_they_were(self):
        for keys in (["caps_lock"], ["shift_lock"], ["shift+caps_lock"], []):
            for system in self.each_model(("bbc-b", "bbc-master")):
                self.enter("")
                if keys:
                    self.call("press_keys", keys=keys)
                locks = self.byte(0x25A) & 0xB0
                self.assertIn("aAbbb1!;Z", self.enter('PRINT"aAbbb1!;Z"'), (system, keys))
                self.assertEqual(self.byte(0x25A) & 0xB0, locks, (system, keys))

    def test_no_key_is_lost_while_a_program_leaves_the_buffer_full(self):
        self.call("load_rom", system="bbc-b")
        rows = self.enter('TIME=0:REPEAT UNTIL TIME>900\nPRINT LEN"' + "X" * 60 + '"')
        self.assertIn("60", rows)

    def test_text_is_read_in_every_mode_after_scrolling_and_in_any_colours(self):
        for system in self.each_model(("bbc-b", "bbc-master")):
            for mode, columns in enumerate((80, 40, 20, 80, 40, 20, 40, 40)):
                shadow = 128 if system == "bbc-master" else 0
                rows = self.enter(f'MODE {mode + shadow}:FOR I=1 TO 41:P.;I:N.:C.129:C.2:P."#_£"', frames=60)
                self.assertEqual(rows[-4:], ["40", "41", "#_£", ">"], (system, mode))
                screen = self.screen()
                self.assertEqual((screen["mode"], len(screen["rows"][0])), (f"mode{mode}", columns))

    def test_control_codes_and_redefined_characters_keep_their_bytes(self):
        for system in self.each_model(("bbc-b", "bbc-master")):
            self.enter("CLS:VDU 129,65,145,255,66")
            self.assertTrue(self.screen(controls="escape")["rows"][0].startswith(r"\x81A\x91\xFFB"), system)
            self.enter("MODE 1:VDU 23,224,1,2,3,4,5,6,7,9,224,65")
            self.assertTrue(self.screen(controls="escape")["rows"][0].startswith(r"\xE0A"), system)

    def test_shift_break_boots_a_disc_and_break_alone_does_not(self):
        (self.folder / "blank.ssd").write_bytes(b"")
        for system in self.each_model(("bbc-b", "bbc-master")):
            self.call("mount_media", path="blank.ssd", writeable=True)
            self.enter('F=OPENOUT"!BOOT":FOR I=1 TO 6:BPUT#F,ASC MID$("P.6*7"+CHR$13,I):N.:CLOSE#F:*OPT 4,3', frames=400)
            for keys, boots in ((["break"], False), (["shift"], True)):
                self.call("press_keys", keys=keys, action="down", frames=2)
                self.call("configure_machine", action="break")
                self.call("advance_frame", frames=30)
                self.call("press_keys", action="up")
                self.assertEqual("42" in self.enter("", frames=200), boots, (system, keys))

    def test_settings_survive_a_hard_break(self):
        for system in self.each_model(("bbc-master", "bbc-compact")):
            self.enter("*CONFIGURE MODE 4")
            self.call("press_keys", keys=["ctrl"], action="down")
            self.call("press_keys", keys=["break"], frames=2)
            self.call("advance_frame", frames=40)
            self.call("press_keys", action="up")
            self.enter("")
            self.assertEqual(self.screen()["mode"], "mode4", system)

    def test_the_masters_clock_is_set_and_runs(self):
        self.call("load_rom", system="bbc-master")
        self.enter('TIME$="Mon,28 Feb 2028.23:59:58"', frames=150)
        self.assertTrue(any(row.startswith("Tue,29 Feb 2028.00:00:0") for row in self.enter("PRINT TIME$")))

    def test_adval_reads_the_joystick(self):
        for system in self.each_model():
            self.enter("")
            self.call("set_input", buttons=["left", "down", "fire"])
            self.assertIn("15,0,1", self.enter('P.;ADVAL1 DIV 4096;",";ADVAL2 DIV 4096;",";ADVAL0 AND 3'), system)

    def test_the_sound_statement_sets_the_chip(self):
        for system in self.each_model():
            self.enter("SOUND 1,-15,88,100")
            loud = [channel for channel in self.call("get_device_state", device="psg")["channels"] if not channel["silent"]]
            self.assertEqual(len(loud), 1, system)
            self.assertAlmostEqual(loud[0]["frequencyHz"], 440, delta=5)  # the MOS's table is a little sharp

    def test_a_sideways_rom_is_fitted_and_called(self):
        (self.folder / "probe.rom").write_bytes(sideways_rom())
        for system in MODELS:
            self.call("load_rom", path="probe.rom", system=system)
            self.enter("?&70=0")
            self.assertIn("Bad command", self.enter("*FX 99"), system)
            self.assertNotEqual(self.byte(0x70), 0, system)
            slots = self.call("get_device_state", device="paging")["slots"]
            self.assertIn("PROBE", [slot.get("title") for slot in slots])

    def test_a_file_that_is_no_rom_is_refused(self):
        for name, contents in (("short.rom", b"\xea" * 5000), ("empty.rom", b"")):
            (self.folder / name).write_bytes(contents)
            self.refused("invalid_rom", "load_rom", path=name, system="bbc-b")
