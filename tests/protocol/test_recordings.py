"""record_input and play_input_file."""
import base64
import hashlib
import itertools
import json
import zipfile

from harness import ROMS, ServerTest, on_every_console, on_every_system, systems

WALK = [{"frames": 40}, {"frames": 10, "buttons": ["right"]}, {"frames": 5, "buttons": ["down", "a"]}, {"frames": 5}]


class RecordingTest(ServerTest):
    def start(self, **arguments):
        return self.call("record_input", action="start", path="run.json", **arguments)

    def stop(self):
        self.stopped = self.call("record_input", action="stop")
        return self.state_hash()

    def play(self, path="run.json", **arguments):
        return self.call("play_input_file", path=path, **arguments)

    def file(self):
        return json.loads((self.results / "run.json").read_text())

    def assert_replays(self, state_hash, **arguments):
        reply = self.play(**arguments)
        self.assertEqual((reply["finished"], reply["inSync"], reply["stateHash"]), (True, True, state_hash), reply)
        self.assertNotIn("warnings", reply)
        return reply

    def record_walk(self, system="nes"):
        self.call("load_rom", path=f"builtin:{system}-demo")
        self.start()
        self.call("play_input", sequence=WALK)
        return self.stop()


class Recordings(RecordingTest):
    @on_every_system
    def test_a_recording_from_power_on_replays(self, system):
        end = self.record_walk(system)
        self.assertEqual((self.stopped["segments"], self.stopped["totalFrames"]), (4, 60))
        self.assertEqual(self.file()["segments"][1], {"frames": 10, "ports": {"0": ["right"]}})
        self.assertNotIn("data", self.file()["startState"])
        picture = self.png()
        reply = self.assert_replays(end, loadStartState=True)
        self.assertEqual((reply["framesAdvanced"], reply["segmentsPlayed"], reply["hashesChecked"]), (60, 4, 62))
        self.assertEqual(self.png(), picture)

    @on_every_system
    def test_it_holds_every_action_to_the_cycle_and_carries_its_start(self, system):
        self.advance(35)
        self.call("step_instruction", count=500)
        self.call("write_memory", address="unused_data", hex="01 02")
        self.call("save_state_file", path="early.mss")
        self.start()
        self.call("set_input", buttons=["left"], frames=3)
        self.call("step_scanline", count=100)
        self.call("set_input", buttons=["down"])
        self.call("write_memory", address="lives", hex="09")
        self.advance(4)
        self.call("load_state_file", path="early.mss")
        self.call("write_memory", address="game_title", hex="41")
        self.call("step_instruction", count=77)
        self.call("set_cpu_state", state={self.demo.register: 5})
        self.advance(3)
        self.call("reset")
        self.advance(2)
        self.call("reset", mode="power")
        self.call("set_input", buttons=["up"], frames=33)
        self.call("step_instruction", count=9)
        end = self.stop()
        kinds = [kind for kind, _ in itertools.groupby(event["type"] for event in self.file()["events"])]
        self.assertEqual(kinds, ["poke", "input", "poke", "state", "poke", "register", "reset", "power"])
        self.assert_replays(end, loadStartState=True)
        (self.results / "early.mss").unlink()
        self.call("load_rom", path=f"builtin:{system}-demo")
        self.assertTrue(self.assert_replays(end)["startStateLoaded"])
        self.assertEqual(self.read("unused_data", 2), b"\1\2")

    @on_every_system
    def test_a_rewind_leaves_the_surviving_timeline(self, system):
        self.advance(30)
        self.start()
        self.call("set_input", buttons=["right"], frames=10)
        self.call("write_memory", address="lives", hex="09")
        self.call("set_input", buttons=["left"], frames=10)
        self.call("reset", mode="power")
        self.advance(5)
        self.call("rewind", frames=20)
        self.advance(8)  # meets the poke and the first frames of left again
        self.call("step_instruction", count=50)
        self.call("step_back", count=20)
        self.call("set_input", buttons=["up"], frames=4)
        end = self.stop()
        held = [(row["frames"], row["ports"].get("0")) for row in self.file()["segments"]]
        self.assertEqual(held[0], (10, ["right"]))
        self.assertEqual(held[1][1], ["left"])
        self.assertNotIn("power", [event["type"] for event in self.file()["events"]])
        self.assert_replays(end, loadStartState=True)
        self.assertEqual(self.byte("lives"), 9)

    def test_a_rewind_past_the_start_moves_the_start(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.advance(30)
        self.start()
        self.call("rewind", frames=5)
        self.call("set_input", buttons=["up"], frames=9)
        end = self.stop()
        self.assertEqual((self.stopped["startFrame"], self.stopped["totalFrames"], len(self.stopped["warnings"])), (25, 9, 1))
        self.assertEqual(self.play(loadStartState=True)["stateHash"], end)

    def test_cheats_replay(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.start()
        self.advance(30)
        cheats = self.call("edit_cheats", add=[{"address": "player_x", "value": 50, "description": "stuck"}])["cheats"]
        self.call("set_input", buttons=["right"], frames=9)
        self.assert_replays(self.stop(), loadStartState=True)
        self.assertEqual(self.call("edit_cheats")["cheats"], cheats)

    def test_a_breakpoint_stops_playback(self):
        end = self.record_walk()
        self.call("set_breakpoints", breakpoints=[{"address": "update_player", "callbackType": "exec", "condition": "frame == 45"}])
        reply = self.play(loadStartState=True)
        self.assertEqual((reply["stopReason"], reply["framesPlayed"], reply["finished"]), ("breakpoint", 45, False))
        self.assert_replays(end, resume=True)

    def test_drift_is_reported_at_its_frame(self):
        self.record_walk()
        edited = self.file()
        edited["events"].append({"frame": 47, "type": "poke", "address": "lives", "hex": "07"})
        (self.results / "run.json").write_text(json.dumps(edited))
        reply = self.play(loadStartState=True)
        self.assertEqual((reply["finished"], reply["inSync"], reply["driftFrame"]), (True, False, 47))
        self.assertEqual(self.byte("lives"), 7)

    def test_the_wrong_start_is_reported(self):
        self.record_walk()
        reply = self.play()
        self.assertEqual((reply["startStateMatches"], reply["driftFrame"]), (False, 0))
        self.assertIn("loadStartState", reply["warnings"][0])

    def test_another_build_needs_leave_and_is_not_said_to_drift(self):
        self.record_walk()
        x = self.byte("player_x")
        rom = (ROMS / "nes-demo.nes").read_bytes()
        (self.folder / "new.nes").write_bytes(rom.replace(b"VBLANK", b"BLANKV"))
        self.call("load_rom", path="new.nes", symbols=str(ROMS / "nes-demo.sym"))
        error = self.refused("rom_mismatch", "play_input_file", path="run.json")
        self.assertEqual(error.details["recordedSha1"], self.stopped["romSha1"])
        reply = self.play(requireRomMatch=False)
        self.assertFalse({"driftFrame", "warnings"} & reply.keys())
        self.assertEqual((reply["romMatches"], self.byte("player_x")), (False, x))

    def test_a_named_start_state_is_verified(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.advance(30)
        self.call("save_state_file", path="start.mss")
        self.advance(5)
        self.assertEqual(self.start(startState="start.mss")["startFrame"], 30)
        self.call("set_input", buttons=["right"], frames=10)
        self.assert_replays(self.stop(), loadStartState=True)
        self.call("save_state_file", path="start.mss")
        before = self.state_hash()
        self.refused("state_changed", "play_input_file", path="run.json", loadStartState=True)
        (self.results / "start.mss").unlink()
        self.refused("no_start_state", "play_input_file", path="run.json", loadStartState=True)
        self.assertEqual(self.state_hash(), before)

    def test_playback_stops_and_resumes(self):
        end = self.record_walk()
        reply = self.play(loadStartState=True, frames=44)
        self.assertEqual((reply["finished"], reply["framesPlayed"], reply["segmentsPlayed"]), (False, 44, 1))
        self.assertEqual(self.call("get_input")["buttons"], [])
        self.assertEqual(self.play(resume=True, turbo=False, timeoutMs=40)["stopReason"], "timeout")
        self.assert_replays(end, resume=True)
        self.refused("no_playback", "play_input_file", path="run.json", resume=True)

    def test_an_open_recording_is_written_when_its_game_closes(self):
        self.call("load_rom", path="builtin:gg-demo")
        self.refused("no_recording", "record_input", action="stop")
        self.refused("missing_argument", "record_input", action="start")
        self.start()
        self.refused("recording_active", "record_input", action="start", path="other.json")
        self.call("play_input", sequence=WALK)
        end = self.state_hash()
        self.restart()
        self.call("load_rom", path="builtin:gg-demo")
        self.assert_replays(end)

    def test_faults_name_their_line_and_change_nothing(self):
        end = self.record_walk()
        text = (self.results / "run.json").read_text()
        for good, bad, code in [('"right"', '"rihgt"', "unknown_button"), ('"frames": 10', '"frames": -1', "invalid_recording"),
                                ('"frames": 10,', '"frames": 10', "invalid_recording")]:
            (self.results / "run.json").write_text(text.replace(good, bad))
            error = self.refused(code, "play_input_file", path="run.json", loadStartState=True)
            self.assertEqual(error.details["line"], text[: text.index(good)].count("\n") + 1)
        for content in ["", "hello", "{}", text.replace("input/1", "input/2")]:
            (self.results / "run.json").write_text(content)
            self.refused("invalid_recording", "play_input_file", path="run.json")
        self.assertEqual(self.state_hash(), end)


class Imports(RecordingTest):
    def bk2(self, key, lines, header=""):
        with zipfile.ZipFile(self.folder / "movie", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("Header.txt", "MovieVersion BizHawk v2.0.0\r\n" + header)
            archive.writestr("Input Log.txt", "\r\n".join(["[Input]", "LogKey:" + key, *lines, "[/Input]"]))

    def test_mesen_recordings(self):
        end = self.record_walk("snes")
        segments = [{"frames": step["frames"], "ports": {"0": step.get("buttons", [])}} for step in WALK]
        (self.folder / "mesen.json").write_text(json.dumps({
            "format": "mesen-mcp-input/1", "romSha1": self.stopped["romSha1"].upper(), "startFrame": 0,
            "startState": {"path": None, "sha1": None}, "segments": segments}))
        self.assertEqual(self.play("mesen.json", loadStartState=True)["stateHash"], end)

    def test_fm2(self):
        self.record_walk()
        self.call("reset")
        self.advance(2)
        end = self.state_hash()
        checksum = base64.b64encode(hashlib.md5((ROMS / "nes-demo.nes").read_bytes()[16:]).digest()).decode()
        pads = 40 * ["........"] + 10 * ["R......."] + 5 * ["  D    A"] + 5 * ["........"]
        lines = ["version 3", f"romChecksum base64:{checksum}", "port0 1", *(f"|0|{pad}|........||" for pad in pads),
                 "|1|........|||", "|0|........|||"]
        (self.folder / "movie").write_text("\n".join(lines))
        reply = self.play("movie", loadStartState=True, requireRomMatch=True)
        self.assertEqual((reply["format"], reply["stateHash"], reply.get("warnings")), ("fm2", end, None))
        self.call("load_rom", path="builtin:snes-demo")
        self.refused("rom_mismatch", "play_input_file", path="movie", requireRomMatch=True)
        self.assertIn("checksum", self.play("movie", frames=1)["warnings"][0])
        lines[9] = "|0|R..|||"
        (self.folder / "movie").write_text("\n".join(lines))
        self.assertIn("line 10:", self.refused("invalid_recording", "play_input_file", path="movie").message)

    @on_every_console
    def test_bk2(self, system):
        end = self.record_walk(system)
        names = next(row["buttons"] for row in systems() if row["name"] == system)
        fire = "B2" if "two" in names else "A"
        pads = 40 * ["...."] + 10 * ["..R."] + 5 * [".D.A"] + 5 * ["...."]
        self.bk2(f"#Reset|Power|#P1 Paddle|P1 Up|P1 Down|P1 Right|P1 {fire}|", [f"|..|    0,{pad}|" for pad in pads],
                 f"SHA1 {self.stopped['romSha1'].upper()}\r\n")
        reply = self.play("movie", loadStartState=True)
        self.assertEqual((reply["format"], reply["stateHash"], reply.get("warnings")), ("bk2", end, None))

    def test_bk2_power_and_faults(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.bk2("#Reset|Power|#P1 X|", ["|..|.|", "|..|.|", "|.P|.|"])
        reply = self.play("movie")
        self.assertEqual((reply["framesAdvanced"], reply["frame"]), (3, 1))
        self.bk2("#Reset|Power|#P1 X|", ["|..|.|", "|..|X|"])
        self.assertIn("line 4:", self.refused("unknown_button", "play_input_file", path="movie").message)
        self.bk2("#Reset|Power|#P1 X|", ["|..|"])
        self.assertIn("line 3:", self.refused("invalid_recording", "play_input_file", path="movie").message)


class ScriptedRecordings(RecordingTest):
    SCRIPT = """
        local function on(kind, label, callback)
          local at = emu.getLabelAddress(label)
          emu.addMemoryCallback(callback, kind, at.address, at.address, nil, at.memType)
        end
        local lives = emu.getLabelAddress("lives")
        on(emu.callbackType.read, "player_x", function() return 40 end)
        on(emu.callbackType.write, "frame_counter", function(_, value)
          emu.write(lives.address, value % 5 + 1, lives.memType)
          return (value + 1) & 255
        end)
    """

    def record(self, system):
        self.advance(30)
        self.start()
        self.call("load_script", code=self.SCRIPT)
        self.call("play_input", sequence=[{"frames": 8, "buttons": ["right"]}])
        self.call("rewind", frames=2)
        self.call("step_instruction", count=200)
        end = self.stop()
        self.assertEqual(self.byte("player_x"), 42)
        self.call("load_rom", path=f"builtin:{system}-demo")
        return end

    @on_every_system
    def test_what_a_script_did_inside_accesses_replays_without_it(self, system):
        end = self.record(system)
        self.assert_replays(end, loadStartState=True)
        self.call("rewind", frames=3)
        self.advance(3)
        self.call("step_instruction", count=200)
        self.assertEqual(self.byte("player_x"), 42)

    def test_a_comparison_plays_replaced_values(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.record("nes")
        self.call("clone_slot", name="other")
        self.call("edit_cheats", slot="other", add=[{"address": "player_x", "value": 42}])
        reply = self.call("compare_runs", inputFile="run.json", watch=["player_x"])
        self.assertLessEqual(reply["divergentFrames"], 1)
        self.assertGreaterEqual(reply["comparedFrames"], 6)

    def test_a_reset_cannot_happen_during_an_access(self):
        self.record_walk()
        event = {"frame": 1, "type": "reset", "during": {"access": "read", "address": 0}}
        (self.results / "run.json").write_text(json.dumps({**self.file(), "events": [event]}))
        self.assertIn("during", self.refused("invalid_recording", "play_input_file", path="run.json").message)
