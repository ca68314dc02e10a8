/** The machine itself: its power, services, schedule, firewall, accounts, packages and safety settings. */
import { type Family, rows, type Use } from "../packs/family.ts";
import { isRun, upstream } from "../packs/runs.ts";

const LEAVE = "Tell the user what you would change, and why.";

/** A table that is made from the present one, with lines added, loses none. */
function replacesCrontab({ run, options }: Use): boolean {
  if (options.has("-r")) return true;
  if (options.has("-l", "-e", "-T", "-n", "-V") || (options.operands.length === 0 && run.stdin === undefined)) {
    return false;
  }
  const sources = upstream(run.fedBy).filter(isRun).map(({ program }) => program);
  return !sources.includes("crontab") || sources.some((program) => /grep|sed|awk/.test(program));
}

/** Stopping a service is half of a restart, if the same command starts it again. */
const stopsForGood = (forms: string) => ({ match, run, runs, place }: Use): boolean =>
  !!match(forms) &&
  !runs.slice(runs.findIndex((each) => each.run === run) + 1).some((later) =>
    later.place?.name === place?.name && later.run.program === run.program &&
    later.run.args.join(" ").replace(/\b(?:re)?start\b/, "stop").replace(/^load\b/, "unload") === run.args.join(" ")
  );

function loosensGit({ match, options: { operands } }: Use): boolean {
  const setting = operands.slice(-2).join("=").toLowerCase();
  return !!match("config --global|--system") &&
    /^(?:http\.(?:.*\.)?sslverify=(?:false|0|no|off)|safe\.directory=\*)$/.test(setting);
}

export const MACHINE: Family = [
  ...rows({ rule: "power-off", what: "would shut the machine down or restart it", instead: LEAVE }, {
    shutdown: { forms: "!-c !-k !--show", valued: "-h" },
    "reboot halt poweroff": "!-w !--wtmp-only",
    "init telinit": "0|6",
    systemctl: "poweroff|*reboot|halt|kexec|suspend*|hibernate|*sleep|rescue|emergency|isolate !--when=cancel",
  }),
  ...rows({
    rule: "stop-service",
    what: "would stop a service that other programs or people may rely on",
    instead: "Check its status first, and tell the user why it has to stop.",
  }, {
    systemctl: { forms: "disable|mask|kill !--user", find: stopsForGood("stop !--user") },
    "service rc-service": { find: stopsForGood("* stop") },
    launchctl: { forms: "bootout|remove|disable", find: stopsForGood("unload") },
    loginctl: "terminate-*|kill-*",
    "update-rc.d rc-update": "* disable|remove, del|delete",
  }),
  ...rows({
    rule: "replace-crontab",
    what: "would delete or replace the user's scheduled jobs",
    instead: "See them with `crontab -l`. To add one, pipe that list and the new line into `crontab -`.",
  }, { crontab: { find: replacesCrontab, valued: "-u" } }),
  ...rows({
    rule: "open-firewall",
    what: "would take the firewall's rules away or cut the network",
    instead: `List the rules first. ${LEAVE}`,
  }, {
    "iptables ip6tables":
      "-F|--flush|-X|--delete-chain|-P|--policy|-D|--delete, -A|-I +DROP|REJECT !-s !--source !--dport, -A|-I +DROP|REJECT +22|ssh !-s",
    ufw: "disable|reset|delete, default allow, deny|reject 22|22/tcp|ssh|OpenSSH",
    nft: "flush|flush*|delete",
    "firewall-cmd": "--panic-on|--remove-*|--set-default-zone=trusted",
    pfctl: "-d|-F",
    ip: "link set +down, link del|delete, route|addr|address flush, route del|delete default",
    ifconfig: "* down",
    ifdown: "*",
    nmcli: "networking|n off, connection|con|c delete",
  }),
  ...rows({ rule: "change-accounts", what: "would change who can log in or act as root", instead: LEAVE }, {
    "userdel deluser groupdel delgroup chpasswd": "!--version",
    passwd: "!-S !--status",
    security: "delete-keychain|delete-identity|delete-*-password",
    "gpg keytool": "--delete-secret-*|-delete",
    visudo: "!-c !--check",
    "usermod gpasswd adduser": "+sudo|wheel|admin|root|*sudo*, -L|--lock",
  }),
  ...rows({
    rule: "remove-packages",
    what: "would remove system packages, and all that depend on them",
    instead: "See what would go with a dry run, such as `apt-get -s remove`, and ask the user.",
  }, {
    "apt apt-get aptitude": {
      forms: "remove|purge, autoremove|autopurge *",
      dry: "-s --simulate --just-print --no-act",
    },
    "dnf yum microdnf zypper": { forms: "remove|erase|rm, autoremove *, group remove", dry: "--assumeno" },
    "pacman yay paru": { forms: "-R|--remove", dry: "-p --print" },
    apk: { forms: "del", dry: "-s --simulate" },
    dpkg: { forms: "-r|-P|--remove|--purge", dry: "--no-act --simulate" },
    rpm: { forms: "-e|--erase", dry: "--test" },
    "brew port snap flatpak opkg pkg choco winget eopkg": "uninstall|remove|rm|delete",
  }),
  ...rows({
    rule: "loosen-machine",
    what: "would turn a safety check off for the whole machine or account",
    instead: LEAVE,
  }, {
    git: { find: loosensGit },
    "npm pnpm yarn": "config set strict-ssl false, config set strict-ssl=false",
    setenforce: "0|permissive|Permissive",
    csrutil: "disable",
    spctl: "--master-disable|--global-disable",
  }),
];
