#!/busybox sh
# shellcheck shell=dash
# The first process of a guest. It runs the command of scripts/guest in the host's files, under an
# overlay that takes all writes, and sends the output and the exit status to two serial ports.
set -e
trap '/busybox reboot -f' EXIT

/busybox mkdir -p /bin /dev /proc /host /changes /merged /job
/busybox mount -t proc proc /proc
/busybox mount -t devtmpfs dev /dev
/busybox --install -s /bin
for driver in /drivers/*.ko; do insmod "$driver"; done

options=ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000
mount -t 9p -o "$options" host /host
mount -t 9p -o "$options" job /job
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work root /merged
mount -t proc proc /merged/proc
mount -t sysfs sys /merged/sys
mount -t devtmpfs dev /merged/dev
ln -s /proc/self/fd /dev/fd
mkdir /dev/pts /dev/shm
mount -t devpts pts /merged/dev/pts
mount -t tmpfs shm /merged/dev/shm
ip link set lo up

# Through a pipe, so that the command sees no terminal. Closing a port waits for its output.
{
  status=0
  chroot /merged /bin/bash -c "$(cat /job/command)" </dev/null 2>&1 || status=$?
  echo "$status" >/dev/ttyS2
} | {
  stty -opost <&1
  cat
} >/dev/ttyS1
