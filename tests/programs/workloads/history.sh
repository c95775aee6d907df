#!/bin/bash
# Makes a git history with fixed hashes, then merges, rebases, packs, clones and searches it.
set -euo pipefail

export GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=test
export GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
export GIT_{AUTHOR,COMMITTER}_DATE='2020-01-01T00:00:00Z'

git init --quiet --initial-branch=main origin
cd origin
cp -r /usr/src/googletest/googletest/{include,src} .
git add .
git commit --quiet --message import

edit() {
  sed -i "s/\b$2\b/$2_renamed/" "$1"/*.cc
  git commit --quiet --all --message "rename $2"
}
for word in result message value name; do edit src "$word"; done
git checkout --quiet -b topic main~3
git mv include headers
git commit --quiet --message 'move the headers'
git rebase --quiet main
git checkout --quiet main
edit src stream
git merge --quiet --no-edit topic

git -c pack.threads=4 gc --quiet --aggressive
git clone --quiet --no-local . ../clone
cd ../clone
git fsck --strict --no-progress
git log --graph --stat --find-renames --format='%H %T %s'
git log --patch --word-diff | sha256sum
git blame src/gtest.cc | sha256sum
git grep --threads=4 --count --extended-regexp '[a-z]+_renamed'
git archive --format=tar.gz HEAD | sha256sum
