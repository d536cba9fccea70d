#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "text/unicode.hpp"

// These check what a program gives, which no option parser or file reader has seen.
namespace heed::v1 {

inline int threads_for(int wanted) {
  if (wanted < 0 || wanted > 1024) refuse("threads must be from 1 to 1024, or 0 for every core, not {}", wanted);
  return wanted == 0 ? available_cores() : wanted;
}

inline void check_utf8(const std::vector<std::string>& lines, const char* name) {
  for (size_t index = 0; index < lines.size(); ++index) {
    if (valid_utf8_prefix(lines[index]) < lines[index].size())
      refuse("{}[{}] is not UTF-8; convert it first", name, index);
  }
}

}  // namespace heed::v1
