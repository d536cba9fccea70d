#include "io/lines.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/text_stream.hpp"
#include "text/unicode.hpp"

namespace heed {

LineReader::LineReader(const Path& path, const std::string& encoding)
    : LineReader(std::make_unique<TextStream>(path, encoding)) {}

LineReader::LineReader(std::unique_ptr<TextStream> stream) : stream_(std::move(stream)) {}

LineReader::~LineReader() = default;

const std::string& LineReader::name() const { return stream_->name(); }

bool LineReader::next(std::string& line) {
  while (!find_line_end() && !ended_) read_more();
  std::string_view found = std::string_view(text_).substr(begin_, searched_ - begin_);
  // Where CR ends lines, a CRLF leaves its LF behind. Joining files leaves byte-order marks inside.
  if (found.starts_with('\n')) found.remove_prefix(1);
  if (found.starts_with(byte_order_mark)) found.remove_prefix(byte_order_mark.size());
  if (found.empty() && searched_ == text_.size()) return false;
  while (found.ends_with('\r')) found.remove_suffix(1);
  line = found;

  searched_ = std::min(searched_ + 1, text_.size());
  bytes_given_ += static_cast<int64_t>(searched_ - begin_);
  begin_ = searched_;
  ++line_number_;
  return true;
}

bool LineReader::ready() {
  while (!find_line_end() && !ended_ && !stream_->failing()) {
    if (!stream_->ready()) return false;
    read_more();
  }
  return true;
}

std::optional<double> LineReader::progress() const {
  const std::optional<double> decoded = stream_->progress();
  if (!decoded || bytes_given_ == 0) return decoded ? std::optional(0.0) : std::nullopt;
  const auto given = static_cast<double>(bytes_given_);
  return *decoded * given / (given + static_cast<double>(text_.size() - begin_));
}

// Leaves searched_ at the line's end, or at the end of the text so far.
bool LineReader::find_line_end() {
  if (line_end_ == 0) choose_line_end();
  if (line_end_ == 0) return false;
  searched_ = std::min(text_.find(line_end_, searched_), text_.size());
  return searched_ < text_.size();
}

// CR ends lines where there is no LF, or hardly any: old spreadsheets keep LF for breaks inside a cell.
void LineReader::choose_line_end() {
  constexpr size_t enough_to_judge = size_t{1} << 20U;
  constexpr int overwhelming = 16;
  if (!ended_ && text_.size() < enough_to_judge && text_.find('\n') == std::string::npos) return;
  const auto line_feeds = std::ranges::count(text_, '\n');
  const auto returns = std::ranges::count(text_, '\r');
  const bool only_returns = ended_ && line_feeds == 0;
  line_end_ = only_returns || returns > overwhelming * std::max<int64_t>(line_feeds, 1) ? '\r' : '\n';
}

void LineReader::read_more() {
  text_.erase(0, begin_);
  searched_ -= begin_;
  begin_ = 0;
  if (text_.size() > longest_line) {
    refuse("{}, line {}: over {} MiB long; give one sentence a line", name(), line_number_ + 1, longest_line >> 20U);
  }
  ended_ = !stream_->read(text_);
}

std::vector<std::string> read_lines(const Path& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  std::vector<std::string> lines;
  for (std::string line; reader.next(line);) lines.push_back(line);
  return lines;
}

std::string read_text(const Path& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  std::string text;
  for (std::string line; reader.next(line);) {
    text.append(line).push_back('\n');
    if (text.size() > longest_line)
      refuse("{} is over {} MiB: is it the right file?", reader.name(), longest_line >> 20U);
  }
  return text;
}

}  // namespace heed
