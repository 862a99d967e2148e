// The picture and the sound.

class Monitor {
    canvas = /** @type {HTMLCanvasElement} */ (byId("screen"));
    /** @type {?Uint8Array<ArrayBuffer>} */
    waiting = null;
    busy = false;

    /**
     * At most one is drawn for each of the display's frames; those that arrive meanwhile replace one another.
     * @param {Uint8Array<ArrayBuffer>} png
     */
    async show(png) {
        this.waiting = png;
        if (this.busy) return;
        this.busy = true;
        try {
            while (this.waiting) {
                const decoding = createImageBitmap(new Blob([this.waiting]));
                this.waiting = null;
                this.draw(await decoding);
                await new Promise(requestAnimationFrame);
            }
        } finally {
            this.busy = false;
        }
    }

    /** @param {ImageBitmap} picture */
    draw(picture) {
        // High-resolution and interlaced modes double one direction only.
        const shape = picture.width / picture.height;
        const width = picture.width * (shape < 0.8 ? 2 : 1);
        const height = picture.height * (shape > 1.9 ? 2 : 1);
        if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
        this.canvas.classList.toggle("fine", width > 400);
        const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        context.imageSmoothingEnabled = false;
        context.drawImage(picture, 0, 0, width, height);
        picture.close();
    }
}

class Speaker {
    static RATE = 48000;
    /** In seconds: the lead that rides out an uneven stream, and the lag at which sound is dropped. */
    static LEAD = 0.06;
    static LONGEST_LAG = 0.25;
    /** @type {?AudioContext} */
    context = null;
    on = false;
    queuedUntil = 0;

    /**
     * Browsers allow sound only after a click or a key.
     * @param {boolean} on
     */
    turn(on) {
        this.context ??= new AudioContext({ sampleRate: Speaker.RATE });
        this.on = on;
        void (on ? this.context.resume() : this.context.suspend());
        byId("sound").setAttribute("aria-pressed", String(on));
    }

    /** @param {Int16Array} samples Left and right in turn. */
    play(samples) {
        if (!this.context || !this.on) return;
        const now = this.context.currentTime;
        if (this.queuedUntil > now + Speaker.LONGEST_LAG) return;
        if (this.queuedUntil < now) this.queuedUntil = Math.ceil((now + Speaker.LEAD) * Speaker.RATE) / Speaker.RATE;
        const buffer = this.context.createBuffer(2, samples.length / 2, Speaker.RATE);
        for (const side of [0, 1]) {
            const channel = buffer.getChannelData(side);
            for (let i = 0; i < channel.length; i++) channel[i] = samples[2 * i + side] / 32768;
        }
        const source = new AudioBufferSourceNode(this.context, { buffer });
        source.connect(this.context.destination);
        source.start(this.queuedUntil);
        this.queuedUntil += buffer.duration;
    }
}
