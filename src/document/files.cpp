#include "document/files.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "checkpoint/model_files.hpp"
#include "io/byte_source.hpp"
#include "io/encodings.hpp"
#include "io/file_kinds.hpp"
#include "io/output_file.hpp"
#include "translate/line_warnings.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

class DocumentProgress {
 public:
  /// The callback covers the part of the work from `before` to `after`.
  ProgressCallback for_part(double before, double after, std::string label) {
    return [this, before, after, label = std::move(label)](double of_part) {
      const double share = before + (after - before) * of_part;
      if (!bar_.due() || share <= 0) return;
      bar_.draw(share, fmt::format("{}{} left", label, format_duration(clock_.seconds() * (1 - share) / share)));
    };
  }
  void erase() { bar_.erase(); }

 private:
  ProgressBar bar_;
  Stopwatch clock_;
};

void translate_one(const TextTranslator& translator, const DecodeOptions& options, const DocumentFiles& files,
                   DocumentProgress& progress, const ProgressCallback& on_progress) {
  const std::string name = files.input == "-" ? "standard input" : files.input.string();
  Document document(read_document(files.input), *files.format, {name, translator.languages(), files.encoding});
  OutputFile output(files.output, std::array{files.input});
  const std::string result = translated(document, translator, options, {}, on_progress);
  const std::vector<Passage*> passages = document.passages();
  progress.erase();
  if (passages.empty()) log::warn("{} has nothing to translate", name);
  LineWarnings warnings(name, files.format->is_text ? "line" : "paragraph");
  for (const Passage* passage : passages) warnings.add(passage->line, {{}, passage->warnings, passage->matches});
  warnings.finish();
  output.write(result);
  output.finish();
}

bool is_within(const Path& inner, const Path& outer) {
  const Path way = fs::weakly_canonical(inner).lexically_relative(fs::weakly_canonical(outer));
  return !way.empty() && *way.begin() != "..";
}

/// Lists the files by their paths within the folder, without hidden ones and Word's lock files.
std::vector<Path> files_within(const Path& folder, const Path& output) {
  std::vector<Path> names;
  std::error_code absent;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const Path name = entry->path().filename();
    if (is_hidden(name) || name.string().starts_with("~$") || fs::equivalent(entry->path(), output, absent)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(absent)) {
      names.push_back(entry->path().lexically_relative(folder));
    } else if (entry->is_symlink()) {
      log::warn("{} was left out, because it is a link to a folder or to nothing", entry->path().string());
    }
  }
  std::ranges::sort(names);
  return names;
}

bool is_binary(const Path& path) {
  const std::unique_ptr<ByteSource> source = file_source(path);
  source->look_further();
  return source->head().find('\0') != std::string_view::npos && evident_encoding(source->head()).empty();
}

/// Returns null for a file that is only copied.
const DocumentFormat* format_in_folder(const Path& path, const DocumentFormat* given, const std::string& source) {
  constexpr std::array for_programs{"CMakeLists.txt", "composer.json",    "manifest.json", "package-lock.json",
                                    "package.json",   "requirements.txt", "robots.txt",    "tsconfig.json"};
  if (std::ranges::count(for_programs, path.filename().string()) > 0) return nullptr;
  const DocumentFormat* lines = document_formats().data();
  const DocumentFormat* named = format_of_file(path);
  const std::string ending = without_compression_ending(path).extension().string();
  if (named == nullptr && !ending.empty() && is_same_language(ending.substr(1), source)) named = lines;
  if (given == nullptr || (named != nullptr && named != lines)) return named;
  return named != nullptr || !is_binary(path) ? given : nullptr;
}

void copy_whole(const Path& from, const Path& to) {
  const std::unique_ptr<ByteSource> source = file_source(from);
  AtomicFile copy(to);
  for (std::string bytes; source->read(bytes); bytes.clear()) copy.write(bytes);
  copy.commit();
}

}  // namespace

std::string translated(Document& document, const TextTranslator& translator, DecodeOptions options,
                       const Languages& asked, const ProgressCallback& on_progress) {
  options.n_best = 1;
  options.near_matches = document.format().name == "xliff";
  const auto translate = [&](std::vector<SourceLine> lines, const ProgressCallback& show) {
    for (SourceLine& line : lines) line.languages = asked;
    return translator.translate(lines, options, show);
  };
  translate_passages(document.passages(), translate, on_progress);
  return document.put_back();
}

std::string read_document(const Path& path) {
  const std::unique_ptr<ByteSource> source = file_source(path);
  std::string bytes;
  while (std::cmp_less_equal(source->size().value_or(0), largest_file) && bytes.size() <= largest_file) {
    if (!source->read(bytes)) return bytes;
  }
  refuse("{} is over {} MiB, which is the limit for a document; split it", source->name(), largest_file >> 20U);
}

void translate_document(const TextTranslator& translator, const DecodeOptions& options, const DocumentFiles& files) {
  translator.check(options);
  const DocumentFormat* named = format_of_file(files.output);
  if (named != nullptr && named->is_text != files.format->is_text)
    refuse("the translation is {} as the input is, so {} is the wrong name for it", files.format->name,
           files.output.string());
  DocumentProgress progress;
  translate_one(translator, options, files, progress, progress.for_part(0, 1, ""));
}

void translate_folder(const TextTranslator& translator, const DecodeOptions& options, const DocumentFiles& folders) {
  translator.check(options);
  const std::string& source = translator.languages().source;
  if (folders.output == "-" || (fs::exists(folders.output) && !fs::is_directory(folders.output)))
    refuse("{} is a folder, so -o must name a folder too", folders.input.string());
  if (is_within(folders.input, folders.output))
    refuse("the output {} is or holds the input, whose files could be lost; name another folder",
           folders.output.string());
  const std::vector<Path> names = files_within(folders.input, folders.output);
  if (names.empty()) refuse("{} has no files", folders.input.string());
  std::vector<double> bytes_before{0};
  for (const Path& name : names) {
    const bool counts = folders.format != nullptr || format_in_folder(name, nullptr, source) != nullptr;
    bytes_before.push_back(bytes_before.back() + 1 +
                           (counts ? static_cast<double>(fs::file_size(folders.input / name)) : 0));
  }

  DocumentProgress progress;
  std::vector<Path> copied;
  std::vector<Path> failed;
  for (size_t index = 0; index < names.size(); ++index) {
    DocumentFiles files{folders.input / names[index], folders.output / names[index], nullptr, folders.encoding};
    try {
      files.format = format_in_folder(files.input, folders.format, source);
      refuse_model_file(files.output, std::array{translator.config().output});
      fs::create_directories(files.output.parent_path());
      if (files.format == nullptr) {
        copy_whole(files.input, files.output);
        copied.push_back(names[index]);
        continue;
      }
      translate_one(
          translator, options, files, progress,
          progress.for_part(bytes_before[index] / bytes_before.back(), bytes_before[index + 1] / bytes_before.back(),
                            fmt::format("file {} of {}, ", index + 1, names.size())));
    } catch (const InputError& error) {
      log::write(log::Level::error, error.what());
      failed.push_back(names[index]);
    }
  }
  progress.erase();
  log::info("{}: files translated: {}", folders.output.string(), names.size() - copied.size() - failed.size());
  if (!copied.empty())
    log::info("files of other kinds, copied as they are: {} ({})", copied.size(), some_names(copied));
  if (!failed.empty()) refuse("{} of {} files failed: {}", failed.size(), names.size(), some_names(failed));
}

}  // namespace heed
