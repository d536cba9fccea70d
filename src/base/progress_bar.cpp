#include "base/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/os/process.hpp"

namespace heed {
namespace {

constexpr const char* erase_line = "\r\033[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return is_terminal(StandardStream::error) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

std::string format_duration(double seconds) {
  const long whole = std::lround(std::max(seconds, 0.0));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

ProgressBar::ProgressBar(bool wanted) : visible_(wanted && can_redraw()) {}

ProgressBar::~ProgressBar() { erase(); }

bool ProgressBar::due() const { return visible_ && since_drawn_.seconds() > 0.2; }

void ProgressBar::draw(std::optional<double> share, std::string_view text) {
  const size_t width = terminal_width() - 1;
  std::string line(text);
  if (share) {
    const double done = std::clamp(*share, 0.0, 1.0);
    constexpr size_t frame = 9;
    const size_t cells = std::clamp<size_t>(width - std::min(width, text.size() + frame), 5, 30);
    line = fmt::format("[{:-<{}}] {:3.0f}%  {}", std::string(std::lround(done * cells), '#'), cells, done * 100, text);
  }
  std::fputs((erase_line + line.substr(0, width)).c_str(), stderr);
  drawn_ = true;
  since_drawn_ = {};
}

void ProgressBar::erase() {
  if (drawn_) std::fputs(erase_line, stderr);
  drawn_ = false;
}

}  // namespace heed
