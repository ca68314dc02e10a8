import { rmSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { hook } from "./secret_write_guard.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const BODY = "k3Jq9ZxT7mW2pLc8RvB4nYh6Ds1Fg5Ae0UiO";
const TOKEN = `ghp_${BODY}`;
const HEADER = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");

const write = (name: string, file_path: string, content: string): Detailed => ({
  name,
  call: tool("Write", { file_path, content }),
});
const edit = (name: string, old_string: string, new_string: string): Detailed => ({
  name,
  call: tool("Edit", { file_path: "src/app.ts", old_string, new_string }),
});

const withoutGit = (each: Detailed): Detailed => ({
  ...each,
  before: ({ root }) => rmSync(`${root}/.git`, { recursive: true }),
});

guardSelftest(import.meta, hook, {
  deny: [
    {
      ...write("a token", "src/new/config.ts", `const token = "${TOKEN}";`),
      says: ["GitHub token into src/new/config.ts", "environment variable"],
    },
    write("an AWS key", "deploy.yml", `key: AKIA${BODY.slice(0, 16).toUpperCase()}`),
    write("a private key", "key.txt", `${HEADER}\r\n${BODY}${BODY}\r\n`),
    write("a private key in JSON", "key.json", JSON.stringify({ key: `${HEADER}\n${BODY}` })),
    write("an environment file that git would take", ".env.production", `TOKEN=${TOKEN}`),
    edit("an edit", "export {};", `// ${TOKEN}`),
    { name: "a notebook", call: tool("NotebookEdit", { notebook_path: "a.ipynb", new_source: TOKEN }) },
    { name: "a heredoc", call: bash(`cat > a.sh <<EOF\nexport T=${TOKEN}\nEOF`) },
    { name: "a variable and tee", call: bash(`t=${TOKEN}; echo "$t" | tee -a README.md`) },
    { name: "sed", call: bash(`sed -i 's/OLD/${TOKEN}/' README.md`) },
    withoutGit(write("a project without git", "a.txt", TOKEN)),
  ],
  ask: [{ name: "an unknown path", call: bash(`echo ${TOKEN} > "$(cat name)"`), says: "cannot be known" }],
  pass: [
    write("an ignored file", ".env", `TOKEN=${TOKEN}`),
    write("an ignored folder", "ignored/a.txt", TOKEN),
    write("outside any repository", "../notes.txt", TOKEN),
    write("a placeholder", "README.md", `ghp_${"x".repeat(36)} AKIAIOSFODNN7EXAMPLE`),
    write("code that looks for keys", "src/scan.ts", `text.includes("${HEADER}")`),
    write("a hash", "lock.txt", "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"),
    { name: "taking one out with sed", call: bash(`sed -i 's/${TOKEN}/REDACTED/' *.md`) },
    { name: "and with Python", call: bash(`python3 -c "open('a', 'w').write(s.replace('${TOKEN}', ''))"`) },
    edit("taking one out", TOKEN, "process.env.TOKEN"),
    edit("editing beside one", `a("${TOKEN}")`, `b("${TOKEN}")`),
    { name: "using one", call: bash(`curl -H "Authorization: ${TOKEN}" https://example.com > out.json`) },
    withoutGit(write("an environment file without git", ".env.local", TOKEN)),
    write("git's own folder", ".git/notes", TOKEN),
    { ...write("one that the file holds already", "a.txt", `${TOKEN} again`), files: { "a.txt": TOKEN } },
  ],
  sabotages: [
    { edit: ["gitWouldTake(path, call) ?", "true ?"], breaks: ["an ignored file", "outside any repository"] },
    { edit: ["!present.includes(value)", "true"], breaks: ["editing beside one"] },
    { edit: ['["shell", "write"]', '["write"]'], breaks: ["a heredoc"] },
  ],
});
