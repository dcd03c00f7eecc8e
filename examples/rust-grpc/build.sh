#!/bin/sh
# Builds ./bot for Linux, linked statically, so that it needs nothing of the sandbox.
# For an arena with another CPU than this machine's, name it: sh build.sh x86_64
set -eu
cd "$(dirname "$0")"
here=$(uname -m | sed s/arm64/aarch64/)
cpu=${1:-$here}

if [ "$(uname -s) $here" = "Linux $cpu" ]; then
    cargo rustc --release --target-dir target -- -C target-feature=+crt-static
    cp target/release/bot bot
else
    target=$cpu-unknown-linux-musl
    rustup target add "$target"
    cargo rustc --release --target-dir target --target "$target" -- -C linker=rust-lld
    cp "target/$target/release/bot" bot
fi
