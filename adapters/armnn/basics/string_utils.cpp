#include <strings.h>

#include <utility>

#include "armnn/utility/StringUtils.hpp"
#include "basics/errors.hpp"

namespace armnn::stringUtils {

std::vector<std::string> StringTokenizer(const std::string& text, const char* delimiters,
                                         bool dropsEmpty) {
  const std::string ends = delimiters;
  std::vector<std::string> tokens;
  std::string token;
  for (const char c : text + '\n') {
    if (c != '\n' && ends.find(c) == std::string::npos) {
      token += c;
    } else if (!token.empty() || (!dropsEmpty && c != '\n')) {
      tokens.push_back(std::exchange(token, {}));
    }
  }
  return tokens;
}

std::string& StringStartTrim(std::string& text, const std::string& unwanted) {
  return text.erase(0, text.find_first_not_of(unwanted));
}

std::string& StringEndTrim(std::string& text, const std::string& unwanted) {
  return text.erase(text.find_last_not_of(unwanted) + 1);
}

std::string& StringTrim(std::string& text, const std::string& unwanted) {
  return StringEndTrim(StringStartTrim(text, unwanted), unwanted);
}

std::string StringTrimCopy(std::string text, const std::string& unwanted) {
  return StringTrim(text, unwanted);
}

std::string StringConcat(const std::vector<std::string>& parts, const std::string& separator) {
  std::string whole;
  for (const std::string& part : parts) whole += part + separator;
  return whole;
}

void StringReplaceAll(std::string& text, const std::string& from, const std::string& to) {
  if (from.empty()) return;
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

bool StringToBool(const std::string& text, bool throws) {
  const std::string word = StringTrimCopy(text);
  if (word == "1" || strcasecmp(word.c_str(), "true") == 0) return true;
  if (throws && word != "0" && strcasecmp(word.c_str(), "false") != 0)
    adapter::fail("'", text, "' is neither true nor false");
  return false;
}

}  // namespace armnn::stringUtils
