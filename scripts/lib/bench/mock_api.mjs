// Runs a program against a scripted loopback stand-in for the Messages API, and exits as the program does.
// usage: node mock_api.mjs <script.json> <requests.jsonl> <program> [args...]
//
// The script maps a marker to tool calls, one a turn: { "MAIN": [{ "tool": "Bash", "input": { "command": "ls" } }] }.
// A conversation plays the first marker that its opening text has as "@@MARKER", or else MAIN. A marker
// with a space in it needs no "@@", for prompts that the test does not write. The turn is the number
// of assistant messages so far, so the server keeps no state, and subagents and retries cannot confuse it.
// In place of a call, { "fail": 500 } answers with that HTTP status, and { "say": "text" } ends with that answer.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { text } from "node:stream/consumers";

const TIMEOUT_MS = 120_000;
const USAGE = { input_tokens: 100, output_tokens: 7 };

const [scriptPath, logPath, program, ...args] = process.argv.slice(2);
const script = JSON.parse(readFileSync(scriptPath, "utf8"));
const log = (entry) => appendFileSync(logPath, `${JSON.stringify(entry)}\n`);
let serial = 0;

function pick({ messages = [], tools = [] }) {
  // A request without tools is the host's own, for a title or a summary.
  if (tools.length === 0) return {};
  const firstReply = messages.findIndex(({ role }) => role === "assistant");
  const opening = JSON.stringify(firstReply < 0 ? messages : messages.slice(0, firstReply));
  const marker = [...opening.matchAll(/@@(\w+)/g)].map((match) => match[1]).find((name) => name in script) ??
    Object.keys(script).find((name) => name.includes(" ") && opening.includes(name)) ?? "MAIN";
  return { marker, call: script[marker]?.[messages.filter(({ role }) => role === "assistant").length] };
}

function sendJson(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function reply(response, { model, stream }, call) {
  const id = `${process.pid}_${++serial}`;
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, stop_sequence: null, usage: USAGE };
  const stop_reason = call?.tool ? "tool_use" : "end_turn";
  const block = call?.tool
    ? { type: "tool_use", id: `toolu_${id}`, name: call.tool, input: call.input }
    : { type: "text", text: call?.say ?? "done" };
  if (!stream) return sendJson(response, 200, { ...message, content: [block], stop_reason });
  response.writeHead(200, { "content-type": "text/event-stream" });
  const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const delta = call?.tool
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: block.text };
  emit("message_start", { message: { ...message, content: [], stop_reason: null } });
  emit("content_block_start", { index: 0, content_block: { ...block, ...call?.tool ? { input: {} } : { text: "" } } });
  emit("content_block_delta", { index: 0, delta });
  emit("content_block_stop", { index: 0 });
  emit("message_delta", { delta: { stop_reason, stop_sequence: null }, usage: USAGE });
  emit("message_stop", {});
  response.end();
}

const server = createServer(async (request, response) => {
  const arrived = performance.now();
  const source = await text(request);
  const path = request.url.split("?")[0];
  if (path === "/v1/messages/count_tokens") return sendJson(response, 200, USAGE);
  if (request.method !== "POST" || path !== "/v1/messages") {
    log({ refused: request.url });
    return sendJson(response, 404, { type: "error", error: { type: "not_found_error", message: "mock" } });
  }
  const body = JSON.parse(source);
  const { marker, call } = pick(body);
  log({ marker, messages: body.messages, arrived, answered: performance.now() });
  if (call?.fail) {
    return sendJson(response, call.fail, { type: "error", error: { type: "api_error", message: "mock" } });
  }
  reply(response, body, call);
});

// The server is the program's proxy too, and forwards nothing.
server.on("connect", (request, socket) => {
  log({ refused: request.url });
  socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
});

server.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  const proxies = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: "127.0.0.1" })
    .flatMap(([name, value]) => [[name, value], [name.toLowerCase(), value]]);
  spawn(program, args, {
    env: { ...process.env, ...Object.fromEntries(proxies), ANTHROPIC_BASE_URL: url },
    stdio: ["ignore", "inherit", "inherit"],
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  }).on("exit", (status, signal) => {
    if (signal) console.error(`${program} was ended by ${signal}`);
    process.exit(status ?? 1);
  });
});
