#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "autodiff/parameter.hpp"
#include "interop/foreign_folder.hpp"

namespace heed {

/// Says which foreign tensors make one of heed's parameters. docs/models.md lists the parameters' names.
struct TensorName {
  enum class Take {
    /// The tensors go one below the other: three [D, D] matrices make a [3D, D] one, and three [D] vectors a [3D] one.
    stacked,
    /// The tensors are copies of a tied table, of which a file may keep any. The first that it has is taken.
    first_present,
    /// One [1, N] matrix makes an [N] vector. If the file lacks it, the vector is zero.
    row_or_zeros,
    /// The foreign model has no such tensor, so the parameter is zero.
    zeros,
  };

  /// A `*` stands for one part of a dotted name, such as a layer's number.
  std::string parameter;
  /// Each `*` is replaced by what the parameter's matched, in the same order.
  std::vector<std::string> tensors;
  Take take = Take::stacked;
  /// The tensor has this many more rows, at its start, which are left out.
  int skipped_rows = 0;
  /// If there is one, this changes the values that were taken.
  std::function<void(std::vector<float>&)> adjust;
};

struct TensorNames {
  /// The first row that matches a parameter is used.
  std::vector<TensorName> rows;
  /// These tensors may go unused. Any other that is left over is refused, since heed would drop a part of the model.
  std::set<std::string> spare;
};

/// Serves a foreign folder's tensors as heed's parameters, one at a time and on one thread. Matrices are [out, in] on
/// both sides.
class RenamedWeights final : public WeightSource {
 public:
  /// Both must outlive this.
  RenamedWeights(const ForeignFolder& folder, const TensorNames& names) : folder_(folder), names_(names) {}

  std::span<const float> read(const ParameterInfo& parameter) override;
  /// Refuses weights that lack a tensor, have it in another shape, hold a value that is not finite, or have one more.
  void check_against(const ParameterTable& table);

 private:
  void append(const std::string& name, const Shape& shape);

  const ForeignFolder& folder_;
  const TensorNames& names_;
  std::set<std::string> used_;
  std::vector<float> values_;
};

}  // namespace heed
