import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹make|constructor|ca|'rm dir'|'tee sponge'|grmx|agrm|mypython3|python3x|xmkfs.ext4› a ⇒ opaque
  ‹/bin/rm|grm|rm.exe› a ⇒ d a
  $SECRET a ⇒ opaque; ? which program runs
  tool ‹-o a.txt|-O a.txt|--out a.txt|-out a.txt|--output=a.txt|--outfile a.txt|--output-file a.txt› ⇒ w a.txt; opaque
  tool ‹-o json|-o src|-o|o a.txt|--no-o a.txt|--only a.txt|-i a.txt› ⇒ opaque
`;

selftest(import.meta, cases);
