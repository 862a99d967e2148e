"""Reading, writing and dumping memory."""
import base64
import hashlib
import json

from harness import ROMS, ServerTest, on_every_system


class EverySystem(ServerTest):
    @on_every_system
    def test_every_memory_reads_as_it_dumps_and_nothing_changes(self, _):
        self.advance(30)
        before = self.state_hash()
        for memory in self.call("list_memory_types")["memoryTypes"]:
            length = min(memory["size"], 0x8000)
            reply = self.call("dump_memory", type=memory["name"], path="dump.bin", length=length)
            data = (self.results / "dump.bin").read_bytes()
            self.assertEqual((len(data), hashlib.sha1(data).hexdigest()), (length, reply["sha1"].lower()))
            for name in [memory["name"].upper(), *memory["aliases"]]:
                self.assertEqual(self.read(0, min(length, 64), type=name), data[:64], name)
        self.assertEqual(self.state_hash(), before)

    @on_every_system
    def test_a_write_reaches_the_game_and_a_rom_patch_outlives_a_power_cycle(self, _):
        self.advance(30)
        picture = self.png("advance_frame", frames=3, screenshot=True)
        self.assertTrue(self.call("write_memory", address="game_title", text="BLANKV")["romPatched"])
        self.call("reset", mode="power")
        self.assertNotEqual(self.png("advance_frame", frames=33, screenshot=True), picture)
        self.assertEqual(self.read("game_title", 6), b"BLANKV")
        self.assertEqual(self.call("write_word", address="score", value=0x1234)["readBack"], 0x1234)
        self.assertEqual((self.call("read_word", address="score")["value"], self.read("score", 2)), (0x1234, self.word(0x1234)))


class Snes(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path="builtin:snes-demo")

    def test_every_spelling_of_an_address(self):
        start = (ROMS / "snes-demo.sfc").read_bytes()[:8]
        for address in 32768, "32768", "0x8000", "$8000", "&8000", "8000h", "80:8000", "$808000":
            self.assertEqual(self.read(address, 8), start, address)

    def test_formats_and_mirrors(self):
        self.call("write_memory", address="$7E1000", hex="41 42,0x43 $FF")
        place = {"address": "$1000", "length": 4}
        self.assertRegex(self.call("read_memory", **place), r"\n1000: 41 42 43 FF +ABC\.$")
        self.assertEqual(self.call("read_memory", **place, format="words_le")["words"], [0x4241, 0xFF43])
        self.assertEqual(base64.b64decode(self.call("read_memory", **place, format="base64")["data"]), b"ABC\xff")
        self.assertEqual(self.read(0x1000, 4, type="workRam"), b"ABC\xff")

    def test_long_reads_say_where_to_go_on(self):
        dump = self.call("read_memory", address=0, length=100000, type="workRam")
        self.assertLess(len(json.dumps(dump)), 25000)
        self.assertIn("go on at 0x1000", dump)
        reply = self.call("read_memory", address=16, length=100000, type="workRam", format="base64")
        self.assertEqual((reply["truncated"], reply["nextAddress"]), (True, 65552))
        self.assertEqual(len(self.read(540, 100, type="oam")), 4)

    def test_side_effects_reach_a_port(self):
        self.call("write_memory", address=0x500, data=[7, 8], type="workRam")
        self.call("write_memory", address="$2181", data=[0, 5, 0], sideEffects=True)
        self.assertEqual([self.byte("$2180"), self.byte("$2180")], [7, 7])
        self.assertEqual([self.byte("$2180", sideEffects=True), self.byte("$2180", sideEffects=True)], [7, 8])

    def test_a_host_file_is_copied_in(self):
        (self.folder / "tiles.bin").write_bytes(bytes(range(200)))
        self.assertEqual(self.call("write_memory", address=0, type="vram", path="tiles.bin", offset=10, length=5)["written"], 5)
        self.assertEqual(self.read(0, 5, type="vram"), bytes(range(10, 15)))
        self.refused("out_of_range", "write_memory", address=0, path="tiles.bin", offset=199, length=2)
        self.refused("out_of_range", "write_memory", address=0, path="tiles.bin", offset=999)

    def test_a_refused_write_writes_nothing(self):
        before = self.state_hash()
        self.refused("out_of_range", "write_memory", address=0x1FFFF, type="workRam", data=[1, 2])
        self.refused("out_of_range", "read_word", address=0x1FFFF, type="workRam")
        self.refused("out_of_range", "dump_memory", type="oam", path="a.bin", start=500, length=100)
        for arguments in {"data": [1, 256]}, {"data": []}, {"data": 5}, {"hex": "12 3"}, {"hex": "1G"}, {"hex": "12", "text": "a"}:
            self.refused("invalid_argument", "write_memory", address=0, **arguments)
        self.refused("missing_argument", "write_memory", address=0)
        self.refused("invalid_argument", "write_memory", address=0, data=[1, 2], offset=1)
        self.refused("invalid_argument", "write_memory", address=0, data=[1, 2], length=1)
        self.assertIn("lives", self.refused("unknown_label", "write_memory", address="livez", data=[1]).message)
        self.assertIn("workRam", self.refused("unknown_memory_type", "write_memory", address=0, type="x", data=[1]).message)
        self.assertEqual((self.state_hash(), self.results.exists()), (before, False))
