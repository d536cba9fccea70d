#include "backend/cpu/shared_kernels.hpp"

#include <algorithm>

#include "tensor/host_view.hpp"

namespace heed {

void SharedKernels::gather(const View& table, const IndexView& indices, const View& out) {
  for (int i = 0; i < out.rows; ++i) {
    if (out.cols == 1) {
      *row_of(out, i) = indices[i] < 0 ? 0 : *row_of(table, indices[i]);
    } else if (indices[i] < 0) {
      std::fill_n(row_of(out, i), out.cols, 0.0F);
    } else {
      std::copy_n(row_of(table, indices[i]), out.cols, row_of(out, i));
    }
  }
}

void SharedKernels::scatter(const View& rows, const IndexView& indices, const View& table) {
  for (int i = 0; i < rows.rows; ++i) std::copy_n(row_of(rows, i), rows.cols, row_of(table, indices[i]));
}

float* SharedKernels::temporary(size_t floats, Use use) {
  std::vector<Line>& memory = use == Use::kernel ? kernel_memory_ : quantised_memory_;
  const size_t lines = floats / std::size(Line{}.values) + 1;
  if (memory.size() < lines) memory.resize(lines);
  return reinterpret_cast<float*>(memory.data());
}

}  // namespace heed
