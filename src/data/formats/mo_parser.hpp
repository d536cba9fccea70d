#pragma once

#include <functional>
#include <string>

#include "data/formats/po_parser.hpp"

namespace heed {

/// Passes the entries of a compiled gettext catalogue to `take`, as parse_po would for its source. An entry's `line` is
/// its number. Unless `encoding` names one, the strings have the encoding that the header declares.
void parse_mo(TextStream& stream, const std::string& encoding, const std::function<void(PoEntry&)>& take);

}  // namespace heed
