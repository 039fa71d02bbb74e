#!/usr/bin/env bash
# Runs every test. If the machine has no GPU adapter, it first installs software Vulkan.
# Any arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")"

install_software_vulkan() {
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  if command -v apt-get >/dev/null; then
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq mesa-vulkan-drivers libvulkan1
  elif command -v dnf >/dev/null; then
    "${root[@]}" dnf install -y mesa-vulkan-drivers vulkan-loader
  elif command -v pacman >/dev/null; then
    "${root[@]}" pacman -S --needed --noconfirm vulkan-swrast vulkan-icd-loader
  else
    echo "Install Mesa's software Vulkan driver (lavapipe), and run this again." >&2
    exit 1
  fi
}

cargo build --locked --all-features --examples
if ! SPRAG_BACKEND=gpu cargo run --locked --all-features --quiet --example tour >/dev/null; then
  echo "No GPU adapter works here, so this installs a software one." >&2
  install_software_vulkan
fi
# With CI set, it is a failure if the GPU tests do not run.
CI=true cargo test --locked --all-features "$@"
