#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string_view>

#include "io/mesh/vtk/vtk_formats.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

/// Reads and writes by extension, and fails any test during which a library prints.
class VtkFixture : public testing::Test {
 protected:
  void SetUp() override { testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

  Surface read(const std::filesystem::path& file) {
    const std::filesystem::path type = file.extension();
    if (type == ".vtp" || type == ".vtu") {
      return (type == ".vtp" ? read_vtp : read_vtu)(file, notices, {});
    }
    return (type == ".vtk" ? read_legacy_vtk : read_vtkhdf)(file, notices, {});
  }

  Surface read_text(const std::filesystem::path& name, std::string_view text) {
    return read(folder.write(name, text));
  }

  std::filesystem::path write(const std::filesystem::path& name, const Surface& surface,
                              bool ascii = false) const {
    const std::filesystem::path type = name.extension();
    if (type == ".vtp" || type == ".vtu") {
      (type == ".vtp" ? write_vtp : write_vtu)(folder / name, surface, {ascii});
    } else {
      (type == ".vtk" ? write_legacy_vtk : write_vtkhdf)(folder / name, surface, {ascii});
    }
    return folder / name;
  }

  ScratchFolder folder;
  RecordedNotices notices;
};

}  // namespace surfheat::test
