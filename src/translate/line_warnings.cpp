#include "translate/line_warnings.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"

namespace heed {

void LineWarnings::add(int64_t line, const std::string& warning) {
  if (warning.empty()) return;
  constexpr int shown_of_a_kind = 10;
  lines_ += std::exchange(last_line_, line) == line ? 0 : 1;
  std::string kind = warning.substr(0, warning.find('"'));
  std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
  if (++counts_[kind] <= shown_of_a_kind) {
    log::warn("{}, {} {}: {}", file_, unit_, line, warning);
  } else {
    ++held_back_;
  }
}

void LineWarnings::add(int64_t line, const TranslatedLine& translation) {
  for (const std::string& warning : translation.warnings) add(line, warning);
  from_memory_ += std::ranges::any_of(translation.matches, &MemoryMatch::is_exact) ? 1 : 0;
}

void LineWarnings::finish() const {
  if (from_memory_ > 0) log::info("{}: {}s with text from the memory: {}", file_, unit_, from_memory_);
  if (held_back_ > 0)
    log::warn("{}: {} more {}s had such warnings; for plain lines, --format jsonl shows them all", file_, held_back_,
              unit_);
  if (lines_ > 0) log::warn("{}: {} {}{} a look", file_, lines_, unit_, lines_ == 1 ? " needs" : "s need");
}

}  // namespace heed
