#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/table.hpp"
#include "data/formats/workbook.hpp"
#include "io/file_kinds.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

using Sheet = Workbook::Sheet;

// A cover sheet or a sheet of notes has its text in one column.
bool has_table(const Workbook& workbook, const Sheet& sheet) {
  bool found = false;
  workbook.read_rows(sheet, [&](const NumberedRow& row) {
    found = found || std::ssize(row.cells) - std::ranges::count_if(row.cells, is_blank) >= 2;
  });
  return found;
}

Sheet choose_sheet(const Workbook& workbook, const std::string& wanted, const std::string& name) {
  std::vector<Sheet> sheets = workbook.sheets();
  const auto listed = [&] {
    Row names;
    for (const Sheet& sheet : sheets) names.push_back(sheet.name);
    return quoted_list(names);
  };
  if (!wanted.empty()) {
    const auto found = std::ranges::find(sheets, wanted, &Sheet::name);
    if (found == sheets.end()) refuse("{}: there is no such sheet. The sheets are {}", name, listed());
    return *found;
  }
  std::erase_if(sheets, [](const Sheet& sheet) { return sheet.hidden; });
  if (sheets.size() > 1) std::erase_if(sheets, [&](const Sheet& sheet) { return !has_table(workbook, sheet); });
  if (sheets.empty()) refuse("{} shows no sheet with two columns of text", name);
  if (sheets.size() > 1) {
    refuse("{0} has several sheets with tables: {1}. Name one, as in {0}/{2}, or list each in that way", name, listed(),
           sheets[0].name);
  }
  return sheets[0];
}

}  // namespace

// Every other zip file has been opened by the stream.
bool looks_like_xlsx(std::string_view head) { return head.starts_with("PK\3\4"); }

void read_xlsx(PairFile file, const PairSink& sink) {
  constexpr size_t largest_file = size_t{512} << 20U;
  const std::string& name = file.stream->name();
  std::string bytes;
  while (file.stream->read_bytes(bytes)) {
    if (bytes.size() > largest_file) refuse("{} is over {} MiB; save it as CSV", name, largest_file >> 20U);
  }
  if (!looks_like_xlsx(bytes)) {
    refuse_if_not_text(bytes, name);
    refuse("{} is not an .xlsx workbook. If it is text, give it the right ending, or set its format", name);
  }
  const Workbook workbook(bytes, name);
  const Sheet sheet = choose_sheet(workbook, file.stream->part().string(), name);
  if (file.notices && workbook.sheets().size() > 1) log::info("{}: reading the sheet \"{}\"", name, sheet.name);
  TablePairs pairs(file, name, sink);
  workbook.read_rows(sheet, [&](NumberedRow row) { pairs.add(std::move(row)); });
  pairs.finish();
}

}  // namespace heed
