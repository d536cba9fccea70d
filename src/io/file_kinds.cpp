#include "io/file_kinds.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using namespace std::string_view_literals;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view bytes_from(std::string_view head, size_t offset) { return head.substr(std::min(offset, head.size())); }

// The signature is all letters, so the top of the first block's pointer must rule out text. An empty file has no block.
bool is_bzip2(std::string_view head) {
  const std::string_view block = bytes_from(head, 4);
  const bool has_block = block.starts_with("1AY&SY") && (block.size() < 11 || static_cast<uint8_t>(block[10]) < 8);
  return head.starts_with("BZh") && (has_block || block.starts_with("\x17rE8P\x90"));
}

// The parallel compressor starts with a frame that is to be skipped.
bool is_zstd(std::string_view head) { return head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("P*M\x18"); }

// The oldest kind of tar has no signature, but it too follows the name with a mode in octal.
bool is_tar(std::string_view head) {
  const std::string_view mode = bytes_from(head, 100).substr(0, 8);
  return bytes_from(head, 257).starts_with("ustar\0"sv) || bytes_from(head, 257).starts_with("ustar  \0"sv) ||
         (mode.size() == 8 && mode.find_first_not_of("01234567 ") == 7 && mode[7] == '\0');
}

bool is_office_document(std::string_view head) {
  const std::string_view first_member = bytes_from(head, 30);
  const auto parts = {"[Content_Types].xml"sv, "_rels/"sv,        "docProps/"sv, "customXml/"sv, "xl/"sv,
                      "word/_rels"sv,          "word/document"sv, "mimetype"sv};
  return head.starts_with("PK\3\4") &&
         std::ranges::any_of(parts, [&](std::string_view part) { return first_member.starts_with(part); });
}

[[noreturn]] void refuse_columnar(const std::string& name, std::string_view kind, std::string_view table) {
  // Shards are converted together. Inside single quotes, the shell needs only a quote to be escaped.
  const Path path = name;
  std::string files = "'";
  for (const char byte : path.has_extension() ? (path.parent_path() / "").string() : name) {
    files += byte == '\'' ? "'\\''" : std::string(1, byte);
  }
  files += path.has_extension() ? "'*" + path.extension().string() : "'";
  refuse(
      "{} is {} file, which heed cannot read. Unpack any archive around it, and `pip install pandas pyarrow`. Then "
      "this line writes a .jsonl file beside each, which is read in its place:\n"
      "python3 -c \"import os, sys, pandas, pyarrow; [{}.to_json(os.path.splitext(f)[0] + '.jsonl', orient='records', "
      "lines=True, force_ascii=False) for f in sys.argv[1:]]\" {}",
      name, kind, table, files);
}

}  // namespace

std::optional<Packing> packing_of(std::string_view head, bool is_whole_file) {
  if (head.starts_with("\x1F\x8B")) return Packing::gzip;
  if (head.starts_with("\xFD"
                       "7zXZ"))
    return Packing::xz;
  if (is_zstd(head)) return Packing::zstd;
  constexpr size_t tar_header = 512;
  const bool is_zip = head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
  const bool has_line = !is_zip && head.find('\n') != std::string_view::npos;
  if (!is_whole_file && !has_line && head.size() < tar_header) return std::nullopt;
  if (is_zip) return is_office_document(head) ? Packing::none : Packing::zip;
  if (is_bzip2(head)) return Packing::bzip2;
  return is_tar(head) ? Packing::tar : Packing::none;
}

void refuse_if_not_text(std::string_view head, const std::string& name) {
  if (is_office_document(head)) {
    refuse(
        "{} is an office document, and text is needed here; save it as text. A corpus's `file` may be an .xlsx "
        "workbook, under that ending",
        name);
  }
  if (head.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("{} is an old office document, such as .xls, or has a password; save it as .xlsx, CSV or text, with none",
           name);
  }
  if (head.starts_with("%PDF-1.") || head.starts_with("%PDF-2."))
    refuse("{} is a PDF file, which heed does not read; save its text as .docx or .txt", name);
  if (head.starts_with("7z\xBC\xAF") || head.starts_with("Rar!\x1A") || head.starts_with("\x04\x22\x4D\x18") ||
      head.starts_with("\x1F\x9D")) {
    refuse("{} is a kind of archive that heed does not read; unpack it first", name);
  }
  if (head.starts_with("PAR1\x15")) refuse_columnar(name, "a Parquet", "pandas.read_parquet(f)");
  if (head.starts_with("ARROW1\0"sv)) refuse_columnar(name, "an Arrow", "pandas.read_feather(f)");
  if (head.starts_with("\xFF\xFF\xFF\xFF"))
    refuse_columnar(name, "an Arrow", "pyarrow.ipc.open_stream(f).read_pandas()");
  if (head.starts_with("version https://git-lfs.github.com/spec/v1\noid ")) {
    refuse("{} is only a pointer to a file in Git LFS; run `git lfs pull` in its repository", name);
  }
}

Path without_compression_ending(Path path) {
  const std::string ending = ascii_lowercase(path.extension().string());
  return is_one_of(ending, {".gz", ".bz2", ".xz", ".zst", ".zstd"}) ? path.replace_extension() : path;
}

bool is_archive_name(const Path& path) {
  const std::string ending = ascii_lowercase(without_compression_ending(path).extension().string());
  return is_one_of(ending, {".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"});
}

bool is_hidden(const Path& name) {
  return std::ranges::any_of(name,
                             [](const Path& part) { return part.native().starts_with('.') || part == "__MACOSX"; });
}

bool is_paperwork(const Path& name) {
  const Path file = ascii_lowercase(without_compression_ending(name.filename()).string());
  const std::string stem = file.stem().string();
  const std::string ending = file.extension().string();
  // Office programs keep "~$NAME" beside an open file, and editors leave "NAME~" behind.
  if (is_hidden(name) || stem.starts_with("~$") || file.native().ends_with('~')) return true;
  if (is_one_of(ending, {".md", ".rst", ".pdf", ".py", ".sh", ".yaml", ".yml", ".md5", ".sha256", ".bak", ".orig",
                         ".partial", ".lock", ".log"}) ||
      is_one_of(stem, {"readme", "copying", "citation"}) || is_one_of(file.native(), {"thumbs.db", "desktop.ini"})) {
    return true;
  }
  if (ending == ".json") {
    return is_one_of(stem, {"dataset_info", "dataset_infos", "dataset_dict", "state", "metadata", "manifest", "info",
                            "config", "heed"});
  }
  return is_one_of(ending, {"", ".txt", ".html"}) &&
         (stem.starts_with("readme") || stem.starts_with("licen") ||
          is_one_of(stem, {"_about", "about", "authors", "changelog", "changes", "checksums", "copyright", "credits",
                           "info", "manifest", "md5sums", "notes", "notice", "requirements", "sha256sums", "version"}));
}

std::string some_names(std::span<const Path> names) {
  constexpr size_t most_names = 16;
  std::string list;
  for (const Path& name : names.first(std::min(names.size(), most_names))) {
    list += (list.empty() ? "" : ", ") + name.string();
  }
  if (names.size() > most_names) list += fmt::format(" and {} more", names.size() - most_names);
  return names.empty() ? "no file" : list;
}

}  // namespace heed
