#include "translate/streams.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <optional>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/progress_bar.hpp"
#include "data/sentence_reader.hpp"
#include "io/lines.hpp"
#include "io/output_file.hpp"
#include "text/clean.hpp"
#include "translate/line_warnings.hpp"

namespace heed {
namespace {

/// Counts what a window of lines holds. A larger window makes batches of more even length, and output come later.
class WindowRoom {
 public:
  explicit WindowRoom(int threads) : lines_(lines_a_thread * threads), bytes_(bytes_a_line * lines_) {}

  void take(size_t bytes) {
    --lines_;
    bytes_ -= static_cast<int64_t>(bytes);
  }
  bool full() const { return lines_ <= 0 || bytes_ <= 0; }

 private:
  static constexpr int64_t lines_a_thread = 2048;
  static constexpr int64_t bytes_a_line = 512;
  int64_t lines_;
  int64_t bytes_;
};

/// Draws the bar for a file that is worked through in windows.
class FileProgress {
 public:
  FileProgress(const SentenceReader& reader, bool wanted) : reader_(reader), bar_(wanted) {}

  /// The callback covers the lines read since the last call.
  ProgressCallback for_window() {
    if (!bar_.visible()) return {};
    before_ = after_;
    after_ = {static_cast<double>(reader_.line_number()), reader_.progress()};
    return [this](double share) { show(share); };
  }
  void erase() { bar_.erase(); }

 private:
  struct Place {
    double lines = 0;
    std::optional<double> share;
  };

  void show(double of_window) {
    if (!bar_.due()) return;
    const double lines = std::lerp(before_.lines, after_.lines, of_window);
    std::string text = fmt::format("{:.0f} lines, {:.0f} a second", lines, lines / clock_.seconds());
    std::optional<double> share;
    if (after_.share > 0) {
      share = std::lerp(before_.share.value_or(0), *after_.share, of_window);
      text += fmt::format(", {} left", format_duration(clock_.seconds() * (1 - *share) / *share));
    }
    bar_.draw(share, text);
  }

  const SentenceReader& reader_;
  ProgressBar bar_;
  Stopwatch clock_;
  Place before_;
  Place after_;
};

template <typename Reader>
int64_t count_lines(Reader& reader) {
  for (std::string line; reader.next(line);) {
  }
  return reader.line_number();
}

/// Reads the next line of two aligned files. Returns false once both have ended, or one has only blank lines left.
template <typename Reader>
bool next_of_both(SentenceReader& left, std::string& left_line, Reader& right, std::string& right_line) {
  const bool has_left = left.next(left_line);
  if (has_left == right.next(right_line)) return has_left;
  std::string& surplus = has_left ? left_line : right_line;
  while (is_blank(surplus)) {
    if (!(has_left ? left.next(surplus) : right.next(surplus))) return false;
  }
  const int64_t left_count = count_lines(left);
  refuse("{} has {} lines but {} has {}; they must match line for line", left.name(), left_count, right.name(),
         count_lines(right));
}

class SourceReader {
 public:
  explicit SourceReader(const TranslateFiles& files)
      : prefix_(files.prefix), input_(files.input, files.encoding, TextRole::source) {
    if (!files.prefix_file.empty()) prefixes_.emplace(files.prefix_file, files.encoding);
  }

  const SentenceReader& input() const { return input_; }

  /// Waits for one line, and adds those that are already there. Returns no lines at the end.
  std::vector<SourceLine> next_window(int threads) {
    std::vector<SourceLine> lines;
    for (WindowRoom room(threads); !ended_ && !room.full() && (lines.empty() || input_.ready());) {
      SourceLine line{.prefix = prefix_};
      ended_ = !(prefixes_ ? next_of_both(input_, line.text, *prefixes_, line.prefix) : input_.next(line.text));
      if (ended_) break;
      line.number = input_.line_number();
      room.take(line.text.size() + line.prefix.size());
      lines.push_back(std::move(line));
    }
    return lines;
  }

 private:
  std::string prefix_;
  SentenceReader input_;
  std::optional<LineReader> prefixes_;
  bool ended_ = false;
};

}  // namespace

void translate_file(const TextTranslator& translator, const DecodeOptions& options, const TranslateFiles& files) {
  translator.check(options);
  const bool interactive = files.input == "-" && is_terminal(StandardStream::input);
  if (interactive) translator.check(Languages());
  if (interactive) std::fputs("Type a sentence and press Enter. Ctrl-D ends.\n> ", stderr);
  SourceReader reader(files);
  OutputFile output(files.output, std::array{files.input, files.prefix_file});
  LineWarnings warnings(reader.input().name());
  FileProgress progress(reader.input(), !interactive);

  for (std::vector<SourceLine> lines; !(lines = reader.next_window(translator.threads())).empty();) {
    const std::vector<TranslatedLine> results = translator.translate(lines, options, progress.for_window());
    std::string text;
    for (size_t index = 0; index < lines.size(); ++index) {
      warnings.add(lines[index].number, results[index]);
      text += format_translation(results[index], lines[index].number, files.format, options);
    }
    progress.erase();
    output.write(text);
    if (interactive) std::fputs("> ", stderr);
  }
  if (interactive) std::fputs("\n", stderr);
  warnings.finish();
  output.finish();
}

void score_files(const TextTranslator& translator, const ScoreFiles& files) {
  SentenceReader sources(files.source, files.encoding, TextRole::source);
  SentenceReader targets(files.target, files.encoding, TextRole::reference);
  SentenceReader::match(std::array{&sources, &targets});
  OutputFile output(files.output, std::array{files.source, files.target});
  LineWarnings warnings(sources.name());
  FileProgress progress(sources, true);

  for (bool more = true; more;) {
    std::vector<TextPair> pairs;
    WindowRoom room(translator.threads());
    for (TextPair pair; !room.full() && (more = next_of_both(sources, pair.source, targets, pair.target));) {
      pair.line = sources.line_number();
      room.take(pair.source.size() + pair.target.size());
      pairs.push_back(pair);
    }
    const std::vector<ScoredPair> results = translator.score(pairs, progress.for_window());
    std::string text;
    for (size_t index = 0; index < pairs.size(); ++index) {
      warnings.add(pairs[index].line, results[index].warning);
      text +=
          format_score(results[index], files.format, translator.config().decoding.length_penalty, files.token_scores);
    }
    progress.erase();
    output.write(text);
  }
  warnings.finish();
  output.finish();
}

}  // namespace heed
