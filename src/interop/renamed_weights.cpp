#include "interop/renamed_weights.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"

namespace heed {
namespace {

// Returns what each `*` of `pattern` stands for in `name`, or nothing if they do not match.
std::optional<std::vector<std::string_view>> starred_parts(std::string_view pattern, std::string_view name) {
  std::vector<std::string_view> parts;
  for (const char letter : pattern) {
    if (letter != '*' && !name.starts_with(letter)) return {};
    if (letter == '*') parts.push_back(name.substr(0, name.find('.')));
    name.remove_prefix(letter == '*' ? parts.back().size() : 1);
  }
  if (!name.empty()) return {};
  return parts;
}

std::string with_stars_replaced(std::string_view pattern, const std::vector<std::string_view>& parts) {
  std::string name;
  size_t next = 0;
  for (const char& letter : pattern) name += letter == '*' ? parts.at(next++) : std::string_view(&letter, 1);
  return name;
}

// The result has no stars.
TensorName row_for(const std::string& parameter, const TensorNames& names) {
  for (const TensorName& row : names.rows) {
    const auto parts = starred_parts(row.parameter, parameter);
    if (!parts) continue;
    TensorName filled{parameter, {}, row.take, row.skipped_rows, row.adjust};
    for (const std::string& tensor : row.tensors) filled.tensors.push_back(with_stars_replaced(tensor, *parts));
    expect(filled.tensors.empty() == (row.take == TensorName::Take::zeros),
           "each row of an importer's table names a tensor");
    return filled;
  }
  throw std::logic_error("the importer's table has no row for the parameter " + parameter);
}

}  // namespace

std::span<const float> RenamedWeights::read(const ParameterInfo& parameter) {
  const TensorName row = row_for(parameter.name, names_);
  const auto present = std::ranges::find_if(
      row.tensors, [&](const std::string& name) { return folder_.weights.tensors.contains(name); });
  const auto share_of = [&](int64_t parts) {
    return parameter.kind == ParameterKind::vector ? Shape{parameter.cols / parts}
                                                   : Shape{parameter.rows / parts + row.skipped_rows, parameter.cols};
  };
  values_.clear();
  switch (row.take) {
    case TensorName::Take::stacked:
      for (const std::string& name : row.tensors) append(name, share_of(std::ssize(row.tensors)));
      break;
    case TensorName::Take::first_present:
      append(present == row.tensors.end() ? row.tensors.front() : *present, share_of(1));
      break;
    case TensorName::Take::row_or_zeros:
      if (present != row.tensors.end()) append(*present, {1, parameter.cols});
      [[fallthrough]];
    case TensorName::Take::zeros:
      values_.resize(parameter.size());
      break;
  }
  values_.erase(values_.begin(), values_.begin() + ptrdiff_t{row.skipped_rows} * parameter.cols);
  if (row.adjust) row.adjust(values_);
  expect(values_.size() == static_cast<size_t>(parameter.size()), "a row's tensors fill its parameter");
  return values_;
}

void RenamedWeights::check_against(const ParameterTable& table) {
  for (const ParameterInfo& parameter : table.entries()) read(parameter);
  for (const auto& [name, tensor] : folder_.weights.tensors) {
    if (used_.contains(name) || names_.spare.contains(name)) continue;
    refuse("{}: the weights have {}, which is no part of the model in config.json", folder_.path.string(), name);
  }
}

void RenamedWeights::append(const std::string& name, const Shape& shape) {
  const std::string folder = folder_.path.string();
  const auto tensor = folder_.weights.tensors.find(name);
  if (tensor == folder_.weights.tensors.end()) refuse("{}: the weights lack {}", folder, name);
  if (tensor->second.shape != shape) {
    refuse("{}: {} has the shape {}, and config.json asks for {}", folder, name, shape_text(tensor->second.shape),
           shape_text(shape));
  }
  tensor->second.append_to(values_);
  if (!all_finite(values_)) refuse("{}: {} holds values that are not finite", folder, name);
  used_.insert(name);
}

}  // namespace heed
