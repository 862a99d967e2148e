"""The Nintendo 64's pictures and its RDP, as a client sees them."""
from harness import ServerTest


class N64VideoTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path="builtin:n64-demo")
        self.advance(40)
        self.vi = self.call("get_device_state", device="vi")

    def test_a_screenshot_holds_the_frame_buffers_pixels(self):
        picture = self.picture()
        self.assertEqual((picture.width, picture.height), (self.vi["width"], 224))
        row = self.read(self.vi["origin"] + 100 * picture.width * 2, picture.width * 2, type="workRam")
        for x in range(picture.width):
            word = int.from_bytes(row[x * 2 : x * 2 + 2], "big")
            channels = [word >> shift & 31 for shift in (11, 6, 1)]
            self.assertEqual(picture.pixel(x, 100), int.from_bytes(bytes(v << 3 | v >> 2 for v in channels), "big"))

    def test_filtered_gives_the_televisions_picture(self):
        before, plain = self.state_hash(), self.picture()
        filtered = self.picture(filtered=True)
        self.assertEqual((filtered.width, filtered.height), (640, 480))
        self.assertEqual(filtered.pixel(320, 0), 0)
        self.assertEqual(filtered.pixel(101, 216), plain.pixel(40, 100) & 0xF8F8F8)
        self.assertEqual(self.state_hash(), before)
        self.call("load_rom", path="builtin:nes-demo")
        self.assertIn("n64", self.refused("unsupported", "take_screenshot", filtered=True).message)

    def test_commands_are_events(self):
        self.call("get_event_log", enable=["rdp.commands"])
        self.advance(1)
        events = self.call("get_event_log", sinceSeq=0, max=20)["events"]
        image = next(event for event in events if event["text"].startswith("SetColorImage"))
        self.assertEqual(self.byte(image["address"], type="workRam") & 0x3F, image["value"])
        drawn = self.call("get_device_state", device="dp")["colorImage"]
        self.assertEqual(image["text"], f"SetColorImage ${drawn['address']:06X} width={drawn['width']} rgba16")

    def test_a_drawn_pixel_is_a_dma_write(self):
        address = self.vi["origin"] + 100 * self.vi["width"] * 2
        write = self.call("find_last_write", type="workRam", address=address)["writes"][0]
        self.assertEqual((write["source"], write["value"]), ("dma", self.byte(address, type="workRam")))
