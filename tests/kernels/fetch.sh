#!/bin/bash
# Usage: fetch.sh SERIES FOLDER
#
# Downloads Debian's newest kernel of a series, such as 6.1, and unpacks it in FOLDER unless it is
# there already. Nothing is installed. FOLDER then has vmlinuz, initramfs, and headers for kbuild.
set -euo pipefail

series=$1
folder=$(realpath -m "$2")
init=$(dirname "$(realpath "$0")")/init.sh
drivers=(virtio_pci 9pnet_virtio 9p overlay brd)
PATH=$PATH:/usr/sbin

download() {
  # Images outlive their headers in the archive, so the headers choose the release.
  release=$(apt-cache pkgnames "linux-headers-$series." |
    sed -En 's/^linux-headers-([0-9.]+(-[0-9]+|\+deb[0-9]+)-amd64)$/\1/p' | sort -V | tail -1)
  if [[ -z $release ]]; then
    echo "fetch.sh: apt knows no Linux $series; run 'apt-get update'" >&2
    exit 1
  fi
  local tools
  mapfile -t tools < <(apt-cache depends "linux-headers-$release" |
    grep -Eo 'linux-(kbuild-\S+|headers-\S+-common)$')
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
    "linux-image-$release-unsigned" "linux-headers-$release" "${tools[@]}"
}

unpack() {
  for package in linux-headers-*.deb linux-kbuild-*.deb; do dpkg-deb --extract "$package" .; done
  ln -s "usr/src/linux-headers-$release" headers
  sed -i "s| /usr/src/| $folder/usr/src/|" headers/Makefile

  mkdir -p image/usr/lib root/drivers
  ln -s usr/lib image/lib
  dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x -C image --keep-directory-symlink \
    --exclude='*/drivers/net' --exclude='*/drivers/gpu' --exclude='*/drivers/media' --exclude=sound
  mv "image/boot/vmlinuz-$release" vmlinuz
  depmod --basedir image "$release" 2>/dev/null
  modprobe --dirname "$PWD/image" --set-version "$release" --show-depends --all "${drivers[@]}" |
    awk '$1 == "insmod" && !seen[$2]++ { printf "%02d %s\n", ++order, $2 }' |
    while read -r order file; do
      xz --decompress --stdout --force "$file" >"root/drivers/$order.ko"
    done
  rm -r image ./*.deb
  echo "$release" >release
}

mkdir -p "$(dirname "$folder")"
exec 9>"$folder.lock"
flock 9
if [[ ! -f $folder/release ]]; then
  rm -rf "$folder"
  mkdir "$folder"
  cd "$folder"
  download
  unpack
fi
if [[ $init -nt $folder/initramfs ]]; then
  cd "$folder/root"
  cp /bin/busybox busybox
  cp "$init" init
  find . | busybox cpio -o -H newc >../initramfs.new 2>/dev/null
  mv ../initramfs.new ../initramfs
fi
