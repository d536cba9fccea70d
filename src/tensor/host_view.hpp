#pragma once

#include <span>

#include "tensor/kernel_arguments.hpp"

// On a device that shares the host's memory, a buffer is the address of its first byte. These functions convert between
// the two, so only tensor/ and the back ends may use them.
namespace heed {

inline Buffer host_buffer(const void* address) { return static_cast<Buffer>(const_cast<void*>(address)); }

template <typename Element>
View host_view(Element* data, int rows, int cols, int stride) {
  return {host_buffer(data), 0, rows, cols, stride, element_type<Element>()};
}

template <typename Element>
View host_view(Element* data, int rows, int cols) {
  return host_view(data, rows, cols, cols);
}

template <typename Element = float>
Element* data_of(const View& view) {
  return reinterpret_cast<Element*>(view.buffer) + view.offset;
}

template <typename Element = float>
Element* row_of(const View& view, ptrdiff_t index) {
  return data_of<Element>(view) + index * view.stride;
}

}  // namespace heed
