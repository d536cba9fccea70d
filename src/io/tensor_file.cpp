#include "io/tensor_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/os/held_folder.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

static_assert(std::endian::native == std::endian::little, "stored tensors are little-endian");

constexpr size_t length_bytes = sizeof(uint64_t);
constexpr size_t longest_header = size_t{16} << 20U;
/// A larger tensor leaves memory as it is checked, since a large vocabulary's table may outweigh the loaded model.
constexpr size_t largest_held_whole = size_t{128} << 20U;
constexpr size_t data_alignment = 64;
constexpr std::string_view own_prefix = "heed.";
constexpr const char* metadata_checksum_key = "heed.checksum";

std::string checksum_key(const std::string& tensor) { return "heed.checksum." + tensor; }

std::string checksum(std::span<const float> values) { return fmt::format("{:016x}", hash(std::as_bytes(values))); }

std::string checksum(const Metadata& metadata) {
  uint64_t sum = 0;
  for (const auto& [key, value] : metadata) {
    if (key.starts_with(own_prefix) && key != metadata_checksum_key) sum = hash(value, hash(key, sum));
  }
  return fmt::format("{:016x}", sum);
}

bool is_list_of_counts(const Json& entry, const char* key) {
  const auto list = entry.find(key);
  return list != entry.end() && list->is_array() &&
         std::all_of(list->begin(), list->end(), [](const Json& item) { return item.is_number_unsigned(); });
}

StoredTensor read_entry(const std::string& name, const Json& entry, std::span<const std::byte> data) {
  if (!is_list_of_counts(entry, "shape") || !is_list_of_counts(entry, "data_offsets") ||
      entry["data_offsets"].size() != 2 || !entry.contains("dtype") || !entry["dtype"].is_string()) {
    refuse("the header's entry for {} is malformed", name);
  }
  const auto begin = entry["data_offsets"][0].get<uint64_t>();
  const auto end = entry["data_offsets"][1].get<uint64_t>();
  if (begin > end || end > data.size()) refuse("{} lies past the end of the file, which may have been cut short", name);
  StoredTensor tensor{entry["dtype"].get<std::string>(), entry["shape"].get<Shape>(), data.subspan(begin, end - begin)};
  const size_t count = element_count(tensor.shape);
  const size_t width = tensor.type == "F32" ? 4 : (tensor.type == "F16" || tensor.type == "BF16" ? 2 : 0);
  if (width != 0 && count * width != tensor.bytes.size()) {
    refuse("{} has {} bytes, which do not fit its shape {}", name, tensor.bytes.size(), shape_text(tensor.shape));
  }
  return tensor;
}

Metadata read_metadata(const Json& entries) {
  if (entries.is_null()) return {};
  if (!entries.is_object() ||
      !std::all_of(entries.begin(), entries.end(), [](const Json& v) { return v.is_string(); })) {
    refuse("the header's metadata is malformed");
  }
  return entries.get<Metadata>();
}

std::string header_for(const std::vector<TensorToWrite>& tensors, const Metadata& metadata) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : metadata) entries.push_back(json_string(key) + ":" + json_string(value));
  std::string header = fmt::format(R"({{"__metadata__":{{{}}})", fmt::join(entries, ","));
  size_t offset = 0;
  for (const TensorToWrite& tensor : tensors) {
    const size_t end = offset + element_count(tensor.shape) * sizeof(float);
    header += fmt::format(R"(,{}:{{"dtype":"F32","shape":[{}],"data_offsets":[{},{}]}})", json_string(tensor.name),
                          fmt::join(tensor.shape, ","), offset, end);
    offset = end;
  }
  header += '}';
  while ((length_bytes + header.size()) % data_alignment != 0) header += ' ';
  return header;
}

}  // namespace

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

size_t element_count(const Shape& shape) {
  constexpr int64_t most = int64_t{1} << 40U;
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0 || size > most / std::max<int64_t>(count, 1))
      refuse("a tensor has the impossible shape {}", shape_text(shape));
    count *= size;
  }
  return count;
}

bool all_finite(std::span<const float> values) {
  constexpr uint32_t exponent = 0x7f800000U;
  uint32_t largest = 0;
  for (const float value : values) largest = std::max(largest, std::bit_cast<uint32_t>(value) & exponent);
  return largest != exponent;
}

TensorFile::TensorFile(Path path) : path_(std::move(path)), file_(path_) {
  try {
    read_header();
  } catch (const InputError& error) {
    refuse("{} is damaged, or is not a safetensors file: {}", path_.string(), error.what());
  }
}

void TensorFile::read_header() {
  const std::span<const std::byte> bytes = file_.bytes();
  if (bytes.size() < length_bytes) refuse("it has only {} bytes", bytes.size());
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  if (length > std::min(bytes.size() - length_bytes, longest_header)) refuse("its header is cut short or too long");
  const Json header = parse_json({reinterpret_cast<const char*>(bytes.data()) + length_bytes, length}, "its header");
  if (!header.is_object()) refuse("its header is not a JSON object");

  const std::span<const std::byte> data = bytes.subspan(length_bytes + length);
  size_t covered = 0;
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    if (entry.key() == "__metadata__") {
      metadata_ = read_metadata(*entry);
    } else {
      covered += (tensors_[entry.key()] = read_entry(entry.key(), *entry, data)).bytes.size();
    }
  }
  if (covered != data.size()) refuse("its tensors take {} bytes, and it has {}", covered, data.size());

  has_checksums_ =
      std::ranges::any_of(metadata_, [](const auto& entry) { return entry.first.starts_with(own_prefix); });
  if (has_checksums_ && metadata_[metadata_checksum_key] != checksum(metadata_))
    refuse("its header fails its checksum");
}

const std::string& TensorFile::metadata(const std::string& key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) refuse("{} is damaged, or is another kind of file: it lacks {}", path_.string(), key);
  return found->second;
}

std::span<const float> TensorFile::floats(const std::string& name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end())
    refuse("{} is damaged, or is another model's: it has no tensor {}", path_.string(), name);
  const StoredTensor& tensor = found->second;
  if (tensor.type != "F32" || reinterpret_cast<uintptr_t>(tensor.bytes.data()) % alignof(float) != 0) {
    refuse("{} is damaged, or was written by another program: {} is not aligned float32", path_.string(), name);
  }
  return {reinterpret_cast<const float*>(tensor.bytes.data()), tensor.bytes.size() / sizeof(float)};
}

std::span<const float> TensorFile::checked_floats(const std::string& name) const {
  const std::span<const float> values = floats(name);
  const auto has_its_checksum = [&] {
    if (values.size_bytes() <= largest_held_whole) return metadata(checksum_key(name)) == checksum(values);
    const auto let_go = [&](std::span<const std::byte> part) { release(part); };
    return metadata(checksum_key(name)) ==
           fmt::format("{:016x}", hash_in_parts(std::as_bytes(values), largest_held_whole / 4, let_go));
  };
  if (has_checksums_ ? !has_its_checksum() : !all_finite(values)) {
    refuse("{} is damaged: {} {}. Restore the file from a copy", path_.string(), name,
           has_checksums_ ? "fails its checksum" : "is not finite");
  }
  return values;
}

void TensorFile::release(const std::string& name) const { file_.release(tensors_.at(name).bytes); }

void write_tensor_file(const Path& path, const std::vector<TensorToWrite>& tensors, Metadata metadata) {
  for (const TensorToWrite& tensor : tensors) {
    tensor.lend([&](std::span<const float> values) {
      expect(values.size() == element_count(tensor.shape), "a tensor's values fill its shape");
      if (!all_finite(values)) {
        throw std::runtime_error(
            fmt::format("{} was not written, because {} is not finite", present_name(path).string(), tensor.name));
      }
      metadata[checksum_key(tensor.name)] = checksum(values);
    });
  }
  metadata[metadata_checksum_key] = checksum(metadata);

  const std::string header = header_for(tensors, metadata);
  const uint64_t length = header.size();
  AtomicFile file(path);
  file.write(std::as_bytes(std::span(&length, 1)));
  file.write(header);
  for (const TensorToWrite& tensor : tensors) {
    tensor.lend([&](std::span<const float> values) { file.write(std::as_bytes(values)); });
  }
  file.commit();
}

}  // namespace heed
