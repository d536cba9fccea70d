#include "document/formats/plural_rules.hpp"

#include <array>
#include <string>

#include "text/languages.hpp"

namespace heed {

std::string_view plural_rule(std::string_view language) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> rules{{
      {" id ja km ko lo ms my th vi zh ", "nplurals=1; plural=0;"},
      {" af bg ca da de el en eo es et eu fi fo gl he hi hu it nb nl nn no pt sq sv sw tr ",
       "nplurals=2; plural=(n != 1);"},
      {" fr pt-br ", "nplurals=2; plural=(n > 1);"},
      {" lv ", "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2);"},
      {" ga ", "nplurals=3; plural=(n==1 ? 0 : n==2 ? 1 : 2);"},
      {" ro ", "nplurals=3; plural=(n==1 ? 0 : (n==0 || (n%100 > 0 && n%100 < 20)) ? 1 : 2);"},
      {" lt ", "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2);"},
      {" be bs hr ru sr uk ",
       "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"},
      {" cs sk ", "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);"},
      {" pl ", "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"},
      {" sl ", "nplurals=4; plural=(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3);"},
      {" is mk ", "nplurals=2; plural=(n%10!=1 || n%100==11);"},
      {" ar ", "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5);"},
  }};
  const std::string tag = language_tag(language);
  for (const std::string& key : {tag, tag.substr(0, tag.find('-'))}) {
    for (const auto& [languages, rule] : rules) {
      if (languages.find(' ' + key + ' ') != std::string_view::npos) return rule;
    }
  }
  return {};
}

}  // namespace heed
