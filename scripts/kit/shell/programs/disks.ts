/** Programs that format, wipe or partition a disk. Each reports a write to the device, as `dd of=` does. */
import type { Program, ProgramTable } from "../model.ts";
import { parseOptions } from "../options.ts";

/** It writes to the devices among its arguments when `writes` says so. */
function toDevices(writes: (args: string[]) => boolean = () => true): Program {
  return (run, does) => {
    run.effect = "other";
    const devices = run.args.map((arg) => arg.replace(/^(?=r?disk\d)/, "/dev/")).filter((arg) =>
      arg.startsWith("/dev/")
    );
    if (writes(run.args)) devices.forEach((device) => does.write(device));
  };
}

const flagged = (names: string) => (args: string[]): boolean => parseOptions(args).has(...names.split(" "));
const withVerb = (verbs: RegExp) => (args: string[]): boolean => args.some((arg) => verbs.test(arg));

export const DISKS: ProgramTable = {
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs": toDevices((args) => !args.includes("-n") || args.length > 3),
  "blkdiscard pvcreate pvremove lvremove scrub nwipe": toDevices(),
  wipefs: toDevices((args) => flagged("-a --all -o --offset")(args) && !flagged("-n --no-act")(args)),
  "fdisk sfdisk gdisk": toDevices((args) => !flagged("-l --list -d --dump -J --json -s -V -n --no-act")(args)),
  sgdisk: toDevices(flagged("-Z --zap-all -z --zap -o --clear -d --delete -n --new")),
  badblocks: toDevices(flagged("-w")),
  hdparm: toDevices(withVerb(/^--security-erase/)),
  parted: toDevices(withVerb(/^(?:mklabel|mktable|mkpart|rm|resizepart)\b/)),
  cryptsetup: toDevices(withVerb(/^(?:luksFormat|luksErase|erase|luksKillSlot|luksRemoveKey)$/)),
  mdadm: toDevices(flagged("--zero-superblock --create -C")),
  nvme: toDevices(withVerb(/^(?:format|sanitize)$/)),
  diskutil: toDevices(withVerb(/^(?:erase|zero|random|secureErase|partitionDisk|reformat|delete)/i)),
};
