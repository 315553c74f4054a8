#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "io/mesh/mesh_file.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

using Triangles = std::vector<Triangle>;
using Points = std::vector<Vec3>;
using Values = std::vector<double>;

/// Reads and writes meshes in a scratch folder, and keeps the notices.
class MeshFixture : public ::testing::Test {
 protected:
  Surface read(const std::string& name, std::string_view bytes) {
    return read_mesh(folder.write(name, bytes), notices);
  }

  /// Whether reading fails with the file's name and each of `parts`.
  ::testing::AssertionResult is_refused(const std::string& name, std::string_view bytes,
                                        std::initializer_list<std::string_view> parts) {
    try {
      read(name, bytes);
    } catch (const BadInput& error) {
      return mentions(error.what(), {name}) ? mentions(error.what(), parts)
                                            : mentions(error.what(), {name});
    }
    return ::testing::AssertionFailure() << "the file was accepted";
  }

  /// The bytes of the file. `notices` then has only what this call said.
  std::string write(const std::string& name, const Surface& surface, bool ascii = false) {
    notices = {};
    write_mesh(folder / name, surface, {ascii}, notices);
    return read_bytes(folder / name);
  }

  ScratchFolder folder;
  RecordedNotices notices;
};

template <class Number>
std::string bytes_of(std::initializer_list<Number> numbers,
                     std::endian order = std::endian::little) {
  std::string bytes;
  for (const Number number : numbers) {
    BinaryWriter(bytes, order).write(number);
  }
  return bytes;
}

/// "a: 0 1 2-3; b: 4" for group a with triangles 0 and 1 and edge (2, 3), and group b.
inline std::string describe(const std::vector<Group>& groups) {
  std::string text;
  for (const Group& group : groups) {
    text += (text.empty() ? "" : "; ") + group.name + ":";
    for (const Index triangle : group.triangles) {
      text += " " + std::to_string(triangle);
    }
    for (const Edge& edge : group.edges) {
      text += " " + std::to_string(edge[0]) + "-" + std::to_string(edge[1]);
    }
  }
  return text;
}

/// Empty if there is no such array.
inline Values values_of(const std::vector<DataArray>& arrays, std::string_view name) {
  const DataArray* array = find_array(arrays, name);
  return array == nullptr ? Values{} : array->values;
}

inline const Points unit_square{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
inline const Triangles square_halves{{0, 1, 2}, {0, 2, 3}};

}  // namespace surfheat::test
