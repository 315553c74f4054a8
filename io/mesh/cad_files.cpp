#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

struct ForeignFormat {
  std::vector<std::string_view> extensions;
  std::string_view what;
  /// Has the input's and the output's places.
  std::string_view command;
  std::string_view output_extension;
};

/// One word of a POSIX shell.
std::string shell_word(const std::string& text) {
  if (text.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos) {
    return text;
  }
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  }
  return word + "'";
}

}  // namespace

void refuse_cad_and_decks(const std::filesystem::path& file) {
  // With 40 edges to a circle, a hole or a tube loses 0.1% of its area.
  constexpr std::string_view mesh_it = "gmsh {} -2 -clcurv 40 -o {}";
  static const std::vector<ForeignFormat> foreign{
      {{".step", ".stp"}, "is a STEP model, which has no triangles yet", mesh_it, ".msh"},
      {{".iges", ".igs"}, "is an IGES model, which has no triangles yet", mesh_it, ".msh"},
      {{".brep"}, "is an Open CASCADE model, which has no triangles yet", mesh_it, ".msh"},
      {{".bdf", ".nas"}, "is a Nastran deck, which is not read", "gmsh {} -save -o {}", ".msh"},
      {{".dat", ".fem"},
       "may be a Nastran deck, which is not read",
       "meshio convert -i nastran {} {}",
       ".vtu"},
      {{".inp"}, "is an Abaqus deck, which is not read", "meshio convert {} {}", ".vtu"}};
  for (const auto& [extensions, what, command, output_extension] : foreign) {
    if (std::ranges::any_of(extensions, [&](auto end) { return has_extension(file, end); })) {
      const std::string output = file.string() + std::string(output_extension);
      throw BadInput(file, fmt::format("{}; convert it, and give the new file:\n  {}", what,
                                       fmt::format(fmt::runtime(command), shell_word(file.string()),
                                                   shell_word(output))));
    }
  }
}

}  // namespace surfheat
