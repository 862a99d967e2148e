"""record_media to AVI, read back by a strict parser."""
import resource
import struct

from harness import Picture, ServerTest, on_every_system


def chunks(data, at, end):
    """Name, offset and contents of each chunk, through lists."""
    while at < end:
        name, size = struct.unpack_from("<4sI", data, at)
        assert at + 8 + size <= end, f"{name} overruns its list"
        if name in (b"RIFF", b"LIST"):
            yield data[at + 8 : at + 12], at + 8, b""
            yield from chunks(data, at + 12, at + 8 + size)
        else:
            yield name, at, data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2


class Video:
    def __init__(self, path):
        data = path.read_bytes()
        parts = list(chunks(data, 0, len(data)))
        named = lambda *names: [body for name, _, body in parts if name in names]
        self.frames, self.sound = named(b"00dc", b"00db"), b"".join(named(b"01wb"))
        _, _, _, flags, count, _, streams, _, self.width, self.height = struct.unpack_from("<10I", named(b"avih")[0])
        (scale, rate, _, length), (_, _, _, samples) = (struct.unpack_from("<4I", body, 20) for body in named(b"strh"))
        self.fps, self.codec, self.indexed = rate / scale, named(b"strf")[0][16:20], bool(flags & 0x10)
        assert (streams, count, length, samples * 4) == (2, len(self.frames), len(self.frames), len(self.sound))
        movi = next(at for name, at, _ in parts if name == b"movi")
        entries = [struct.pack("<4s3I", name, 0x10, at - movi, len(body)) for name, at, body in parts if name[:1] == b"0"]
        assert named(b"idx1") == ([b"".join(entries)] if self.indexed else [])

    def pixel(self, frame, x, y):
        """Of an uncompressed frame."""
        at = (self.height - 1 - y) * ((self.width * 3 + 3) & ~3) + 3 * x
        return int.from_bytes(self.frames[frame][at : at + 3], "little")


class Recording(ServerTest):
    def start(self, demo="nes", frames=30):
        self.call("load_rom", path=f"builtin:{demo}-demo")
        self.advance(frames)

    def record(self, frames, **arguments):
        self.call("record_media", action="start", path="a.avi", **arguments)
        self.advance(frames)
        return self.call("record_media", action="stop"), Video(self.results / "a.avi")

    @on_every_system
    def test_frames_are_the_screenshots_and_the_sound_is_the_wav_files(self, _):
        self.advance(30)
        self.call("clone_slot", name="twin")
        reply, video = self.record(3, quality="lossless_compressed")
        self.call("record_media", action="start", path="a.wav", slot="twin")
        for frame in video.frames:
            self.advance(1, slot="twin")
            self.assertTrue(frame == self.png(slot="twin"))
        self.call("record_media", action="stop", slot="twin")
        self.assertEqual(self.state_hash(slot="twin"), self.state_hash())
        self.call("close_slot", name="twin")
        self.assertEqual((reply["frames"], len(video.frames), video.codec, video.indexed), (3, 3, b"MPNG", True))
        self.assertAlmostEqual(video.fps, self.call("get_timing_info")["fps"], places=3)
        self.assertAlmostEqual(len(video.sound) / 4 / 48000, 3 / video.fps, delta=0.003)
        self.assertTrue(video.sound == (self.results / "a.wav").read_bytes()[44:])

    def test_scales_and_aspect_ratios(self):
        self.start("sms")
        for ratio, width in {"screen": 512, "square": 512, "4:3": 512, "16:9": 682, "16:10": 614}.items():
            reply, video = self.record(1, scale=2, aspectRatio=ratio, quality="lossless")
            self.assertEqual((video.width, video.height, reply["width"], reply["height"]), (width, 384, width, 384))
            screen = self.picture()
            for x, y in ((x, y) for x in range(0, width, 11) for y in range(0, 384, 7)):
                self.assertEqual(video.pixel(0, x, y), screen.pixel(x * 256 // width, y // 2))

    def test_jpeg_qualities(self):
        self.start()
        sizes = []
        for quality in ("low", "medium", "high"):
            video = self.record(1, quality=quality)[1]
            frame = video.frames[0]
            self.assertEqual((video.codec, frame[:2], frame[-2:]), (b"MJPG", b"\xff\xd8", b"\xff\xd9"))
            self.assertEqual(struct.unpack_from(">HH", frame, frame.index(b"\xff\xc0") + 5), (240, 256))
            sizes.append(len(frame))
        self.assertTrue(sizes[0] < sizes[1] < sizes[2], sizes)

    def test_a_picture_that_changes_size_is_stretched(self):
        self.start("snes", 40)
        self.call("record_media", action="start", path="a.avi", quality="lossless_compressed")
        self.call("write_memory", address=0x2133, hex="04", sideEffects=True)  # SETINI: overscan
        self.advance(3)
        self.call("record_media", action="stop")
        screen, last = self.picture(), Picture(Video(self.results / "a.avi").frames[-1])
        self.assertEqual((screen.height, last.height), (239, 224))
        self.assertEqual([last.pixel(40, y) for y in range(224)], [screen.pixel(40, y * 239 // 224) for y in range(224)])

    def test_caps(self):
        self.start()
        reply, video = self.record(10, quality="lossless", maxBytes=600000)
        self.assertEqual((reply["truncated"], reply["frames"], len(video.frames)), (True, 3, 3))
        self.assertEqual(reply["bytes"], (self.results / "a.avi").stat().st_size)
        reply, video = self.record(20, maxSeconds=0.09)
        self.assertEqual((reply["truncated"], len(video.frames)), (True, 6))

    def test_a_kill_leaves_a_whole_file_and_the_older_ones(self):
        for frames, name in enumerate(("a.avi", "a.partial.avi", "a.partial-2.avi"), 2):
            self.client = self.start_server(exit_status=-9)
            self.start(frames=1)
            self.assertEqual(self.call("record_media", action="start", path="a.avi")["partialPath"], str(self.results / name))
            self.advance(frames)
            self.client.process.kill()
        self.assertEqual([len(Video(path).frames) for path in sorted(self.results.glob("*.avi"))], [2, 4, 3])

    def test_a_full_disk_keeps_the_frames_before_it(self):
        self.restart(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500000, 500000)))
        self.start()
        self.call("record_media", action="start", path="a.avi", quality="lossless")
        self.advance(5)
        self.assertIn("first 2 frames", self.refused("disk_full", "record_media", action="stop").message)
        self.assertEqual(len(Video(self.results / "a.avi").frames), 2)

    def test_refusals(self):
        self.start(frames=1)
        self.refused("invalid_argument", "record_media", action="start", path="a.wav", scale=2)
        self.refused("invalid_argument", "record_media", action="start", path="a.avi", scale=21)
        self.refused("invalid_argument", "record_media", action="start", path="a.avi", quality="best")
        self.assertTrue(self.call("record_media", action="start", quality="low")["path"].endswith(".avi"))
        self.refused("already_recording", "record_media", action="start", path="b.wav")
