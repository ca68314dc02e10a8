// The server follows GitHub's REST documentation: issues, comments, pagination, redirects and rate limits.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { mirrorClaim } from "../harness/lib/tasks/mirror.ts";
import { openTaskStore } from "../harness/lib/tasks/store.ts";
import { projectAt } from "../scripts/kit/project/project.ts";
import { cleanEnv, installedProject, run, tempFolder, write } from "./support/projects.ts";

// In no known format, so that only the store's own care can keep it out of a message.
const TOKEN = "q7Zk2mWx9Lr4";
const CLAIM = { task_id: "gh-7", actor: "user:`@all", expires_ts: "2030-01-01T00:00:00.000Z" };

const issue = (number) => ({
  number,
  title: `Task ${number}\u001b[2J`,
  state: "open",
  body: null,
  labels: ["plain", { name: "bug" }],
  user: number === 7 ? null : { login: "octo" },
  html_url: `https://github.invalid/o/r/issues/${number}`,
  ...number % 5 === 0 ? { pull_request: {} } : {},
});

function github({ method, url, headers }) {
  const { pathname, searchParams } = new URL(url, `http://${headers.host}`);
  if (!headers["user-agent"]) return [403, { message: "Request forbidden by administrative rules." }];
  if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
  if (pathname === "/api/v3/user") return [200, { login: "octo" }];
  if (pathname.includes("/o/old/")) {
    return [method === "GET" ? 301 : 307, {}, { location: url.replace("repos/o/old", "repositories/1") }];
  }
  const [found, number, comments] = /^\/api\/v3\/(?:repos\/o\/r|repositories\/1)\/issues(?:\/(\d+)(\/comments)?)?$/
    .exec(pathname) ?? [];
  if (!found || number > 250) return [404, { message: "Not Found" }];
  if (comments && method === "POST") return [201, { id: 1, html_url: "https://github.invalid/c/1" }];
  if (number) return [200, issue(Number(number))];
  const [size, page] = [Number(searchParams.get("per_page") ?? 30), Number(searchParams.get("page") ?? 1)];
  const link = (to, rel) =>
    `<http://${headers.host}/api/v3/repositories/1/issues?per_page=${size}&page=${to}>; rel="${rel}"`;
  const links = [link(1, "first"), ...page * size < 250 ? [link(page + 1, "next")] : []];
  const all = Array.from({ length: 250 }, (_, index) => issue(250 - index));
  return [200, all.slice((page - 1) * size, page * size), { link: links.join(", ") }];
}

/** `answers` come first, one a request; after them the server is GitHub. */
async function serve(answers = [], { repo = "o/r", root = tempFolder(), ...more } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    const answer = answers[requests.length - 1] ?? github(request);
    if (answer === "drop") request.socket.destroy();
    else if (answer === "stall") response.write("[");
    else {
      const [status, body, headers] = answer;
      response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const settings = { provider: "github", github: { repo, token_env: "TASKS", base_url: `${origin}/api/v3/` }, ...more };
  write(root, { "harness/data/task-store.jsonc": JSON.stringify(settings) });
  const project = projectAt(root);
  return { origin, requests, project, store: openTaskStore(project, { TASKS: `${TOKEN}\n` }) };
}

const failureOf = (promise) => promise.then(() => expect.unreachable(), (error) => error);

test("HTTPS_PROXY carries the requests, unless NO_PROXY names the host, and never sees the token", async () => {
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push({ url, headers });
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  const { origin, project } = await serve();
  const address = `me:pass-word@127.0.0.1:${proxy.address().port}`;
  const whoami = (env) => openTaskStore(project, { TASKS: TOKEN, ...env }).whoami();
  expect(await whoami({ HTTPS_PROXY: address, HTTP_PROXY: address })).toEqual({ login: "octo" });
  const github = { repo: "o/r", token_env: "TASKS", base_url: origin.replace("http", "https") };
  write(project.root, { "harness/data/task-store.jsonc": JSON.stringify({ provider: "github", github }) });
  await failureOf(whoami({ HTTPS_PROXY: address, NO_PROXY: "example.com, 127.0.0.1" }));
  expect(tunnels).toEqual([]);
  for (const env of [{ HTTPS_PROXY: `http://${address}`, NO_PROXY: "example.com" }, { https_proxy: address }]) {
    expect((await failureOf(whoami(env))).message).toMatch(/^No answer from https:\S+ \(Proxy response \(403\)/);
    expect(tunnels.at(-1)).toMatchObject({
      url: new URL(origin).host,
      headers: { "proxy-authorization": `Basic ${btoa("me:pass-word")}` },
    });
    expect(JSON.stringify(tunnels.splice(0))).not.toContain(TOKEN);
  }
  expect(() => whoami({ HTTPS_PROXY: `socks5://${address}` })).toThrow(
    /^HTTPS_PROXY is not an http or https address.$/,
  );
});

test("the four methods", async () => {
  const { store, requests } = await serve();
  expect(await store.whoami()).toEqual({ login: "octo" });
  expect(await store.get_task("#7")).toMatchObject({ ref: "7", body: "", labels: ["plain", "bug"], author: null });
  expect(await store.add_comment("7", "Grüße")).toMatchObject({ id: 1 });
  expect(requests.at(-1)).toMatchObject({
    body: '{"body":"Grüße"}',
    headers: { "x-github-api-version": "2022-11-28" },
  });
  const { tasks, complete } = await store.list_tasks({ state: "all", labels: ["a&b", "c"] });
  expect([tasks.length, complete, tasks.some(({ ref }) => ref % 5 === 0)]).toEqual([200, true, false]);
  expect(requests[3].url).toContain("?state=all&per_page=100&labels=a%26b%2Cc");
  expect(await store.list_tasks({ limit: 90 })).toMatchObject({ tasks: { length: 90 }, complete: false });
  expect(requests).toHaveLength(8);
  expect((await failureOf(store.get_task("5"))).name).toBe("NotFound");
});

test("a renamed repository is followed, for a write too", async () => {
  const { store, requests } = await serve([], { repo: "o/old" });
  expect((await store.get_task("1")).ref).toBe("1");
  await store.add_comment("1", "x");
  expect(requests.at(-1)).toMatchObject({ method: "POST", url: "/api/v3/repositories/1/issues/1/comments" });
});

test("neither a redirect nor a link takes a request to another origin", async () => {
  const other = await serve();
  const to = `${other.origin}/api/v3/repos/o/r/issues`;
  for (const answer of [[301, {}, { location: to }], [200, [], { link: `<${to.slice(5)}>; rel="next"` }]]) {
    expect((await failureOf((await serve([answer])).store.list_tasks())).name).toBe("ConfigError");
  }
  const { store } = await serve([[307, {}, { location: to }]]);
  expect((await failureOf(store.add_comment("1", "x"))).name).toBe("ConfigError");
  expect(other.requests).toEqual([]);
});

const echo = { message: `You sent ${TOKEN}` };
const date = "Tue, 01 Jan 2030 00:00:00 GMT";
const spent = { date, "x-ratelimit-remaining": "0", "x-ratelimit-reset": Date.parse(date) / 1000 + 900 };

test.each([
  ["ConfigError", 1, [422, echo]],
  ["AuthError", 1, [401, echo]],
  ["AuthError", 1, [403, echo, { "x-ratelimit-remaining": "4999" }]],
  ["NotFound", 1, [404, echo]],
  ["NotFound", 1, [410, echo]],
  ["RateLimited", 1, [403, echo, spent], { retry_after_s: 900 }],
  ["RateLimited", 1, [403, { message: "You have exceeded a secondary rate limit." }], { retry_after_s: 60 }],
  ["RateLimited", 1, [429, echo, { "retry-after": "31" }], { retry_after_s: 31 }],
  ["RateLimited", 2, [403, echo, { "retry-after": "0" }]],
  ["Unavailable", 2, [502, echo], { attempts: 2 }],
  ["Unavailable", 2, [200, `${TOKEN} <html>`]],
  ["Unavailable", 2, "drop"],
  ["Unavailable", 2, "stall"],
])("%s after %i tries, without the token: %j", async (name, tries, answer, details = {}) => {
  const { store, requests, project } = await serve(Array(4).fill(answer), answer === "stall" ? { timeout_s: 0.5 } : {});
  const read = await failureOf(store.get_task("1"));
  expect([read, requests.length]).toMatchObject([{ name, ...details }, tries]);
  const written = await failureOf(store.add_comment("1", "x"));
  expect([written.name, requests.length]).toEqual([name, tries + 1]);
  const mirrored = await mirrorClaim(project, { TASKS: TOKEN }, CLAIM);
  expect(mirrored).toEqual({ mirrored: false, why: written.message });
  expect(inspect([read, written], { showHidden: true, depth: 9 })).not.toContain(TOKEN);
});

test("a read succeeds on its second try", async () => {
  expect(await (await serve([[503, ""]])).store.whoami()).toEqual({ login: "octo" });
});

test("a malformed token, or a comment that holds the token, is never sent", async () => {
  const { store, project, requests } = await serve();
  const { why } = await mirrorClaim(project, { TASKS: `${TOKEN}\nx` }, CLAIM);
  expect(why).toBe("TASKS holds a space or another character that no token has.");
  expect((await failureOf(store.add_comment("1", `Use ${TOKEN}`))).name).toBe("ConfigError");
  expect(requests).toEqual([]);
});

test("a claim is mirrored only where one is due", async () => {
  const { project, requests } = await serve();
  const env = { TASKS: TOKEN };
  expect(await mirrorClaim(project, env, { ...CLAIM, task_id: "login-7" })).toEqual({ mirrored: false });
  expect(await mirrorClaim(projectAt(tempFolder()), env, CLAIM)).toEqual({ mirrored: false });
  expect(await mirrorClaim((await serve([], { mirror_claims: false })).project, env, CLAIM)).toEqual({
    mirrored: false,
  });
  expect(await mirrorClaim(project, env, CLAIM)).toEqual({ mirrored: true });
  expect(requests.map(({ body }) => JSON.parse(body).body)).toEqual([
    "Claimed by `user:'@all` until `2030-01-01T00:00:00.000Z`.",
  ]);
});

test("the installed script prints tasks as text, and neither prints nor stores the token", async () => {
  const root = installedProject();
  await serve([[401, echo], [404, echo], [422, echo], [429, echo], [500, echo]], { root });
  const call = (...args) =>
    new Promise((resolve) =>
      execFile(
        join(root, "harness/riegel"),
        args,
        { cwd: root, env: cleanEnv({ TASKS: TOKEN }) },
        (error, out, err) => resolve({ code: error?.code ?? 0, out, err }),
      )
    );
  for (const name of ["AuthError", "NotFound", "ConfigError", "RateLimited", "Unavailable"]) {
    const { code, out, err } = await call("task_store", "add_comment", "1", "x", "--json");
    expect([code, JSON.parse(out).error]).toEqual([1, name]);
    expect(out + err).not.toContain(TOKEN);
  }
  expect((await call("task_store", "list_tasks", "--limit", "1")).out).toBe(
    "#249  open  Task 249\\u001b[2J  [plain, bug]\n",
  );
  expect(run("grep", ["-rl", TOKEN, root]).status).toBe(1);
});
