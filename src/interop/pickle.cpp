#include "interop/pickle.hpp"

#include <cstring>
#include <unordered_map>

#include "base/error.hpp"

namespace heed {
namespace {

using Kind = PickleNode::Kind;

// A large translation model's pickle takes only some tens of thousands of operations.
constexpr size_t most_pickle_operations = 2'000'000;
constexpr size_t longest_global_name = 200;
constexpr size_t most_arguments = 16;

// The operations have the names that Python's pickletools gives them.
// clang-format off
enum class Opcode : uint8_t {
  mark = '(', stop = '.', none = 'N', binint = 'J', binint1 = 'K', binint2 = 'M', binfloat = 'G',
  binunicode = 'X', binstring = 'T', short_binstring = 'U', empty_tuple = ')', tuple = 't', empty_list = ']',
  append = 'a', appends = 'e', empty_dict = '}', setitem = 's', setitems = 'u', global = 'c', reduce = 'R',
  build = 'b', binpersid = 'Q', binput = 'q', long_binput = 'r', binget = 'h', long_binget = 'j',
  proto = 0x80, tuple1 = 0x85, tuple2 = 0x86, tuple3 = 0x87, newtrue = 0x88, newfalse = 0x89, long1 = 0x8a,
  short_binunicode = 0x8c, stack_global = 0x93, memoize = 0x94, frame = 0x95,
};
// clang-format on

class Unpickler {
 public:
  Unpickler(std::string_view& bytes, std::deque<PickleNode>& nodes) : bytes_(bytes), nodes_(nodes) {}

  PickleNode* run() {
    for (size_t count = 0; count < most_pickle_operations; ++count) {
      const auto opcode = static_cast<Opcode>(number<uint8_t>());
      if (opcode == Opcode::stop) return pop();
      if (!push_value(opcode) && !combine(opcode) && !keep_books(opcode)) {
        refuse("its pickle has the operation 0x{:02x}, which plain weights do not need", static_cast<int>(opcode));
      }
    }
    refuse("its pickle has over {} operations", most_pickle_operations);
  }

 private:
  bool push_value(Opcode opcode) {
    switch (opcode) {
      case Opcode::none:
        return push({});
      case Opcode::newtrue:
        return push({Kind::integer, 1});
      case Opcode::newfalse:
        return push({Kind::integer, 0});
      case Opcode::binint:
        return push({Kind::integer, number<int32_t>()});
      case Opcode::binint1:
        return push({Kind::integer, number<uint8_t>()});
      case Opcode::binint2:
        return push({Kind::integer, number<uint16_t>()});
      case Opcode::long1:
        return push_long(take(number<uint8_t>()));
      case Opcode::binfloat:
        take(sizeof(double));
        return push({});
      case Opcode::binstring:
      case Opcode::binunicode:
        return push({Kind::text, 0, std::string(take(number<uint32_t>()))});
      case Opcode::short_binstring:
      case Opcode::short_binunicode:
        return push({Kind::text, 0, std::string(take(number<uint8_t>()))});
      case Opcode::empty_tuple:
      case Opcode::empty_list:
        return push({Kind::sequence});
      case Opcode::empty_dict:
        return push({Kind::dictionary});
      case Opcode::global: {
        const std::string_view module = line();
        return push_global(module, line());
      }
      default:
        return false;
    }
  }

  bool combine(Opcode opcode) {
    switch (opcode) {
      case Opcode::tuple1:
        return push({Kind::sequence, 0, "", pop(1)});
      case Opcode::tuple2:
        return push({Kind::sequence, 0, "", pop(2)});
      case Opcode::tuple3:
        return push({Kind::sequence, 0, "", pop(3)});
      case Opcode::tuple:
        return push({Kind::sequence, 0, "", pop_to_mark()});
      case Opcode::append:
        return extend(Kind::sequence, pop(1));
      case Opcode::appends:
        return extend(Kind::sequence, pop_to_mark());
      case Opcode::setitem:
        return extend(Kind::dictionary, pop(2));
      case Opcode::setitems:
        return extend(Kind::dictionary, pop_to_mark());
      case Opcode::binpersid:
        return push({Kind::persistent, 0, "", arguments(*pop())});
      case Opcode::stack_global: {
        const std::vector<PickleNode*> names = pop(2);
        return push_global(names[0]->text, names[1]->text);
      }
      case Opcode::reduce:
        return push_call(pop(2));
      // The state of a state dict is its modules' versions.
      case Opcode::build:
        pop();
        return true;
      default:
        return false;
    }
  }

  bool keep_books(Opcode opcode) {
    switch (opcode) {
      case Opcode::proto:
        take(1);
        return true;
      case Opcode::frame:
        take(sizeof(uint64_t));
        return true;
      case Opcode::mark:
        marks_.push_back(stack_.size());
        return true;
      case Opcode::binput:
        return prepare_kv(number<uint8_t>());
      case Opcode::long_binput:
        return prepare_kv(number<uint32_t>());
      case Opcode::memoize:
        return prepare_kv(memo_.size());
      case Opcode::binget:
        return recall(number<uint8_t>());
      case Opcode::long_binget:
        return recall(number<uint32_t>());
      default:
        return false;
    }
  }

  bool push(PickleNode node) {
    stack_.push_back(&nodes_.emplace_back(std::move(node)));
    return true;
  }
  bool push_long(std::string_view digits) {
    if (digits.size() > sizeof(int64_t)) return push({});
    int64_t value = !digits.empty() && static_cast<uint8_t>(digits.back()) >= 0x80 ? -1 : 0;
    std::memcpy(&value, digits.data(), digits.size());
    return push({Kind::integer, value});
  }
  bool push_global(std::string_view module, std::string_view name) {
    require(module.size() + name.size() <= longest_global_name);
    return push({Kind::global, 0, fmt::format("{}.{}", module, name)});
  }
  bool push_call(const std::vector<PickleNode*>& parts) {
    require(parts[0]->kind == Kind::global);
    if (parts[0]->text == "collections.OrderedDict") return push({Kind::dictionary});
    return push({Kind::call, 0, parts[0]->text, arguments(*parts[1])});
  }
  bool extend(Kind kind, const std::vector<PickleNode*>& items) {
    require(top()->kind == kind && (kind != Kind::dictionary || items.size() % 2 == 0));
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }
  bool prepare_kv(size_t slot) {
    memo_[slot] = top();
    return true;
  }
  bool recall(size_t slot) {
    require(memo_.contains(slot));
    stack_.push_back(memo_[slot]);
    return true;
  }

  static std::vector<PickleNode*> arguments(const PickleNode& tuple) {
    require(tuple.kind == Kind::sequence && tuple.items.size() <= most_arguments);
    return tuple.items;
  }
  PickleNode* top() const {
    require(!stack_.empty());
    return stack_.back();
  }
  PickleNode* pop() { return pop(1).front(); }
  std::vector<PickleNode*> pop(size_t count) {
    require(count <= stack_.size());
    std::vector<PickleNode*> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  std::vector<PickleNode*> pop_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  std::string_view take(size_t count) {
    if (count > bytes_.size()) refuse("its pickle is cut short");
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }
  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }
  template <typename Number>
  Number number() {
    Number value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  static void require(bool holds) {
    if (!holds) refuse("its pickle is malformed");
  }

  std::string_view& bytes_;
  std::deque<PickleNode>& nodes_;
  std::vector<PickleNode*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<size_t, PickleNode*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view& bytes) : root_(Unpickler(bytes, nodes_).run()) {}

std::vector<std::string> Pickle::globals() const {
  std::vector<std::string> names;
  for (const PickleNode& node : nodes_) {
    if (node.kind == Kind::global) names.push_back(node.text);
  }
  return names;
}

}  // namespace heed
