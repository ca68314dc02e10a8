import assert from "node:assert/strict";
import { type Cases, selftest } from "../../testing/selftest.ts";
import { read } from "../../testing/shell_cases.ts";
import { shown, TooComplex } from "../model.ts";
import { powerShellAsBash } from "./powershell.ts";

/** Each command, with the runs of `x` and the accesses that it must have. `?` says that a part cannot be read. */
const TABLE: [string, string][] = [
  [`x a 'b c' "d$HOME" 'it''s' stash@{0}`, "x[a,b c,d/me,it's,stash@{0}]"],
  ["& x a `\n  b # rm c\n<# rm d #> x e && x f || x g", "x[a,b]; x[e]; x[f]; x[g]"],
  [`& "C:\\tools\\x.exe" a`, "x[a]"],
  [`$To = 'src'; $env:K = "v"; Remove-Item "$to\\c.ts"; x $env:K`, "x[v]; delete src/c.ts"],
  ["Remove-Item -Recurse -Force src", "delete src tree"],
  ["remove-item -r -fo -LiteralPath src -ErrorAction SilentlyContinue", "delete src tree"],
  ["del a.txt, b.md -Recurse:$false -Confirm:$false", "delete a.txt; delete b.md"],
  ["rm -Recurse .\\src", "delete src tree"],
  ["rm -rf src", "delete src tree"],
  ["Remove-Item '*.md'", "delete b.md"],
  ["Remove-Item ~\\k", "delete /me/k"],
  ["Remove-Item src -WhatIf; Remove-Item Env:\\K", ""],
  ["Get-ChildItem src -Recurse -Filter *.ts | Remove-Item", "delete src picked"],
  ["Copy-Item a.txt -Destination k", "read a.txt; write k"],
  ["Move-Item -Destination src -Path a.txt", "delete a.txt tree; write src/a.txt"],
  ["Rename-Item src/c.ts e.ts", "delete src/c.ts tree; write src/e.ts"],
  ["Set-Content -Encoding utf8 k -Value 'a b'", "write k =a b"],
  ["'a' | Out-File -FilePath:k", "write k =a"],
  ["Add-Content k a", "write k +a"],
  ["@'\n$a\n'@ | Set-Content k", "write k =$a"],
  ['@"\n"$HOME"\n"@ > k', 'write k ="/me"'],
  ["x 2>$null *>> k 2>&1", "x[]; write k +…"],
  ["New-Item -ItemType File -Path src -Name k -Value a", "write src/k =a"],
  ["Clear-Content a.txt", "write a.txt"],
  ["Set-Location src; gc c.ts -Tail 3 | Select-Object -First 1", "read src/c.ts"],
  ["Select-String -Path (Join-Path src c.ts) -Pattern k", "read src/c.ts"],
  ["Invoke-Expression 'x a'; 'x b' | iex; pwsh -NoProfile -c 'x c'", "x[a]; x[b]; x[c]"],
  ["Write-Host 'Remove-Item a.txt; x'", ""],
  ["Out-Null -InputObject (x a)", "x[a]"],
  ["if (Test-Path k) { x a } else { del a.txt }", "x[a]; delete a.txt; ?"],
  ["gci | ForEach-Object { Remove-Item $_.FullName }", "delete …; ?"],
  ["[IO.File]::Delete('a.txt')", "?"],
  ["Stop-Process -Name k", "?"],
  [".\\build.ps1", "?"],
];

function reading(command: string): string {
  const { runs, accesses, unknown } = read(powerShellAsBash(command));
  const plain = (text: string): string => shown(text).replace(/\/[^,]*\/(?=(?:app|me)\b)/, "/").replace("/app/", "");
  return [
    ...runs.filter(({ program }) => program === "x").map(({ args }) => `x[${args.map(plain)}]`),
    ...accesses.map(({ kind, path, tree, pick, content, replaces }) =>
      [kind, plain(path), tree && "tree", pick && "picked", content && (replaces ? "=" : "+") + plain(content).trim()]
        .filter(Boolean).join(" ")
    ),
    ...unknown.length ? ["?"] : [],
  ].join("; ");
}

const cases: Cases = Object.fromEntries(
  TABLE.map(([command, expected]) => [JSON.stringify(command), () => assert.equal(reading(command), expected)]),
);

selftest(import.meta, {
  ...cases,
  "every beginning of every command is read to its end, as valid bash"() {
    for (const [command] of TABLE) {
      for (let length = 0; length < command.length; length++) {
        const { unknown } = read(powerShellAsBash(command.slice(0, length)));
        assert.doesNotMatch(unknown.join(), /not valid bash/, command.slice(0, length));
      }
    }
  },
  "deep nesting is refused"() {
    for (const step of ["(", "$a = ", '"$(']) assert.throws(() => powerShellAsBash(step.repeat(1e5)), TooComplex);
  },
});
