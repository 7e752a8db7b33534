#!/bin/bash -eu
# SPDX-License-Identifier: MIT OR Apache-2.0
# Builds every fuzz target of $SRC/tfsmith into $OUT, with its seeds and dictionary.

cd "$SRC/tfsmith"
cargo fuzz build --release --debug-assertions

built=${CARGO_TARGET_DIR:-target}/$(rustc --print host-tuple)/release
for target in $(cargo fuzz list); do
  cp "$built/$target" "$OUT/"
  zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" fuzz/seeds/"$target"/*
  if [[ -f fuzz/dictionaries/$target.dict ]]; then
    cp "fuzz/dictionaries/$target.dict" "$OUT/"
  fi
done
