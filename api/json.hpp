#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace surfheat {

using Json = nlohmann::ordered_json;

/// On one line. A path in it need not be UTF-8.
inline std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The same, indented and with a line end, as for a file.
inline std::string json_file_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace surfheat
