#include "tokenizer/stand_ins.hpp"

#include "text/unicode.hpp"

namespace heed {

bool runs_on(std::string_view stand_in, std::string_view rest) {
  while (stand_in.ends_with('X') && !rest.empty() && rest[0] >= 'A' && rest[0] <= 'Z') rest.remove_prefix(1);
  const char32_t next = first_character(rest);
  return is_digit(last_character(stand_in)) ? is_digit(next) : is_letter(next) && !is_unspaced(next);
}

StandIns::StandIns(const Tokenizers& tokenizers) {
  const auto add = [&](const std::string& word, std::vector<std::string>& list) {
    if (tokenizers.source().can_spell(word) && tokenizers.target().can_spell(word)) list.push_back(word);
  };
  for (const char letter : std::string_view("XZQBFGHKPRT")) add({letter}, letters);
  for (const int number : {27, 35, 28, 45, 26, 32, 23, 36, 29, 34, 42, 38, 33, 37})
    add(std::to_string(number), numbers);
}

}  // namespace heed
