#include "support/harness.h"

std::vector<Case> Cases() {
  return {
      {"fork_second_libc dlmopen", kLikeGlibc},
      {"fork_second_libc static_dlopen", kLikeGlibc},
  };
}
