#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/json.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What `surfheat info` has to say about a file, for a person and for a program at once.
struct Description {
  /// Adds a line of the text, under a heading in the first column.
  void line(std::string_view heading, std::string_view words);
  /// Adds sentences to both the text and the JSON.
  void advise(const std::vector<std::string>& advice);

  std::string text;
  Json json = Json::object();
};

Json json_of(const Vec3& vector);
std::string text_of(const Vec3& vector, std::string_view separator = ", ");

/// The unit's or space's name, or null.
template <class Fact>
Json json_of(const std::optional<Fact>& fact) {
  return fact ? Json(name_of(*fact)) : Json();
}

void describe_mask(const Image& image, Description& description);
void describe_surface(const Surface& surface, Description& description);

}  // namespace surfheat
