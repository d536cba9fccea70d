#include <Eigen/Core>

#include "backend/cpu/product.hpp"

namespace heed {

void run_portable(const Product& product) {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Stride = Eigen::OuterStride<>;
  using Factor = Eigen::Map<const Rows, Eigen::Unaligned, Stride>;

  const View& out = product.c;
  Eigen::Map<Rows, Eigen::Unaligned, Stride> c(out.data, out.rows, out.cols, Stride(out.stride));
  const Factor b(product.b, product.depth, out.cols, Stride(product.b_step));
  if (!product.accumulate) c.setZero();
  if (product.a_step == 1) {
    c.noalias() += Factor(product.a, out.rows, product.depth, Stride(product.a_row)) * b;
  } else {
    c.noalias() += Factor(product.a, product.depth, out.rows, Stride(product.a_step)).transpose() * b;
  }
  if (product.bias != nullptr) c.rowwise() += Eigen::Map<const Eigen::RowVectorXf>(product.bias, out.cols);
  if (product.relu) c = c.cwiseMax(0.0F);
}

}  // namespace heed
