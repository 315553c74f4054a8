#include <gtest/gtest.h>

#include <array>

#include "core/memory.hpp"
#include "io/text/disk_space.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// A machine with 1,024,000 bytes free, and no swap.
class HostMemory : public ::testing::Test {
 protected:
  HostMemory() { set("proc/meminfo", "MemFree: 1 kB\nMemAvailable:   1000 kB\nSwapFree: 0 kB\n"); }

  void set(const fs::path& file, std::string_view text) const {
    fs::create_directories((root / file).parent_path());
    root.write(file, text);
  }

  double free_bytes() const { return free_host_memory(root.path()).bytes; }

  test::ScratchFolder root;
};

TEST_F(HostMemory, IsWhatTheMachineHasWithItsSwap) {
  EXPECT_EQ(free_bytes(), 1'024'000);
  set("proc/meminfo", "MemAvailable: 1 kB\nSwapFree: 2 kB\n");
  EXPECT_EQ(free_bytes(), 3072);
}

TEST_F(HostMemory, IsBoundByAnyGroupAboveTheProcess) {
  set("proc/self/cgroup", "0::/job/step\n");
  set("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(free_bytes(), 1'024'000);
  set("sys/fs/cgroup/job/memory.max", "9000\n");
  set("sys/fs/cgroup/job/memory.current", "8000\n");
  set("sys/fs/cgroup/job/memory.stat", "anon 7000\ninactive_file 200\nactive_file 30\n");
  EXPECT_EQ(free_bytes(), 1230);
  EXPECT_TRUE(test::mentions(free_host_memory(root.path()).bound, {"job"}));
  set("proc/meminfo", "MemAvailable: 1000 kB\nSwapFree: 1 kB\n");
  set("sys/fs/cgroup/job/memory.swap.max", "4\n");
  EXPECT_EQ(free_bytes(), 1234);
}

TEST_F(HostMemory, IsBoundByAContainersGroupOfVersion1) {
  set("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n");
  set("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  set("sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n");
  set("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200\n");
  EXPECT_EQ(free_bytes(), 1200);
}

TEST(DiskSpace, CountsOnlyBlocksThatWouldBeFreed) {
  const test::ScratchFolder folder;
  const std::array files{folder.write("a", std::string(100'000, 'a')), folder / "missing"};
  fs::resize_file(files[0], 1'000'000'000);
  EXPECT_GT(space_held_by(files), 0);
  EXPECT_LT(space_held_by(files), 100'000'000);
  fs::create_hard_link(files[0], folder / "b");
  EXPECT_EQ(space_held_by(files), 0);
}

TEST(DiskSpace, CountsWhatIsGivenBack) {
  const test::ScratchFolder folder;
  const fs::path target = folder / "not/yet/made";
  EXPECT_TRUE(test::refuses([&] { require_disk_space(target, 9.876e17, 0, "save less"); },
                            {"made: needs at least 988 PB", "save less"}));
  EXPECT_NO_THROW(require_disk_space(target, 9.876e17, 9.876e17, ""));
}

}  // namespace
}  // namespace surfheat
