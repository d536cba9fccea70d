// In this corpus format each source line is followed by its translation. Blank lines may come between pairs.

#include <utility>

#include "base/error.hpp"
#include "data/formats/formats.hpp"
#include "io/lines.hpp"
#include "text/clean.hpp"

namespace heed {

void read_interleaved(PairFile file, const PairSink& sink) {
  // The stream already deals with gzip and encodings, and LineReader with every kind of line end.
  LineReader lines(std::move(file.stream));
  for (TextPair pair; lines.next(pair.source);) {
    if (is_blank(pair.source)) continue;
    pair.line = lines.line_number();
    if (!lines.next(pair.target) || is_blank(pair.target)) {
      refuse("{}, line {}: this sentence has no translation on the next line", lines.name(), pair.line);
    }
    sink(pair);
  }
}

}  // namespace heed
