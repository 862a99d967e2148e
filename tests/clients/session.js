// Usage: node session.js old|legacy|auto|modern VBLANK|URL. Drives a session with an official client and prints what it saw.
const [kind, command] = process.argv.slice(2);
const old = kind === "old";
const { Client } = await import(old ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
    old ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);
const { StreamableHTTPClientTransport } = await import(
    old ? "@modelcontextprotocol/sdk/client/streamableHttp.js" : "@modelcontextprotocol/client"
);

const mode = { auto: "auto", modern: { pin: "2026-07-28" } }[kind];
const client = new Client({ name: "test", version: "1" }, mode ? { versionNegotiation: { mode } } : {});
const seen = { errors: [], notifiedEvents: [], progress: [] };
client.onerror = (error) => seen.errors.push(String(error));
client.fallbackNotificationHandler = async ({ params }) => void seen.notifiedEvents.push(params.event);
const requestInit = { headers: { Authorization: `Bearer ${process.env.VBLANK_HTTP_TOKEN}` } };
await client.connect(
    command.startsWith("http:")
        ? new StreamableHTTPClientTransport(new URL(command), { requestInit })
        : new StdioClientTransport({ command, args: ["serve", "--tools=all"], env: process.env }),
);

const call = (name, given, options) =>
    old ? client.callTool({ name, arguments: given }, undefined, options) : client.callTool({ name, arguments: given }, options);
const parse = (result) => JSON.parse(result.content[0].text);

seen.server = client.getServerVersion()?.name;
seen.instructions = client.getInstructions();
seen.tools = (await client.listTools()).tools.map((tool) => tool.name);
seen.sheet = (await client.readResource({ uri: (await client.listResources()).resources[0].uri })).contents[0].text;
seen.prompt = (await client.getPrompt({ name: (await client.listPrompts()).prompts[0].name })).messages[0].content.text;
seen.loaded = parse(await call("load_rom", { path: "builtin:snes-demo" }));
await call("advance_frame", { frames: 40 });
seen.image = (await call("set_input", { buttons: ["right"], frames: 10, screenshot: true })).content[1].data;
seen.refusal = await call("read_memory", { address: "no_such_label", length: 1 });

// The run would take an hour; its first report of progress cancels it.
const abort = new AbortController();
const onprogress = (report) => (seen.progress.push(report), abort.abort());
const endless = call("advance_frame", { frames: 200000, turbo: false }, { signal: abort.signal, onprogress });
seen.cancelled = await endless.then(() => false, () => true);
seen.after = parse(await call("advance_frame", { frames: 1 }));
await client.close();
console.log(JSON.stringify(seen));
