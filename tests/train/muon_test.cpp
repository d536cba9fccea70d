#include "train/optim/muon.hpp"

#include "support/devices.hpp"

namespace heed::testing {
namespace {

Matrix five_newton_schulz_steps(Matrix x) {
  x = x / x.norm();
  for (int step = 0; step < 5; ++step) {
    const Matrix gram = matmul(x, x.t());
    x = 3.4445 * x + matmul(-4.775 * gram + 2.0315 * matmul(gram, gram), x);
  }
  return x;
}

Matrix orthogonalised_by_engine(const Matrix& x) {
  Workspace workspace(make_backend());
  const Tensor tensor = workspace.tensor(x.rows, x.cols);
  x.write_to(tensor);
  return orthogonalised(workspace, tensor);
}

TEST(Muon, OrthogonalisesAsThePlainStepsDo) {
  Random random(1);
  for (const auto& [rows, cols] : {std::pair(1, 1), {1, 9}, {33, 33}, {20, 31}, {31, 20}, {21, 130}, {130, 21}}) {
    // Real gradients have a few strong directions and many faint ones.
    const Matrix full = random_matrix(random, rows, cols);
    const Matrix strong = matmul(random_matrix(random, rows, 2), random_matrix(random, 2, cols));
    for (const Matrix& x : {full, 1e-6 * full, strong, strong + 0.01 * full}) {
      const Matrix expected = five_newton_schulz_steps(x);
      EXPECT_LT((orthogonalised_by_engine(x) - expected).norm(), 0.01 * expected.norm()) << rows << " x " << cols;
    }
    EXPECT_TRUE(close(orthogonalised_by_engine(full), five_newton_schulz_steps(full), 1e-4));
    EXPECT_TRUE(close(orthogonalised_by_engine(0 * full), 0 * full, 0));
  }
}

}  // namespace
}  // namespace heed::testing
