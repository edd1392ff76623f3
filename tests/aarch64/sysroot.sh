#!/usr/bin/env bash
# usage: sysroot.sh FOLDER
# Unpacks the arm64 builds of what the core needs into FOLDER, from this system's package sources.
# Nothing is installed.
set -euo pipefail
root=$(realpath -m "$1")
[[ ! -d $root/usr ]] || exit 0
llvm=$(<"$(dirname "$0")/../../llvm-version")
packages=(libstdc++-12-dev "llvm-$llvm-dev" zlib1g-dev libzstd-dev libdeflate-dev libxxhash-dev
  libarchive-dev libbz2-dev liblzma-dev liblz4-dev catch2 libprotozero-dev)

state=$root/apt
mkdir -p "$state"/{lists,archives}/partial "$state/unpacked"
touch "$state/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
  -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
  -o "APT::Sandbox::User=$(id -un)")
# One unreachable source must not stop a download from the others.
"${apt[@]}" update || true
"${apt[@]}" install --download-only --no-install-recommends "${packages[@]}"
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$state/unpacked"; done

# An absolute link or path would lead to this system's own library.
mv "$state"/unpacked/* "$root"
find "$root" -lname '/*' -print0 | while IFS= read -r -d '' link; do
  ln -sfn "$root$(readlink "$link")" "$link"
done
sed -i "s|;/usr/lib/|;$root/usr/lib/|g" "$root/usr/lib/llvm-$llvm/lib/cmake/llvm/LLVMExports.cmake"
rm -r "$state"
