import assert from "node:assert/strict";
import { type Cases, selftest } from "../testing/selftest.ts";
import { excerpt } from "./quote.ts";
import { findSecrets, mask } from "./secrets.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const BODY = "k3Jq9ZxT7mW2pLc8RvB4nYh6Ds1Fg5Ae0UiO";
const SIGN = BODY.slice(0, 10);

const TOKENS = [
  `ghp_${BODY}`,
  `github_pat_${BODY}_${BODY}`,
  `ghs_1234567_eyJ${BODY}.eyJ${BODY}.${BODY}`,
  `glpat-${BODY}`,
  `glrt-${BODY}.01.${SIGN.slice(0, 9)}`,
  `gldt-${BODY}`,
  `ABSK${BODY.repeat(3)}=`,
  `xapp-1-A0123456789-1234567890123-${BODY}`,
  `xoxe-1-${BODY.repeat(4)}`,
  `xoxe.xoxp-1-${BODY.repeat(4)}`,
  `sk-ant-api03-${BODY}`,
  `sk-proj-${BODY}${BODY}`,
  `xoxb-1234567890-${BODY}`,
  `sk_live_${BODY}`,
  `AIza${BODY.slice(0, 35)}`,
  `npm_${BODY}`,
  `hf_${BODY}`,
  `aws_secret_access_key = ${BODY}abcd`,
  `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n${BODY}`,
];

const IN_CONTEXT = [
  `https://me:${SIGN}@example.com/x`,
  `https://x-access-token:${SIGN}@example.com/x`,
  `curl -H 'Authorization: Basic ${SIGN}'`,
  `curl -H "X-Api-Key: ${SIGN}"`,
  `curl -u me:${SIGN}`,
  `DB_PASSWORD="a ${SIGN}" make`,
  `STRIPE_KEY=${SIGN} make`,
  `login --password ${SIGN}`,
  `mysql -u root -p${SIGN}`,
  `{"api_key": "${SIGN}"}`,
  `echo "password: ${SIGN}" > a.yml`,
];

const cases: Cases = {
  "ordinary text is left alone": () => {
    const text = "git commit -m 'fix: token refresh, see 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b' && mkdir -p a/b";
    assert.equal(mask(text), text);
    assert.deepEqual(findSecrets(text), []);
  },
  "what follows a secret stays": () => assert.match(mask(IN_CONTEXT[1]), /@example\.com\/x$/),
  "a cut through a token shows none of it": () =>
    assert.equal(excerpt(`echo ghp_${BODY} and more`, 14), "echo [masked] …[cut]"),
};
for (const token of TOKENS) {
  cases[`finds ${token.slice(0, 8)}`] = () => assert.equal(findSecrets(`x = "${token}"`).length, 1);
}
[...TOKENS, ...IN_CONTEXT].forEach((text, index) =>
  cases[`masks case ${index}`] = () => assert.ok(!mask(text).includes(SIGN), mask(text))
);

selftest(import.meta, cases);
