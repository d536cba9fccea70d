#include "translate/line_warnings.hpp"

#include "base/log.hpp"

namespace heed {

void LineWarnings::add(int64_t line, const std::string& warning) {
  if (warning.empty()) return;
  constexpr int shown_of_a_kind = 10;
  std::string kind = warning;
  std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
  if (++counts_[kind] <= shown_of_a_kind) {
    log::warn("{}, line {}: {}", file_, line, warning);
  } else {
    ++held_back_;
  }
}

void LineWarnings::finish() const {
  if (held_back_ > 0) log::warn("{}: {} more lines had such warnings", file_, held_back_);
}

}  // namespace heed
