"""Disks from file to tool: Acorn's real filing systems on the BBC Micro, and a ROM of our own on the +3."""
import os
import random
import struct
import unittest
import zipfile

from harness import BBC_FIRMWARE, ROMS, ServerTest

DATA = random.Random(1).randbytes(0x1800)


def dfs_image(sectors=800):
    return bytes(0x106) + struct.pack(">H", sectors) + bytes(0xF8)


def adfs_image():
    """An empty L disc: the free space map, and the root folder."""
    def with_checksum(sector):
        total = 255
        for byte in reversed(sector):
            total = (total & 255) + (total >> 8) + byte
        return sector + bytes([total & 255])

    starts = with_checksum(b"\7\0\0".ljust(0xFC, b"\0") + b"\0\x0A\0")
    lengths = with_checksum(b"\xF9\x09\0".ljust(0xFE, b"\0") + b"\3")
    root = b"\0Hugo".ljust(0x4CC, b"\0") + b"$\r".ljust(10, b"\0") + b"\2\0\0" + b"$\r".ljust(33, b"\0") + b"\0Hugo\0"
    return starts + lengths + root


class DiskTest(ServerTest):
    def mount(self, name, contents, **arguments):
        self.image = self.folder / name
        self.image.write_bytes(contents)
        return self.call("mount_media", path=name, **arguments)

    def sector(self, track, sector, **arguments):
        return bytes.fromhex(self.call("inspect_disk", track=track, sector=sector, **arguments)["hex"])

    def commands(self):
        return [event["text"] for event in self.call("get_event_log", max=2000)["events"]]


@unittest.skipUnless(BBC_FIRMWARE.is_dir(), "scripts/install-packages test gets the BBC's firmware")
class FilingSystems(DiskTest):
    flags = (f"--firmware-dir={BBC_FIRMWARE}",)

    def start(self, system="bbc-b"):
        self.call("load_rom", system=system)
        self.advance(100)

    def enter(self, line, frames=200):
        self.call("type_text", text=line + "\n")
        self.advance(frames)
        return self.call("read_screen_text")["text"]

    def names(self, **arguments):
        return [file["name"] for file in self.call("inspect_disk", **arguments)["catalogues"][0]["files"]]

    def save_and_load_back(self, system, name="DATA", prefix=""):
        self.call("write_memory", address=0x3000, hex=DATA.hex())
        self.enter(f"{prefix}*SAVE {name} 3000+1800 3123")
        self.start(system)
        self.call("mount_media", path=self.image.name)
        self.assertIn("DATA", self.enter(f"{prefix}*CAT {name[:-5]}").split("*CAT")[1])
        self.enter(f"*LOAD {name} 4000")
        self.assertEqual(self.read(0x4000, len(DATA)), DATA)
        file = self.call("inspect_disk", file="data", length=len(DATA))
        self.assertEqual((bytes.fromhex(file["hex"]), file["file"]["load"], file["file"]["exec"]), (DATA, 0x3000, 0x3123))

    def test_the_model_b_saves_to_a_short_image(self):
        self.start()
        self.mount("short.ssd", dfs_image(400), mutable=True)
        self.save_and_load_back("bbc-b")
        self.assertEqual((self.image.stat().st_size, self.image.read_bytes()[512 : 512 + len(DATA)]), (102400, DATA))
        self.assertIn("read only", self.enter("*SAVE MORE 3000+10"))

    def test_the_master_formats_and_saves_to_the_second_side(self):
        self.start("bbc-master")
        self.mount("blank.dsd", b"", mutable=True)
        self.call("type_text", text="*FORM 40 2\nY")
        self.advance(1800)
        self.assertEqual([(side["side"], side["sizeBytes"]) for side in self.call("inspect_disk")["catalogues"]], [(1, 102400)])
        self.save_and_load_back("bbc-master", ":2.DATA")

    def test_the_compact_saves_with_adfs(self):
        self.start("bbc-compact")
        self.mount("blank.adl", adfs_image(), mutable=True)
        self.save_and_load_back("bbc-compact", prefix="*MOUNT 0\n")
        self.assertEqual(self.call("inspect_disk")["catalogues"][0]["freeBytes"], 653568 - len(DATA))

    def test_a_track_that_the_image_cannot_hold_goes_to_a_copy(self):
        self.start()
        self.mount("disc.ssd", dfs_image(), mutable=True)
        self.call("get_event_log", enable=["fdc.commands"])
        self.call("write_memory", address=0x900, hex="00 000a0000 05 63 07 10 42 00 10 ff")  # OSWORD &7F: format track 7
        self.call("write_memory", address=0xA00, hex="c8000102 c8000502")
        self.call("type_text", text="A%=127:X%=0:Y%=9:CALL&FFF1\n")
        warning = self.advance(200)["warnings"][0]
        self.assertIn("format drive=0 side=0 track=7 count=2 -> 00 ok", self.commands())
        self.assertIn("cannot hold track 7", warning)
        self.assertEqual(self.image.read_bytes(), dfs_image())
        self.call("mount_media", path="disc-written-1.vdsk", drive=1)
        self.assertEqual(self.call("inspect_disk", drive=1)["unusualTracks"], [{"track": 7, "side": 0, "sectors": 2}])
        self.assertEqual(self.sector(7, 5, drive=1), b"\xE5" * 512)

    def test_a_folder_boots_and_a_changed_disc_is_noticed(self):
        game = self.folder / "game"
        game.mkdir()
        (game / "!BOOT").write_bytes(b"*HELLO\r\nPRINT 6*7")
        (game / "hello.bin").write_bytes(bytes.fromhex("a940 20eeff 20eeff 4ce7ff"))  # prints @@ and a new line
        (game / "hello.bin.INF").write_bytes(b"\xef\xbb\xbf$.HELLO  FF0900 FF0900 00000B L\r\n")
        (game / "far too long.txt").write_text("notes")
        for system in ("bbc-b", "bbc-master"):
            self.start(system)
            self.mount("other.ssd", dfs_image())
            self.enter("*CAT", 100)
            self.call("mount_media", path="game")
            self.assertIn("HELLO", self.enter("*CAT", 100))
            reply = self.call("mount_media", path="game/", boot=True)
            self.assertLess(reply["framesAdvanced"], 750)
            self.assertIn("far too long.txt", reply["warnings"][0])
            self.assertRegex(self.call("read_screen_text")["text"], r"(?s)@@.*42")
        self.assertEqual(self.names(), ["$.!BOOT", "$.HELLO"])
        self.refused("invalid_argument", "mount_media", path="game", mutable=True)
        (game / "hello.bin.INF").write_text("HELLO 9OO")
        self.assertIn("hello.bin.INF", self.refused("invalid_disk", "mount_media", path="game").message)

    def test_slices_states_and_time_travel_in_the_middle_of_a_write(self):
        for system in ("bbc-b", "bbc-master"):
            with self.subTest(system=system):
                self.start(system)
                self.mount("disc.ssd", dfs_image(), writeable=True)
                self.call("write_memory", address=0x3000, hex=DATA.hex())
                self.call("type_text", text="*SAVE DATA 3000+1800\n")
                while self.sector(0, 4)[:8] != DATA[512:520]:
                    self.call("step_scanline", count=150)
                self.assertTrue(self.call("inspect_disk", track=0, sector=4)["sector"]["crcError"])
                check_promises_from_here(self)
                self.advance(200)
                self.assertEqual(self.call("inspect_disk", file="DATA", length=len(DATA))["hex"], DATA.hex().upper())


def check_promises_from_here(test):
    start, frame = test.state_hash(), test.call("get_emulator_state")["frame"]
    test.call("save_state_file", path="middle.mss")
    test.call("clone_slot", name="twin")
    test.advance(5, slot="twin")
    end = test.state_hash(slot="twin")
    test.call("close_slot", name="twin")
    test.call("step_instruction", count=300)
    test.call("step_back", count=300)
    test.assertEqual(test.state_hash(), start)
    test.call("get_event_log", enable=["fdc.commands"])
    while test.call("step_cpu_cycles", count=7919)["frame"] < frame + 4:
        test.call("inspect_disk")
        test.call("get_device_state", device="fdc")
    test.advance(1)
    test.assertEqual(test.state_hash(), end)
    test.call("rewind", frames=3)
    test.advance(3)
    test.assertEqual(test.state_hash(), end)
    game = test.call("get_rom_info")
    other = test.start_server(*test.flags)
    other.call("load_rom", system=game["system"], saveStatePath="middle.mss", **({"path": game["path"]} if game["path"] else {}))
    other.call("advance_frame", frames=5)
    test.assertEqual(other.call("get_emulator_state")["stateHash"], end)


class Plus3(DiskTest):
    ROM = ROMS / "spectrum-disk.rom"

    def start(self, **arguments):
        self.call("load_rom", path=str(self.ROM), system="spectrum-plus3")
        self.written = self.ROM.read_bytes()[:1024]
        return self.mount("blank.dsk", b"", **arguments)

    def run_into_the_write(self):
        self.run_to("start_write")
        while self.sector(1, 1)[:8] != self.written[:8]:
            self.call("step_scanline", count=100)

    def copies(self):
        return sorted(path.name for path in self.results.glob("*.*dsk"))

    def test_it_formats_writes_and_reads_back(self):
        self.assertEqual(self.start(mutable=True)["drive"], "a")
        self.call("get_event_log", enable=["fdc.commands"])
        self.assertEqual(self.run_to("has_read")["disksWritten"], [str(self.image)])
        self.assertEqual(self.read("buffer", 1024), self.written)
        self.assertEqual(self.image.read_bytes()[512:], self.written + b"\xE5" * 512)
        self.assertEqual(self.commands()[-1], "readData drive=0 side=0 track=1 C=01 H=00 R=01 N=02 EOT=02 -> 40 80 00 01 00 02 02 endOfCylinder")
        self.assertEqual([sector["r"] for sector in self.call("inspect_disk", track=1)["sectors"]], [1, 2, 3])

    def test_the_promises_hold_in_the_middle_of_a_write(self):
        self.start(writeable=True)
        self.run_into_the_write()
        check_promises_from_here(self)

    def test_edits_and_weak_sectors_reach_the_program_and_a_saved_copy(self):
        self.start(writeable=True)
        self.run_to("has_read")
        self.call("edit_disk", track=1, sector=1, offset=2, text="hi")
        self.call("edit_disk", track=1, sector=2, weak=True)
        readings = []
        for _ in range(2):
            self.advance(20)
            self.run_to("has_read")
            readings.append(self.read("buffer", 1024))
        self.assertEqual([reading[:768] for reading in readings], [self.written[:2] + b"hi" + self.written[4:768]] * 2)
        self.assertNotEqual(readings[0], readings[1])
        self.assertEqual(self.read("result", 3), b"\x40\x20\x20")
        self.assertEqual(self.call("edit_disk", track=1, deleted=True, fill=7)["sectorsChanged"], 3)
        self.assertFalse(self.call("edit_disk", saveAs="kept.dsk")["unsaved"])
        self.refused("file_exists", "edit_disk", saveAs="kept.dsk")
        self.refused("format_too_simple", "edit_disk", saveAs="kept.ssd")
        self.call("mount_media", path="kept.dsk", drive="B:")
        sectors = self.call("inspect_disk", drive=1, track=1)["sectors"]
        self.assertEqual([(sector["weak"], sector["deleted"]) for sector in sectors], [(False, True), (True, True), (False, True)])
        self.assertEqual(self.sector(1, 3, drive="b"), b"\7" * 512)
        self.assertEqual(self.image.read_bytes(), b"")

    def test_a_protected_disk_refuses_and_unsaved_writes_are_named(self):
        self.start()
        self.run_to("has_read")
        self.assertEqual(self.read("write_result", 2), b"\x40\x02")
        self.call("edit_disk", writeable=True)
        self.call("reset", mode="power")
        self.run_to("has_read")
        self.assertTrue(self.call("get_emulator_state")["drives"][1]["unsaved"])
        self.assertIsNone(self.call("eject_media", list=True)["ejected"])
        self.advance(2)
        reply = self.call("eject_media")
        self.assertIn("blank.dsk left drive a with writes", reply["warnings"][0])
        self.assertTrue(all(drive["empty"] for drive in reply["drives"]))
        self.call("rewind", frames=1)
        self.assertEqual(self.sector(1, 1), self.written[:512])
        self.assertIn("blank.dsk was closed", self.call("load_rom", path="builtin:sms-demo")["warnings"][0])
        self.assertEqual(self.image.read_bytes(), b"")

    def test_the_file_waits_for_the_controller_and_ignores_clones_and_replays(self):
        self.start(mutable=True)
        self.call("record_input", action="start", path="session.json")
        self.run_into_the_write()
        self.assertEqual(self.image.read_bytes()[512:], b"\xE5" * 1536)
        self.call("clone_slot", name="twin")
        self.advance(30, slot="twin")
        self.call("close_slot", name="twin")
        self.assertEqual(self.image.read_bytes()[512:], b"\xE5" * 1536)
        end = self.advance(30)["frame"]
        self.call("record_input", action="stop")
        stamp = self.image.stat()
        self.call("rewind", frames=end - 1)
        for _ in range(end // 5 + 2):
            self.advance(5)
        self.assertTrue(self.call("play_input_file", path="session.json", loadStartState=True)["inSync"])
        self.restart()
        self.assertEqual((self.image.stat().st_ino, self.image.stat().st_mtime_ns, self.copies()), (stamp.st_ino, stamp.st_mtime_ns, []))
        self.assertEqual(self.image.read_bytes()[512:1536], self.written)

    def test_writes_that_were_undone_are_kept_in_a_copy(self):
        self.start(mutable=True)
        self.run_to("start_write")
        self.call("save_state_file", path="formatted.mss")
        self.run_to("has_read")
        full = self.image.read_bytes()
        self.call("load_state_file", path="formatted.mss")
        self.assertEqual(self.image.read_bytes(), full)
        self.assertIn("blank-before-1.dsk", self.call("edit_disk", track=1, sector=1, hex="01")["warnings"][0])
        self.assertEqual(((self.results / "blank-before-1.dsk").read_bytes(), self.image.read_bytes()[512:514]), (full, b"\1\xE5"))

    def test_a_file_that_something_else_changed_is_left_alone(self):
        self.start(mutable=True)
        self.image.write_bytes(b"theirs")
        self.assertIn("Something else has changed it", self.run_to("start_write")["warnings"][0])
        self.run_to("has_read")
        self.assertEqual((self.image.read_bytes(), self.copies()), (b"theirs", ["blank-written-1.dsk"]))
        self.assertEqual((self.results / "blank-written-1.dsk").read_bytes()[512:1536], self.written)

    def test_closing_in_the_middle_of_a_write_keeps_what_was_written(self):
        self.start(mutable=True)
        self.run_into_the_write()
        self.restart()
        self.assertEqual(self.image.read_bytes()[512:520], self.written[:8])

    def test_archives_and_tapes_find_their_drive(self):
        self.start()
        with zipfile.ZipFile(self.folder / "both.zip", "w") as archive:
            archive.writestr("side.dsk", b"EXTENDED".ljust(48) + b"\x2A\1".ljust(208, b"\0"))
            archive.writestr("GAME.TAP", b"\3\0\xFF\1\xFE")
        self.refused("ambiguous_archive", "mount_media", path="both.zip")
        self.refused("invalid_argument", "mount_media", path="both.zip", member="side.dsk", mutable=True)
        self.assertEqual(self.call("mount_media", path="both.zip", member="game.tap")["drive"], "tape")
        self.assertEqual(self.call("mount_media", path="both.zip", drive=1)["name"], "side.dsk")
        self.assertEqual(self.call("inspect_disk", drive="b")["tracks"], 42)
        self.refused("missing_argument", "eject_media")
        self.assertEqual(self.call("eject_media", drive="tape")["ejected"]["name"], "GAME.TAP")

    def test_a_refused_call_changes_nothing(self):
        self.start(mutable=True)
        self.run_to("has_read")
        (self.folder / "cut.dsk").write_bytes(self.image.read_bytes()[:700])
        (self.folder / "acorn.ssd").write_bytes(dfs_image())
        os.symlink(self.image, self.folder / "link.dsk")
        before = self.state_hash(), self.image.read_bytes()
        for code, tool, arguments in [
            ("invalid_disk", "mount_media", {"path": "cut.dsk"}),
            ("unsupported_media", "mount_media", {"path": "acorn.ssd"}),
            ("unsupported_media", "mount_media", {"path": "blank.dsk", "drive": "tape"}),
            ("file_not_found", "mount_media", {"path": "none.dsk"}),
            ("invalid_argument", "mount_media", {"path": "blank.dsk", "drive": 2}),
            ("invalid_argument", "mount_media", {"path": "link.dsk", "drive": "b"}),
            ("invalid_argument", "mount_media", {"path": "blank.dsk", "mutable": True, "writeable": False}),
            ("no_disk", "inspect_disk", {"drive": "b"}),
            ("out_of_range", "inspect_disk", {"track": 40}),
            ("sector_not_found", "inspect_disk", {"track": 1, "sector": 4}),
            ("file_not_found", "inspect_disk", {"file": "DISK"}),
            ("out_of_range", "edit_disk", {"track": 1, "sector": 1, "offset": 511, "hex": "0102"}),
            ("missing_argument", "edit_disk", {"track": 1, "hex": "01"}),
            ("missing_argument", "edit_disk", {"track": 1}),
            ("invalid_argument", "edit_disk", {"track": 1, "fill": 0, "saveAs": "disk.txt"}),
        ]:
            self.refused(code, tool, **arguments)
        self.assertEqual((self.state_hash(), self.image.read_bytes()), before)
        self.call("load_rom", path="builtin:sms-demo")
        for tool in ("eject_media", "inspect_disk"):
            self.assertIn("spectrum-plus3", self.refused("unsupported", tool).details["systems"])
