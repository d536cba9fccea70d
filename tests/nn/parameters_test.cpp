#include "nn/parameters.hpp"

#include <cmath>

#include "nn/positions.hpp"
#include "support/devices.hpp"

namespace heed::testing {
namespace {

TEST(Initialise, DrawsFromTheSeedAndTheNameAlone) {
  const auto last_of = [](std::initializer_list<const char*> names, uint64_t seed) {
    ParameterTable table;
    for (const char* name : names) table.add(name, 99, 101, ParameterKind::matrix, {1, 0.5F});
    const auto backend = make_backend();
    const DeviceBuffer flat(*backend, table.flat_size());
    initialise(table, seed, flat);
    return Matrix(table.entries().back().within(flat)).reshaped(99 * 101);
  };
  const Matrix drawn = last_of({"a"}, 1);
  EXPECT_NEAR(drawn.sum() / drawn.cols, 1, 0.02);
  EXPECT_NEAR((drawn - 1).norm() / std::sqrt(drawn.cols), 0.5, 0.01);
  EXPECT_TRUE(close(last_of({"b", "a"}, 1), drawn, 0));
  EXPECT_FALSE(close(last_of({"b"}, 1), drawn));
  EXPECT_FALSE(close(last_of({"a"}, 2), drawn));
}

TEST(Sinusoids, StayExactAtAnyLength) {
  for (const int first : {0, 1'000'000}) {
    const Matrix expected(5000, 6, [&](int p, int j) {
      const double angle = (first + p) / std::pow(10000, 2.0 * (j % 3) / 6);
      return j < 3 ? std::sin(angle) : std::cos(angle);
    });
    EXPECT_TRUE(close(Matrix(sinusoidal_positions(first, 5000, 6)).reshaped(6), expected, 1e-7));
  }
}

}  // namespace
}  // namespace heed::testing
