import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹mkfs|mkfs.ext4|mke2fs|mkswap|newfs_hfs|blkdiscard|pvcreate|mkfs -t ext4 -L l|mkfs.vfat -F 32 -n L› /dev/sda ⇒ w /dev/sda; other
  ‹mke2fs -n|mke2fs -n -F› /dev/sda ⇒ other
  mkfs.ext4 ‹disk.img|mydisk1|k/dev/sda› ⇒ other
  wipefs ‹-a|--all|-o 0|--offset 0› /dev/sda ⇒ w /dev/sda; other
  wipefs ‹|-an|-a --no-act› /dev/sda ⇒ other
  ‹fdisk|sfdisk|gdisk|sgdisk -Z|sgdisk --clear|badblocks -sw|hdparm --security-erase pw› /dev/sda ⇒ w /dev/sda; other
  ‹fdisk -l|sfdisk --dump|sgdisk -p|badblocks -s|hdparm -I|hdparm k--security-erase› /dev/sda ⇒ other
  parted /dev/sda ‹mklabel gpt|rm 1|'mkpart p 0 1'› ⇒ w /dev/sda; other
  parted /dev/sda ‹print|name 1 farm› ⇒ other
  ‹cryptsetup luksFormat|cryptsetup erase|nvme format|nvme sanitize› /dev/sda ⇒ w /dev/sda; other
  ‹cryptsetup open|nvme id-ns|diskutil info› /dev/sda ‹unerase|informat|formats› ⇒ other
  ‹cryptsetup luksKillSlot|mdadm --zero-superblock|mdadm --create› /dev/sda ⇒ w /dev/sda; other
  mdadm --examine /dev/sda ⇒ other
  cryptsetup open /dev/sda erased ⇒ other
  diskutil ‹eraseDisk APFS N|zeroDisk› disk2 ⇒ w /dev/disk2; other
  diskutil eraseVolume APFS N rdisk2s1 ⇒ w /dev/rdisk2s1; other
`;

selftest(import.meta, cases);
