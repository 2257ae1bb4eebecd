#pragma once

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "armnn/Exceptions.hpp"

namespace armnn {
namespace stringUtils {

constexpr const char* kWhiteSpace = " \t\n\v\f\r";

/// It splits at line ends too. Without `dropsEmpty`, each delimiter ends a token.
std::vector<std::string> StringTokenizer(const std::string& text, const char* delimiters,
                                         bool dropsEmpty = true);

std::string& StringStartTrim(std::string& text, const std::string& unwanted = kWhiteSpace);
std::string& StringEndTrim(std::string& text, const std::string& unwanted = kWhiteSpace);
std::string& StringTrim(std::string& text, const std::string& unwanted = kWhiteSpace);
std::string StringTrimCopy(std::string text, const std::string& unwanted = kWhiteSpace);

/// The separator follows each part, even the last.
std::string StringConcat(const std::vector<std::string>& parts, const std::string& separator = "");

void StringReplaceAll(std::string& text, const std::string& from, const std::string& to);

/// Reads "true", "false", "1" or "0", in any case. Without `throws`, all else is false.
bool StringToBool(const std::string& text, bool throws = true);

}  // namespace stringUtils
}  // namespace armnn
