#include "report/figure_files.hpp"

#include <re2/re2.h>

#include <memory>
#include <stdexcept>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/held_folder.hpp"
#include "base/os/shared_library.hpp"

namespace heed {
namespace {

std::string pdf_of(std::string_view svg) {
  // librsvg brings dozens of libraries, which would slow every start if it were linked. Cairo is found through it.
  static const SharedLibrary library("librsvg-2.so.2",
                                     "install librsvg 2.52 or later, as with: apt install librsvg2-2");
  const auto call = []<typename Result, typename... Arguments>(Result /*type*/, const char* name, Arguments... values) {
    return library.function<Result (*)(Arguments...)>(name)(values...);
  };
  const auto make = [&](const char* maker, const char* destroyer, auto... values) {
    const auto destroy = library.function<void (*)(void*)>(destroyer);
    return std::unique_ptr<void, void (*)(void*)>(call(static_cast<void*>(nullptr), maker, values...), destroy);
  };

  const auto figure = make("rsvg_handle_new_from_data", "g_object_unref", svg.data(), svg.size(), nullptr);
  struct {
    double x, y, width, height;
  } page{};
  if (!figure || call(0, "rsvg_handle_get_intrinsic_size_in_pixels", figure.get(), &page.width, &page.height) == 0)
    throw std::runtime_error("librsvg cannot read a figure");
  constexpr double points_a_pixel = 0.75;
  page.width *= points_a_pixel;
  page.height *= points_a_pixel;

  std::string pdf;
  const auto append = +[](void* text, const char* bytes, unsigned count) {
    static_cast<std::string*>(text)->append(bytes, count);
    return 0;
  };
  {
    const auto surface =
        make("cairo_pdf_surface_create_for_stream", "cairo_surface_destroy", append, &pdf, page.width, page.height);
    const auto pen = make("cairo_create", "cairo_destroy", surface.get());
    if (call(0, "rsvg_handle_render_document", figure.get(), pen.get(), &page, nullptr) == 0)
      throw std::runtime_error("librsvg cannot draw a figure");
  }
  return pdf;
}

}  // namespace

void save_figures(std::span<const NamedFigure> figures, const Path& folder, const std::string& ours) {
  make_folders(folder);
  const RE2 earlier("(" + ours + R"()\.(svg|pdf))");
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (RE2::FullMatch(entry.path().filename().string(), earlier)) remove_file(entry.path());
  }
  for (const NamedFigure& figure : figures) write_file(folder / (figure.name + ".svg"), figure.svg);
  try {
    for (const NamedFigure& figure : figures) write_file(folder / (figure.name + ".pdf"), pdf_of(figure.svg));
  } catch (const InputError& error) {
    log::warn("the figures are not saved as PDF: {}", error.what());
  }
}

}  // namespace heed
