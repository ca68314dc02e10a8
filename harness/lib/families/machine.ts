/** The machine itself: its power, services, schedule, firewall, accounts, packages and safety settings. */
import { type Family, rows, type Use } from "../packs/family.ts";
import { isRun, upstream } from "../packs/runs.ts";

const LEAVE = "Tell the user what you would change, and why.";
const VITAL = "networking|NetworkManager|systemd-networkd|dbus";

/** A table that is made from the present one, with lines added, loses none. */
function replacesCrontab({ run, options }: Use): boolean {
  if (options.has("-r")) return true;
  if (options.has("-l", "-e", "-T", "-n", "-V") || (options.operands.length === 0 && run.stdin === undefined)) {
    return false;
  }
  const sources = upstream(run.fedBy).filter(isRun).map(({ program }) => program);
  return !sources.includes("crontab") || sources.some((program) => /grep|sed|awk/.test(program));
}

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
    systemctl: `stop|disable|mask|kill !--user, restart ${VITAL}`,
    "service rc-service": `* stop, ${VITAL} restart`,
    launchctl: "unload|bootout|remove|disable",
    "update-rc.d": "* disable|remove",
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
    "iptables ip6tables": "-F|--flush|-X|--delete-chain|-P|--policy|-D|--delete, -A|-I +DROP|REJECT !-s !--source",
    ufw: "disable|reset|delete, default allow, deny|reject 22|22/tcp|ssh|OpenSSH",
    nft: "flush|flush*|delete",
    "firewall-cmd": "--panic-on|--remove-*|--set-default-zone=trusted",
    pfctl: "-d|-F",
    ip: "link set +down, link del|delete, route|addr|address flush, route del|delete default",
    ifconfig: "* down",
  }),
  ...rows({ rule: "change-accounts", what: "would change who can log in or act as root", instead: LEAVE }, {
    "userdel deluser groupdel chpasswd": "!--version",
    passwd: "!-S !--status",
    security: "delete-keychain|delete-identity|delete-*-password",
    visudo: "!-c !--check",
    "usermod gpasswd adduser": "+sudo|wheel|admin|root|*sudo*, -L|--lock",
  }),
  ...rows({
    rule: "remove-packages",
    what: "would remove system packages, and all that depend on them",
    instead: "See what would go with a dry run, such as `apt-get -s remove`, and ask the user.",
  }, {
    "apt apt-get aptitude": { forms: "remove|purge|autoremove|autopurge", dry: "-s --simulate --just-print --no-act" },
    "dnf yum microdnf zypper": { forms: "remove|erase|autoremove|rm, group remove", dry: "--assumeno" },
    "pacman yay paru": { forms: "-R|--remove", dry: "-p --print" },
    apk: { forms: "del", dry: "-s --simulate" },
    dpkg: { forms: "-r|-P|--remove|--purge", dry: "--no-act --simulate" },
    rpm: { forms: "-e|--erase", dry: "--test" },
    "brew port snap flatpak": "uninstall|remove|rm",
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
