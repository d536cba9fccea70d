#include "data/corpus_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/file_names.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/formats.hpp"
#include "io/file_kinds.hpp"
#include "io/file_listing.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr std::array split_keys{"data.train", "data.valid", "data.test"};

const char* key_of(Split split) { return split_keys.at(static_cast<size_t>(split)); }

std::string ending_of(const Path& name) {
  return ascii_lowercase(without_compression_ending(name).extension().string());
}

bool is_catalogue(const Path& name) {
  const CorpusFormat* format = format_by_extension(name);
  return format != nullptr && (format->name == "po" || format->name == "mo" || format->name == "xliff");
}

// Returns the listing without READMEs and the like, unless there is nothing else.
std::optional<FileListing> list_data(const Path& path) {
  std::optional<FileListing> listing = list_files(path);
  if (!listing) return listing;
  if (!std::ranges::all_of(listing->names, is_paperwork)) std::erase_if(listing->names, is_paperwork);
  if (listing->names.empty()) refuse("there is no file in {}", path.string());
  return listing;
}

// Returns what is left of each name without the start and the end that all of them share.
std::vector<std::string> varying_parts(const std::vector<Path>& names) {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (const Path& name : names) parts.push_back(without_compression_ending(name).string());
  for (int end = 0; end < 2; ++end) {
    ptrdiff_t shared = std::ssize(parts[0]);
    for (const std::string& part : parts) {
      shared = std::min(shared, std::ranges::mismatch(part, parts[0]).in1 - part.begin());
    }
    for (std::string& part : parts) std::ranges::reverse(part.erase(0, shared));
  }
  return parts;
}

// Two globs or folders pair their files by name, so that a missing file cannot shift the rest.
std::vector<CorpusConfig> aligned_files(const CorpusConfig& corpus) {
  const auto by_varying_part = [](const Path& path) {
    const FileListing listing = list_data(path).value_or(FileListing{.names = {path}});
    const std::vector<std::string> parts = varying_parts(listing.names);
    std::multimap<std::string, Path> files;
    for (size_t index = 0; index < parts.size(); ++index)
      files.emplace(parts[index], listing.root / listing.names[index]);
    return files;
  };
  const auto sources = by_varying_part(corpus.source);
  const auto targets = by_varying_part(corpus.target);
  std::vector<CorpusConfig> all;
  auto target = targets.begin();
  for (const auto& [part, source] : sources) {
    if (target == targets.end() || target->first != part) break;
    all.push_back(corpus);
    all.back().source = source;
    all.back().target = target++->second;
  }
  const bool is_whole = all.size() == std::max(sources.size(), targets.size());
  if (is_whole && (all.size() == 1 || all[0].source != all[0].target)) return all;
  const auto listed = [](const std::multimap<std::string, Path>& files) {
    std::vector<Path> names;
    for (const auto& [part, file] : files) names.push_back(file);
    return some_names(names);
  };
  refuse(
      "the files of `source` and `target` do not pair up by name. The first has {}, and the second has {}. Name the "
      "two files, or give the folder or archive that holds both sides as `file`",
      listed(sources), listed(targets));
}

struct ListedFile {
  Path name;
  FileName says;
};

/// A file of pairs, or two aligned files.
struct CorpusPart {
  ListedFile first;
  /// This is empty for a file of pairs.
  Path target;
};

/// Finds the corpus among the files of one folder, archive or glob.
class FileChooser {
 public:
  FileChooser(const CorpusConfig& corpus, FileListing listing, const Languages& languages, bool notices)
      : corpus_(&corpus), listing_(std::move(listing)), wanted_(standard_tags(languages)), notices_(notices) {}

  std::vector<CorpusConfig> choose(Split split) {
    find_parts();
    keep_languages();
    refuse_tables_of_one_language();
    if (parts_.empty()) {
      refuse(
          "the names in {} show no pairs{}. It has {}. Name a file of pairs as `file`, or two with one sentence a line "
          "and nothing else as `source` and `target`; or {} "
          "data.source_language and data.target_language",
          name(), has_languages() ? fmt::format(" from \"{}\" to \"{}\"", wanted_.source, wanted_.target) : "",
          some_names(listing_.names), has_languages() ? "check" : "set");
    }
    keep_split(split);
    std::ranges::sort(parts_, {}, [](const CorpusPart& part) { return part.first.name; });
    if (notices_ && !unused_.empty()) log::info("{}: passing over {}", name(), some_names(unused_));
    if (notices_ && !lone_.empty()) {
      log::warn("{}: passing over {}, for which no file holds the other side", name(), some_names(lone_));
    }
    std::vector<CorpusConfig> all(parts_.size(), *corpus_);
    for (size_t index = 0; index < all.size(); ++index) {
      const CorpusPart& part = parts_[index];
      all[index].file.clear();
      (part.target.empty() ? all[index].file : all[index].source) = listing_.root / part.first.name;
      if (!part.target.empty()) all[index].target = listing_.root / part.target;
    }
    return all;
  }

 private:
  using Sides = std::vector<ListedFile>;

  std::string name() const { return corpus_->file.string(); }
  bool has_languages() const { return !wanted_.source.empty() && !wanted_.target.empty(); }

  void find_parts() {
    const std::set<Path> names(listing_.names.begin(), listing_.names.end());
    std::map<std::string, Sides> by_pattern;
    std::vector<ListedFile> unmarked;
    for (const Path& file : listing_.names) {
      const ListedFile listed{file, read_file_name(file, wanted_)};
      const CorpusFormat* format = format_by_extension(file);
      const bool is_columnar = ending_of(file) == ".parquet" || ending_of(file) == ".arrow";
      const bool has_pairs =
          names.size() == 1 || !corpus_->format.empty() || is_columnar || (format != nullptr && format->name != "sgm");
      if (is_columnar && names.contains(Path(file).replace_extension(".jsonl"))) continue;
      if (has_pairs) {
        parts_.push_back({listed});
      } else if (listed.says.lacks_sentences) {
        unused_.push_back(file);
      } else {
        (listed.says.pattern.empty() ? unmarked : by_pattern[listed.says.pattern]).push_back(listed);
      }
    }
    for (const auto& [pattern, sides] : by_pattern) pair_up(sides);
    for (const ListedFile& file : unmarked) {
      // OPUS puts "Books.de-en.xml", which numbers the sentences, beside "Books.de-en.de" and "Books.de-en.en".
      const bool is_companion = by_pattern.contains(without_compression_ending(file.name).replace_extension(".*"));
      constexpr std::array text_endings{"", ".txt", ".xml", ".sgm", ".sgml"};
      if (!is_companion && (listing_.has_wildcards || std::ranges::count(text_endings, ending_of(file.name)) > 0)) {
        parts_.push_back({file});
      } else {
        unused_.push_back(file.name);
      }
    }
  }

  void pair_up(const Sides& sides) {
    const auto with_role = [&](Side side) {
      return std::ranges::find_if(
          sides, [&](const ListedFile& file) { return file.says.side == side && file.says.language.empty(); });
    };
    const ListedFile* source = best_side(sides, Side::source, wanted_.source);
    const ListedFile* target = best_side(sides, Side::target, wanted_.target);
    if (with_role(Side::source) != sides.end() && with_role(Side::target) != sides.end()) {
      source = &*with_role(Side::source);
      target = &*with_role(Side::target);
      // In the Tatoeba Challenge only the folder's name, such as "deu-eng", tells which language "train.src" has.
      const std::optional<Languages> pair = read_file_name(listing_.root / source->name, wanted_).pair;
      if (pair && direction_for(*pair, wanted_) == Direction::reversed) std::swap(source, target);
    } else if (sides.size() == 2 && !has_languages()) {
      if (source == nullptr && target == nullptr) {
        refuse("{} has {} and {}, and either could be the source; set data.source_language and data.target_language",
               name(), sides[0].name.string(), sides[1].name.string());
      }
      const ListedFile* other = &sides[source == sides.data() || target == sides.data() ? 1 : 0];
      (source == nullptr ? source : target) = other;
    }
    const bool paired = source != nullptr && target != nullptr && source != target;
    if (paired) parts_.push_back({*source, target->name});
    for (const ListedFile& file : sides) {
      const bool is_wanted_side = &file == source || &file == target || file.says.language.empty();
      if (!paired && is_wanted_side && sides.size() == 1) {
        lone_.push_back(file.name);
      } else if (!paired || (&file != source && &file != target)) {
        unused_.push_back(file.name);
      }
    }
  }

  const ListedFile* best_side(const Sides& sides, Side side, const std::string& language) const {
    const auto fit = [&](const ListedFile& file) {
      return std::pair(language_closeness(file.says.language, language), file.says.side == side);
    };
    const ListedFile& best = *std::ranges::max_element(sides, {}, fit);
    if (fit(best).first == 0) return nullptr;
    for (const ListedFile& other : sides) {
      if (fit(other) != fit(best) || &other == &best) continue;
      // "train.en" and "train.en.gz" are one text.
      if (without_compression_ending(other.name) == without_compression_ending(best.name)) continue;
      refuse("{} has {} and {}, and either could be \"{}\"; name the two sides as `source` and `target`", name(),
             best.name.string(), other.name.string(), language);
    }
    return &best;
  }

  void keep_languages() {
    const auto direction = [&](const CorpusPart& part) {
      return part.first.says.pair ? direction_for(*part.first.says.pair, wanted_) : Direction::forward;
    };
    // A catalogue's name gives its language, as in "de.po". For a table, "it" is as likely to be its subject.
    std::set<std::string> patterns;
    for (const CorpusPart& part : parts_) {
      if (is_catalogue(part.first.name) && !part.first.says.language.empty()) patterns.insert(part.first.says.pattern);
    }
    const auto is_foreign_catalogue = [&](const CorpusPart& part) {
      if (!is_catalogue(part.first.name)) return false;
      const std::string& common = part.first.says.language;
      const std::string language = common.empty() ? language_in_place_of(patterns, part.first.name) : common;
      return languages_contradict(language, wanted_.source) && languages_contradict(language, wanted_.target);
    };
    if (listing_.names.size() > 1) {
      pass_over([&](const CorpusPart& part) { return !direction(part) || is_foreign_catalogue(part); });
    }
    // IWSLT publishes the same talks as "de-en" and as "en-de".
    std::set<std::string> forward;
    const auto letters_of = [](const CorpusPart& part) {
      std::string letters = part.first.name.filename().string();
      std::ranges::sort(letters);
      return letters;
    };
    for (const CorpusPart& part : parts_) {
      if (part.first.says.pair && direction(part) == Direction::forward) forward.insert(letters_of(part));
    }
    pass_over([&](const CorpusPart& part) {
      return !listing_.has_wildcards && direction(part) == Direction::reversed && forward.contains(letters_of(part));
    });
    const CorpusPart* named = nullptr;
    for (const CorpusPart& part : parts_) {
      if (!part.first.says.pair || has_languages()) continue;
      if (named != nullptr && direction_for(*part.first.says.pair, *named->first.says.pair) != Direction::forward) {
        refuse("{} has several pairs of languages, as in {} and {}; set data.source_language and data.target_language",
               name(), named->first.name.string(), part.first.name.string());
      }
      named = &part;
    }
  }

  // Read alone, "de/strings.csv" would pair its texts with their comments.
  void refuse_tables_of_one_language() const {
    std::map<std::string, Path> sources;
    const auto is_table_in = [](const CorpusPart& part, const std::string& language) {
      return part.target.empty() && !is_catalogue(part.first.name) &&
             language_closeness(part.first.says.language, language) > 0;
    };
    for (const CorpusPart& part : parts_) {
      if (is_table_in(part, wanted_.source)) sources[part.first.says.pattern] = part.first.name;
    }
    for (const CorpusPart& part : parts_) {
      const auto source = sources.find(part.first.says.pattern);
      if (source == sources.end() || source->second == part.first.name || !is_table_in(part, wanted_.target)) continue;
      refuse(
          "{} has {} and {}, which seem to hold one language each. Join them into one table; or, if each holds pairs, "
          "list them one by one",
          name(), source->second.string(), part.first.name.string());
    }
  }

  void keep_split(Split split) {
    std::set<std::optional<Split>> present;
    for (const CorpusPart& part : parts_) present.insert(part.first.says.split);
    if (present.size() == 1) return;
    const bool takes_unnamed = split == Split::train || !present.contains(split);
    const auto is_other = [&](const CorpusPart& part) {
      return part.first.says.split ? part.first.says.split != split : !takes_unnamed;
    };
    std::vector<Path> others;
    for (const CorpusPart& part : parts_) {
      if (is_other(part)) others.push_back(part.first.name);
    }
    if (others.empty()) return;
    if (listing_.has_wildcards) {
      if (!notices_) return;
      log::warn("{} also matches {}, whose names suggest another use than {}; narrow it if so", name(),
                some_names(others), key_of(split));
      return;
    }
    if (others.size() == parts_.size()) {
      refuse("{} has nothing that is named for {}, but only {}; name the files to read", name(), key_of(split),
             some_names(others));
    }
    std::erase_if(parts_, is_other);
    if (!notices_) return;
    log::info(
        "{}: {} leaves out {}, by their names. The same path gives data.train, data.valid and data.test each its "
        "own files",
        name(), key_of(split), some_names(others));
  }

  template <typename Test>
  void pass_over(const Test& test) {
    std::erase_if(parts_, [&](const CorpusPart& part) {
      if (!test(part)) return false;
      unused_.push_back(part.first.name);
      return true;
    });
  }

  const CorpusConfig* corpus_;
  FileListing listing_;
  Languages wanted_;
  bool notices_;
  std::vector<CorpusPart> parts_;
  std::vector<Path> unused_;
  /// These seem to be one side of a corpus.
  std::vector<Path> lone_;
};

}  // namespace

std::vector<CorpusConfig> corpus_files(const CorpusConfig& corpus, Split split, const Languages& languages,
                                       bool notices) {
  if (corpus.file.empty()) return aligned_files(corpus);
  std::optional<FileListing> listing = list_data(corpus.file);
  if (!listing) return {corpus};
  return FileChooser(corpus, std::move(*listing), languages, notices).choose(split);
}

}  // namespace heed
