#!/bin/bash
# Arrays, expansions, and every way in which a shell forks.
# shellcheck disable=SC2030,SC2031 # A subshell changes a variable on purpose.
set -euo pipefail

declare -A counts
seed=1
for ((i = 0; i < 2500; i++)); do
  seed=$(((seed * 1103515245 + 12345) % 2147483648))
  printf -v word 'w%x' $((seed / 65536 % 400))
  counts[${word^^}]+="${word//w/-}$i"
done
for word in "${!counts[@]}"; do
  echo "$word ${#counts[$word]} ${counts[$word]: -12}"
done | sort

factorial() {
  if (($1 <= 1)); then echo 1; else echo $(($1 * $(factorial $(($1 - 1))))); fi
}
factorial 15

# A subshell's changes must stay its own.
for ((i = 0; i < 30; i++)); do
  (
    unset counts
    seed=$i
    echo "child $seed"
  ) >"job$i" &
done
wait
cat job{0..29}
echo "parent $seed ${#counts[@]}"

comm -12 <(seq 1 3 300 | sort) <(seq 1 5 300 | sort) | paste -sd,

coproc doubler { while read -r number; do echo $((number * 2)); done; }
for number in {1..20}; do
  echo "$number" >&"${doubler[1]}"
  read -r answer <&"${doubler[0]}"
  [[ $answer =~ ^([0-9]*)([0-9])$ ]] && echo "${BASH_REMATCH[*]}"
done

trap 'echo "caught USR1"' USR1
kill -USR1 $$
