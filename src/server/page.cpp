#include "server/page.hpp"

#include <fmt/core.h>

#include "report/markup.hpp"

namespace heed {
namespace {

constexpr std::string_view form_source =
#include "embedded/page.html.inc"
    ;

constexpr std::string_view script_source =
#include "embedded/page.js.inc"
    ;

}  // namespace

std::string translation_page(bool needs_key) {
  return html_page("heed", fmt::format("{}{}<script>\n{}startPage({});\n</script>\n", form_source, explorer_script(),
                                       script_source, needs_key));
}

}  // namespace heed
