#include "checkpoint/weights.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "io/tensor_file.hpp"

namespace heed {
namespace {

constexpr const char* tokenizer_key = "heed.tokenizer";

std::string fingerprint_text(uint64_t fingerprint) { return fmt::format("{:016x}", fingerprint); }

void check_shape(const TensorFile& file, const ParameterInfo& parameter) {
  const auto stored = file.tensors().find(parameter.name);
  if (stored == file.tensors().end()) {
    refuse("{} is damaged, or does not belong to this config: it lacks {}", file.path().string(), parameter.name);
  }
  if (stored->second.shape != stored_shape(parameter)) {
    refuse("{} does not belong to this config and tokenizer: it has {} as {}, and they need {}", file.path().string(),
           parameter.name, shape_text(stored->second.shape), shape_text(stored_shape(parameter)));
  }
}

}  // namespace

Shape stored_shape(const ParameterInfo& parameter) {
  return parameter.kind == ParameterKind::vector ? Shape{parameter.cols} : Shape{parameter.rows, parameter.cols};
}

void write_weights(const Path& file, const ParameterTable& table, WeightSource& source,
                   uint64_t tokenizer_fingerprint) {
  std::vector<TensorToWrite> tensors;
  for (const ParameterInfo& parameter : table.entries()) {
    tensors.push_back({parameter.name, stored_shape(parameter), [&](const auto& use) {
                         use(source.read(parameter));
                         source.done(parameter);
                       }});
  }
  write_tensor_file(file, tensors, {{tokenizer_key, fingerprint_text(tokenizer_fingerprint)}});
}

WeightsFile::WeightsFile(const Path& file) : file_(std::make_unique<TensorFile>(file)) {
  if (!file_->has_checksums()) {
    log::warn("{} was saved by another program and has no checksums, so damage would go unnoticed", file.string());
  }
}

WeightsFile::~WeightsFile() = default;

void WeightsFile::check_tokenizer(uint64_t fingerprint) const {
  if (file_->has_checksums() && file_->metadata(tokenizer_key) != fingerprint_text(fingerprint)) {
    refuse(
        "the tokenizer files beside {} are damaged, or are another model's: the weights were trained with a "
        "different tokenizer. Restore this model's own files",
        file_->path().string());
  }
}

void WeightsFile::check_against(const ParameterTable& table) const {
  for (const ParameterInfo& parameter : table.entries()) check_shape(*file_, parameter);
  if (file_->tensors().size() == table.entries().size()) return;
  for (const auto& [name, tensor] : file_->tensors()) {
    if (std::ranges::count(table.entries(), name, &ParameterInfo::name) == 0) {
      refuse("{} does not belong to this config, which has no use for its {}", file_->path().string(), name);
    }
  }
}

std::span<const float> WeightsFile::read(const ParameterInfo& parameter) {
  check_shape(*file_, parameter);
  return file_->checked_floats(parameter.name);
}

void WeightsFile::done(const ParameterInfo& parameter) { file_->release(parameter.name); }

void WeightsFile::passed(std::span<const float> part) { file_->release(std::as_bytes(part)); }

}  // namespace heed
