// Joins the stream to the panels, and the controls to the server.

const ACTIVITIES = { running: "Running", driven: "Run by a tool", paused: "Paused" };
const RETRY_MS = 1000;
const PROBLEM_MS = 6000;

class Viewer {
    monitor = new Monitor();
    speaker = new Speaker();
    input = new PlayerInput();
    slider = /** @type {HTMLInputElement} */ (byId("timeline"));
    picker = /** @type {HTMLSelectElement} */ (byId("slots"));
    /** @type {?MachineReport} */
    machine = null;
    /** @type {?MachineReport} */
    unshown = null;
    /** @type {Map<number, ToolCall>} */
    calls = new Map();
    slotCount = 0;
    stream = new AbortController();
    followsPc = true;
    seeking = false;
    dragging = false;
    problemTimer = 0;

    constructor() {
        /** @type {Record<string, () => unknown>} */
        const clicks = {
            play: () => this.call(this.machine?.activity === "paused" ? "resume" : "pause"),
            "frame-back": () => this.call("rewind", { frames: 1 }),
            "frame-on": () => this.call("advance_frame"),
            "step-back": () => this.call("step_back"),
            step: () => this.call("step_instruction"),
            "step-over": () => this.call("step_instruction", { over: true }),
            "step-out": () => this.call("step_instruction", { out: true }),
            sound: () => this.speaker.turn(!this.speaker.on),
            follow: () => this.showCodeAt(null),
        };
        for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
        // After the mouse has been used, Enter and the arrows are for the game again.
        addEventListener("click", (event) => {
            const control = /** @type {HTMLElement} */ (event.target).closest("button, #timeline");
            if (control && event.detail) byId("stage").focus({ preventScroll: true });
        });
        for (const id of ["play", "stage"])
            byId(id).addEventListener("click", () => this.speaker.context || this.speaker.turn(true));
        this.slider.addEventListener("input", () => this.seek());
        this.slider.addEventListener("pointerdown", () => (this.dragging = true));
        for (const ending of ["pointerup", "pointercancel"]) addEventListener(ending, () => (this.dragging = false));
        this.picker.addEventListener("change", () => (this.stream.abort(), byId("stage").focus({ preventScroll: true })));
        document.addEventListener("visibilitychange", () => this.stream.abort());
        for (const id of ["watches", "bookmarks"]) byId(id).addEventListener("click", (event) => this.clickNote(event));
        this.takeNotes("add-watch", (text) => (/^[$&]?[\w.:@]+$/.test(text) ? [{ address: text, size: 1 }, { expression: text }] : [{ expression: text }]));
        this.takeNotes("add-bookmark", (text) => [{ address: /^(pc)?$/i.test(text) ? this.currentAddress() : text }]);
    }

    /** A page that nobody can see has no stream, and so costs the server nothing. */
    async watch() {
        for (;;) {
            while (document.hidden)
                await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
            const { signal } = (this.stream = new AbortController());
            try {
                await readStream(this.picker.value, signal, (letter, bytes) => this.take(letter, bytes));
            } catch (error) {
                if (signal.aborted) continue;
                const reason = error instanceof TypeError ? "The server has gone." : /** @type {Error} */ (error).message;
                this.showNothing("Disconnected", `${reason} This page will keep trying.`, "lost");
                await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
            }
        }
    }

    /**
     * @param {string} letter
     * @param {Uint8Array<ArrayBuffer>} bytes
     */
    take(letter, bytes) {
        if (letter === "P") return void this.monitor.show(bytes);
        if (letter === "A") return this.speaker.play(new Int16Array(bytes.buffer));
        const news = JSON.parse(new TextDecoder().decode(bytes));
        if (letter === "R") {
            // A slow browser skips reports, and so never falls behind the stream.
            if (!this.unshown) requestAnimationFrame(() => this.unshown && this.showMachine(this.unshown));
            this.unshown = news;
        } else if (letter === "H") {
            this.input.page = news.page;
            this.calls.clear();
            this.showCodeAt(null);
            if (!news.shows) this.showNothing("No game", "No game is loaded. One appears here when load_rom is called.", "");
        } else if (letter === "S") {
            this.slotCount = news.length;
            showSlots(news, this.picker.value);
        } else if (letter === "C") {
            for (const call of /** @type {ToolCall[]} */ (news)) this.calls.set(call.id, call);
            for (const id of [...this.calls.keys()].slice(0, -MOST_CALLS)) this.calls.delete(id);
            showCalls([...this.calls.values()], this.slotCount > 1);
        }
    }

    /**
     * @param {string} activity
     * @param {string} notice
     * @param {string} className
     */
    showNothing(activity, notice, className) {
        this.machine = this.input.machine = this.unshown = null;
        document.body.classList.remove("has-game");
        Object.assign(byId("activity"), { textContent: activity, className });
        Object.assign(byId("notice"), { textContent: notice, hidden: false });
        for (const id of "game system position model registers flags routine code watches bookmarks log".split(" "))
            byId(id).replaceChildren();
    }

    /** @param {MachineReport} machine */
    showMachine(machine) {
        const before = this.machine;
        const name = machine.title?.trim() || machine.game;
        this.machine = this.input.machine = machine;
        this.unshown = null;
        document.body.classList.add("has-game");
        document.title = `${name} – vblank`;
        byId("notice").hidden = true;
        byId("activity").className = machine.activity;
        setText("activity", ACTIVITIES[machine.activity]);
        setText("game", name);
        setText("system", machine.system);
        setText("play", machine.activity === "paused" ? "Play" : "Pause");
        setText("position", `frame ${machine.frame} · line ${machine.scanline}`);
        this.showTimeline();
        showPad(machine);
        showRegisters(machine.registers, before?.activity === "paused" ? before.registers : null);
        if (this.followsPc) this.showCodeAt(null);
        showNotes(machine.notes);
        showLog(machine.log);
    }

    showTimeline() {
        if (!this.machine || this.seeking || this.dragging) return;
        const { first, now, last } = this.machine.timeline;
        Object.assign(this.slider, { min: first, max: last, value: now });
        setText("first", String(first));
        setText("last", String(last));
    }

    /** @param {?Note} bookmark Null follows the program counter. */
    async showCodeAt(bookmark) {
        const place = { address: bookmark?.absOffset ?? bookmark?.addressHex, type: bookmark?.absType, rowCount: 60 };
        const rows = bookmark ? (await this.call("get_disassembly", place))?.rows : this.machine?.code;
        if (!rows) return;
        this.followsPc = byId("follow").hidden = !bookmark;
        setText("routine", (bookmark ?? this.machine?.registers)?.label ?? "");
        showCode(rows);
    }

    currentAddress() {
        const row = this.machine?.code.find(({ current }) => current);
        return row?.addressHex.includes(":") ? row.addressHex : `$${row?.addressHex.replace(/^(0x|\$)/, "")}`;
    }

    /** While a seek is under way the slider may move on; only its latest place is sought next. */
    async seek() {
        if (this.seeking) return;
        this.seeking = true;
        for (let to; to !== this.slider.valueAsNumber; ) {
            to = this.slider.valueAsNumber;
            if (!(await this.call("seek", { to }))) break;
        }
        this.seeking = false;
    }

    /** @param {MouseEvent} event */
    clickNote(event) {
        const button = /** @type {HTMLElement} */ (event.target).closest("button");
        if (button?.value) void this.showCodeAt(this.machine?.notes.find(({ id }) => id === +button.value) ?? null);
        else if (button) void this.call("edit_notes", { remove: [button.closest("li")?.dataset.id] });
    }

    /**
     * @param {string} id Of a form.
     * @param {(text: string) => object[]} readings The notes that a text may mean, the likeliest first.
     */
    takeNotes(id, readings) {
        const field = /** @type {HTMLInputElement} */ (byId(id).querySelector("input"));
        byId(id).addEventListener("submit", async (event) => {
            event.preventDefault();
            for (const note of readings(field.value.trim())) {
                if (!(await this.call("edit_notes", { add: [note] }))) continue;
                field.value = "";
                break;
            }
        });
    }

    /**
     * Shows a failure, and then gives null.
     * @param {string} tool
     * @param {object} given
     * @returns {Promise<?{rows?: CodeRow[]}>}
     */
    async call(tool, given = {}) {
        if (!this.machine) return null;
        const result = await post("command", { tool, arguments: { slot: this.machine.slot, ...given } })
            .then((response) => response.json())
            .catch(() => ({ error: { message: "The server did not answer." } }));
        Object.assign(byId("problem"), { textContent: result.error?.message ?? "", hidden: !result.error });
        clearTimeout(this.problemTimer);
        this.problemTimer = setTimeout(() => (byId("problem").hidden = true), PROBLEM_MS);
        return result.error ? null : result;
    }
}

void new Viewer().watch();
