#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "interop/foreign_weights.hpp"
#include "interop/pickle.hpp"
#include "io/mapped_zip.hpp"
#include "io/zip_file.hpp"

namespace heed {
namespace {

using NodeKind = PickleNode::Kind;

constexpr std::string_view rebuild_tensor = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view rebuild_parameter = "torch._utils._rebuild_parameter";
constexpr std::string_view old_format_magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr size_t most_tensors = 100'000;
constexpr size_t most_axes = 8;
constexpr size_t longest_tensor_name = 1000;

struct StorageType {
  std::string_view torch_name;
  const char* type;
  size_t width;
};

constexpr std::array<StorageType, 9> storage_types{{{"torch.FloatStorage", "F32", 4},
                                                    {"torch.HalfStorage", "F16", 2},
                                                    {"torch.BFloat16Storage", "BF16", 2},
                                                    {"torch.DoubleStorage", "F64", 8},
                                                    {"torch.LongStorage", "I64", 8},
                                                    {"torch.IntStorage", "I32", 4},
                                                    {"torch.CharStorage", "I8", 1},
                                                    {"torch.ByteStorage", "U8", 1},
                                                    {"torch.BoolStorage", "BOOL", 1}}};

const StorageType* find_storage_type(std::string_view name) {
  const auto* found = std::ranges::find(storage_types, name, &StorageType::torch_name);
  return found == storage_types.end() ? nullptr : found;
}

// This describes a tensor whose storage has not been read yet.
struct TensorRecord {
  std::string name;
  std::string storage_key;
  const StorageType* storage_type;
  int64_t offset;
  Shape shape;
  Shape strides;
};

const PickleNode& item(const PickleNode& parent, size_t index, NodeKind kind) {
  if (index >= parent.items.size() || parent.items[index]->kind != kind ||
      parent.items[index]->text.size() > longest_tensor_name) {
    refuse("it holds something other than a state dict of plain tensors");
  }
  return *parent.items[index];
}

Shape integers(const PickleNode& tuple) {
  if (tuple.items.size() > most_axes) refuse("a tensor has {} axes", tuple.items.size());
  Shape values(tuple.items.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = item(tuple, i, NodeKind::integer).integer;
  return values;
}

// The call is _rebuild_tensor_v2(storage, offset, shape, strides, ...), and a storage is ("storage", type, key, ...).
TensorRecord read_record(const std::string& name, const PickleNode& value) {
  const PickleNode& call = value.text == rebuild_parameter ? item(value, 0, NodeKind::call) : value;
  const PickleNode& storage = item(call, 0, NodeKind::persistent);
  const StorageType* type = find_storage_type(item(storage, 1, NodeKind::global).text);
  const bool is_view = storage.items.size() > 5 && storage.items[5]->kind != NodeKind::other;
  if (call.text != rebuild_tensor || type == nullptr || is_view) refuse("{} is not a plain tensor", name);
  return {name,
          item(storage, 2, NodeKind::text).text,
          type,
          item(call, 1, NodeKind::integer).integer,
          integers(item(call, 2, NodeKind::sequence)),
          integers(item(call, 3, NodeKind::sequence))};
}

std::vector<TensorRecord> read_records(std::string_view& bytes) {
  const Pickle pickle(bytes);
  for (const std::string& name : pickle.globals()) {
    if (name != rebuild_tensor && name != rebuild_parameter && name != "collections.OrderedDict" &&
        find_storage_type(name) == nullptr) {
      refuse("it asks to run {}, which plain weights do not need. Nothing was run", name);
    }
  }
  const PickleNode& root = pickle.root();
  if (root.kind != NodeKind::dictionary || root.items.size() > 2 * most_tensors) refuse("it holds no state dict");
  std::vector<TensorRecord> records;
  for (size_t i = 0; i < root.items.size(); i += 2) {
    records.push_back(read_record(item(root, i, NodeKind::text).text, item(root, i + 1, NodeKind::call)));
  }
  return records;
}

// Returns whether every element lies within a storage of `capacity` elements. No product here can overflow.
bool fits(const TensorRecord& record, int64_t capacity) {
  const auto count = static_cast<int64_t>(element_count(record.shape));
  if (record.strides.size() != record.shape.size() || record.offset < 0 || record.offset > capacity - count)
    return false;
  int64_t room = capacity - record.offset - 1;
  for (size_t axis = 0; count > 0 && axis < record.shape.size(); ++axis) {
    const int64_t steps = record.shape[axis] - 1;
    if (record.strides[axis] < 0 || (steps > 0 && record.strides[axis] > room / steps)) return false;
    room -= steps * record.strides[axis];
  }
  return true;
}

using Storages = std::map<std::string, std::string_view>;

std::map<std::string, ForeignTensor> bind_storages(const std::vector<TensorRecord>& records, const Storages& storages) {
  std::map<std::string, ForeignTensor> tensors;
  for (const TensorRecord& record : records) {
    const auto storage = storages.find(record.storage_key);
    const size_t width = record.storage_type->width;
    if (storage == storages.end() || !fits(record, static_cast<int64_t>(storage->second.size() / width))) {
      refuse("{} reaches outside the data that the file has for it", record.name);
    }
    tensors[record.name] = {record.storage_type->type, record.shape, record.strides,
                            std::as_bytes(std::span(storage->second)).subspan(record.offset * width)};
  }
  return tensors;
}

// NAME/data.pkl describes the tensors, and NAME/data/KEY holds each storage.
std::map<std::string, ForeignTensor> read_zip_format(const std::map<std::string, std::string_view>& members) {
  const auto index =
      std::ranges::find_if(members, [](const auto& member) { return member.first.ends_with("/data.pkl"); });
  if (index == members.end()) refuse("it is a zip file with no data.pkl");
  const std::string folder = index->first.substr(0, index->first.rfind('/') + 1);
  if (members.contains(folder + "byteorder") && members.at(folder + "byteorder") != "little") {
    refuse("it was saved on a big-endian machine");
  }
  std::string_view unread = index->second;
  const std::vector<TensorRecord> records = read_records(unread);

  Storages storages;
  for (const TensorRecord& record : records) {
    const std::string name = folder + "data/" + record.storage_key;
    if (!members.contains(name)) refuse("it lacks the member {}", name);
    storages[record.storage_key] = members.at(name);
  }
  return bind_storages(records, storages);
}

ForeignWeights read_compressed(std::string_view bytes) {
  // Weights hardly compress, and PyTorch does not try.
  constexpr size_t greatest_growth = 16;
  const auto members =
      std::make_shared<std::map<std::string, std::string>>(unzip(bytes, "it", greatest_growth * bytes.size()));
  ForeignWeights weights{read_zip_format({members->begin(), members->end()})};
  for (auto& [name, tensor] : weights.tensors) tensor.owner = members;
  return weights;
}

// The file has five pickles: a magic number, a version, the machine, the tensors and the storages' keys. Then comes
// each storage, after its element count.
std::map<std::string, ForeignTensor> read_old_format(std::string_view bytes) {
  for (int skipped = 0; skipped < 3; ++skipped) const Pickle preamble(bytes);
  const std::vector<TensorRecord> records = read_records(bytes);
  std::map<std::string, size_t> widths;
  for (const TensorRecord& record : records) widths[record.storage_key] = record.storage_type->width;

  const Pickle keys(bytes);
  Storages storages;
  for (size_t i = 0; i < keys.root().items.size(); ++i) {
    const std::string& key = item(keys.root(), i, NodeKind::text).text;
    uint64_t count = 0;
    if (!widths.contains(key) || bytes.size() < sizeof count) refuse("its data is damaged or cut short");
    std::memcpy(&count, bytes.data(), sizeof count);
    bytes.remove_prefix(sizeof count);
    if (count > bytes.size() / widths[key]) refuse("its data is damaged or cut short");
    storages[key] = bytes.substr(0, count * widths[key]);
    bytes.remove_prefix(storages[key].size());
  }
  return bind_storages(records, storages);
}

}  // namespace

ForeignWeights read_torch_file(const Path& file) {
  const auto mapped = std::make_shared<MappedFile>(file);
  const std::string_view bytes(reinterpret_cast<const char*>(mapped->bytes().data()), mapped->bytes().size());
  try {
    const bool is_zip = bytes.starts_with("PK");
    if (!is_zip && bytes.substr(0, 32).find(old_format_magic) == std::string_view::npos)
      refuse("it is not a PyTorch file");
    const auto members = is_zip ? uncompressed_members(*mapped) : std::nullopt;
    if (is_zip && !members) return read_compressed(bytes);
    ForeignWeights weights{members ? read_zip_format(*members) : read_old_format(bytes)};
    for (auto& [name, tensor] : weights.tensors) {
      tensor.owner = mapped;
      tensor.release = [mapped](std::span<const std::byte> part) { mapped->release(part); };
    }
    return weights;
  } catch (const InputError& error) {
    refuse("cannot import {}: {}", file.string(), error.what());
  }
}

}  // namespace heed
