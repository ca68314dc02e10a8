import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹tar|bsdtar|gtar› ‹-xf|xf|xzvf|--extract -f|--get --file› p.tar ⇒ w . blind; opaque; ? which files an archive holds
  tar -xf p.tar ‹-C|--directory› out a b ⇒ w out/a blind; w out/b blind; opaque; ? which files an archive holds
  tar xCf out p.tar a ⇒ w out/a blind; opaque; ? which files an archive holds
  tar -xf p.tar ‹-O|--to-stdout› a ⇒ nothing
  tar ‹-tf p.tar a|tf p.tar a|› ⇒ nothing
  tar ‹-cf|czf|-rf|-uf|--create -f|--append -f|--update --file› p.tar a ⇒ w p.tar; r a tree
  tar -cf p.tar --exclude o -C src a /b ⇒ w p.tar; r src/a tree; r /b tree
  tar cf - a --remove-files ⇒ r a tree; d a tree moved
  find src -name c.ts | xargs tar cf p.tar ⇒ w p.tar; r src{c.ts} tree
  unzip p.zip ⇒ w . blind; opaque; ? which files an archive holds
  unzip -P pw p.zip k/a -d out ⇒ w out/k/a blind; opaque; ? which files an archive holds
  unzip -j p.zip kk/ll/a ⇒ w a blind; opaque; ? which files an archive holds
  unzip ‹-l|-p|-t|-v|-Z|-c› p.zip ⇒ nothing
  zip ⇒ nothing
  zip -P pw p.zip a b ⇒ w p.zip; r a; r b
  zip -r p.zip src -x a b ⇒ w p.zip; r src tree
  zip ‹-m|--move› p.zip a ⇒ w p.zip; r a; d a tree moved
  ‹gzip|pigz|bzip2|xz|lzma|zstd --rm|gzip -S .z› a ⇒ d a moved
  gzip ‹-r|--recursive› src ⇒ d src tree moved
  ‹gzip -k|gzip --keep|zstd› a ⇒ nothing
  gzip ‹-t|--test|-l|--list› a.gz ⇒ nothing
  ‹gzip|gunzip› ‹-c|--stdout› a ⇒ r a
  ‹gunzip|gzip -d|gzip --decompress› a.gz ⇒ d a.gz moved; w a
  unxz -k a.gz.xz ⇒ w a.gz
  unzstd a.zst -o b ⇒ w b
`;

selftest(import.meta, cases);
